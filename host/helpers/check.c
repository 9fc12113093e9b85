/* The law checker. Each trial differs from those that have already passed in one way, which is
 * what lets a failure name its law. */
#include <math.h>
#include <string.h>

#include "core/last_error.h"
#include "core/memory.h"
#include "core/sized.h"
#include "core/types.h"
#include "sheaf/sheaf.h"
#include "simd/float_mode.h"

typedef struct checker {
    const sheaf_fn *fn;
    const char *samples;
    size_t count;
    sheaf_check_options options;
    sheaf_ctx *ctx;
    sheaf_acc *whole; /* of all the samples, added at once */
    size_t *order;    /* in which to add them */
} checker;

typedef enum merging { ONE_BY_ONE, FROM_THE_RIGHT, AS_A_TREE, BACKWARDS } merging;

typedef struct trial {
    const char *law;
    const char *what;
    merging merging;
    bool with_empties, extracting, compacting, saving, shuffled;
} trial;

static const trial identity_trial = {"identity", "merging with empty accumulators",
                                     .with_empties = true};

static const trial trials[] = {
    {"associativity", "merging from the left", .merging = ONE_BY_ONE},
    {"associativity", "merging from the right", .merging = FROM_THE_RIGHT},
    {"associativity", "merging as a tree", .merging = AS_A_TREE},
    {"identity", "merging with empty accumulators", .with_empties = true},
    {"extract", "extracting after each merge", .extracting = true},
    {"compact", "compacting every other shard", .compacting = true},
    {"coder", "saving and restoring each shard", .saving = true},
    {"commutativity", "merging in the opposite order", .merging = BACKWARDS},
    {"commutativity", "shuffling the samples", .shuffled = true},
    {"commutativity", "shuffling, compacting and merging as a tree", AS_A_TREE, true, true, true,
     false, true},
};

static sheaf_status add_samples(const checker *c, sheaf_acc *acc, size_t first, size_t count)
{
    const sheaf_type type = sheaf_fn_input_type(c->fn);
    const char *seconds = c->options.second;
    const sheaf_view second =
        sheaf_array(c->options.second_type,
                    seconds ? seconds + first * width_of(c->options.second_type) : NULL, count);
    const sheaf_add_options options = {
        .size = sizeof options, .second = seconds ? &second : NULL, .index_origin = (int64_t)first};
    return sheaf_acc_add_with(
        c->ctx, acc, sheaf_array(type, c->samples + first * width_of(type), count), &options);
}

/* The caller releases the data, even after a failure. */
static sheaf_status results_of(const sheaf_acc *acc, size_t part, sheaf_output *out)
{
    const sheaf_type type = sheaf_fn_part_type(sheaf_acc_fn(acc), part);
    const size_t most = sheaf_fn_part_length(sheaf_acc_fn(acc), part);
    *out = (sheaf_output){type, allocate(most * width_of(type)), most, 0};
    sheaf_status status = out->data ? sheaf_acc_extract_part(acc, part, out) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_ERR_OVERFLOW && is_integer(type)) {
        out->type = SHEAF_F64;
        status = sheaf_acc_extract_part(acc, part, out);
    }
    return status;
}

static double real_at(const sheaf_output *out, size_t i)
{
    return real_value(out->type, (const char *)out->data + i * width_of(out->type));
}

static bool agree(const checker *c, size_t part, const sheaf_output *expected,
                  const sheaf_output *actual)
{
    if (c->options.agree)
        return c->options.agree(c->options.user, part, expected, actual) != 0;
    if (expected->count != actual->count || expected->type != actual->type)
        return false;
    if (!is_float(expected->type))
        return memcmp(expected->data, actual->data, expected->count * width_of(expected->type)) ==
               0;
    for (size_t i = 0; i < expected->count; i++) {
        const double a = real_at(expected, i);
        const double b = real_at(actual, i);
        const bool near =
            isfinite(a - b) && fabs(a - b) <= c->options.tolerance * fmax(fabs(a), fabs(b));
        if (a != b && !near && !(isnan(a) && isnan(b)))
            return false;
    }
    return true;
}

/* `broken` gets the first part whose results differ from those of the whole, if there is one. */
static sheaf_status compare(const checker *c, const sheaf_acc *acc, const char **broken)
{
    sheaf_status status = SHEAF_OK;
    for (size_t part = 0; part < sheaf_fn_part_count(c->fn) && status == SHEAF_OK && !*broken;
         part++) {
        sheaf_output expected = {0};
        sheaf_output actual = {0};
        status = results_of(c->whole, part, &expected);
        if (status == SHEAF_OK)
            status = results_of(acc, part, &actual);
        if (status == SHEAF_OK && !agree(c, part, &expected, &actual))
            *broken = sheaf_fn_part_name(c->fn, part);
        release(expected.data);
        release(actual.data);
    }
    return status;
}

static sheaf_status save_and_restore(const checker *c, sheaf_acc **acc)
{
    size_t size = 0;
    sheaf_status status = sheaf_acc_encode(*acc, NULL, 0, &size);
    if (status != SHEAF_ERR_CAPACITY)
        return status == SHEAF_ERR_UNSUPPORTED ? SHEAF_OK : status;
    void *bytes = allocate(size);
    sheaf_acc *restored = NULL;
    status = bytes ? sheaf_acc_encode(*acc, bytes, size, &size) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        status = sheaf_acc_decode(c->fn, bytes, size, &restored);
    release(bytes);
    if (status != SHEAF_OK)
        return status == SHEAF_ERR_MEMORY ? status
                                          : FAIL(SHEAF_ERR_LAW, "coder: %s", sheaf_last_error());
    sheaf_acc_free(*acc);
    *acc = restored;
    return SHEAF_OK;
}

/* Even shards; or, if `geometric`, each as long as all those before it. */
typedef struct sharding {
    size_t count;
    bool geometric;
} sharding;

static size_t shard_begin(const checker *c, sharding s, size_t shard)
{
    if (s.geometric)
        return shard == 0 ? 0 : c->count >> (s.count - shard);
    return c->count / s.count * shard + lesser(shard, c->count % s.count);
}

static sheaf_status fill_shard(const checker *c, const trial *t, sharding s, size_t shard,
                               sheaf_acc **acc)
{
    const size_t begin = shard_begin(c, s, shard);
    const size_t end = shard_begin(c, s, shard + 1);
    if (!t->shuffled)
        TRY(add_samples(c, *acc, begin, end - begin));
    for (size_t i = begin; i < end && t->shuffled; i++)
        TRY(add_samples(c, *acc, c->order[i], 1));
    if (t->compacting && shard % 2 == 0)
        TRY(sheaf_acc_compact(*acc));
    return t->saving ? save_and_restore(c, acc) : SHEAF_OK;
}

static sheaf_status merge_pair(const checker *c, const trial *t, sheaf_acc *into,
                               const sheaf_acc *other)
{
    const char *ignored = NULL;
    TRY(sheaf_acc_merge(into, other));
    return t->extracting ? compare(c, into, &ignored) : SHEAF_OK;
}

static sheaf_status merge_all(const checker *c, const trial *t, sheaf_acc **accs, size_t count,
                              const sheaf_acc **merged)
{
    *merged = accs[t->merging == BACKWARDS ? count - 1 : 0];
    for (size_t i = 1; i < count; i++) {
        if (t->merging == ONE_BY_ONE)
            TRY(merge_pair(c, t, accs[0], accs[i]));
        else if (t->merging == FROM_THE_RIGHT)
            TRY(merge_pair(c, t, accs[count - 1 - i], accs[count - i]));
        else if (t->merging == BACKWARDS)
            TRY(merge_pair(c, t, accs[count - 1], accs[count - 1 - i]));
    }
    for (size_t apart = 1; apart < count && t->merging == AS_A_TREE; apart *= 2)
        for (size_t i = 0; i + apart < count; i += 2 * apart)
            TRY(merge_pair(c, t, accs[i], accs[i + apart]));
    return SHEAF_OK;
}

static sheaf_status try_with(const checker *c, const trial *t, sharding s, sheaf_acc **accs,
                             size_t count)
{
    const sheaf_acc *merged = NULL;
    const char *broken = NULL;
    for (size_t i = 0; i < count; i++)
        TRY(sheaf_acc_create(c->fn, &accs[i]));
    for (size_t shard = 0; shard < s.count; shard++)
        TRY(fill_shard(c, t, s, shard, &accs[shard + t->with_empties]));
    TRY(merge_all(c, t, accs, count, &merged));
    TRY(compare(c, merged, &broken));
    if (broken)
        return FAIL(SHEAF_ERR_LAW,
                    "%s: the result of %s changes on %s, with %zu samples in %zu %s shards", t->law,
                    broken, t->what, c->count, s.count, s.geometric ? "geometric" : "even");
    return SHEAF_OK;
}

static sheaf_status run_trial(const checker *c, const trial *t, sharding s)
{
    const size_t count = s.count + (t->with_empties ? 2 : 0);
    sheaf_acc **accs = allocate(count * sizeof(sheaf_acc *));
    if (!accs)
        return SHEAF_ERR_MEMORY;
    const sheaf_status status = try_with(c, t, s, accs, count);
    for (size_t i = 0; i < count; i++)
        sheaf_acc_free(accs[i]);
    release(accs);
    return status;
}

static void shuffle(checker *c)
{
    uint64_t random = c->options.seed;
    for (size_t i = 0; i < c->count; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX generator */
        const size_t other = mul_hi(random, i + 1);
        c->order[i] = c->order[other];
        c->order[other] = i;
    }
}

/* Every trial extracts from the whole again, which must therefore be harmless. */
static sheaf_status check_extract(const checker *c)
{
    const char *broken = NULL;
    TRY(compare(c, c->whole, &broken));
    return broken ? FAIL(SHEAF_ERR_LAW,
                         "extract: the result of %s changes when it is extracted again", broken)
                  : SHEAF_OK;
}

static sheaf_status run_trials(checker *c)
{
    const sharding shardings[] = {{1, false},
                                  {2, false},
                                  {greater((size_t)sqrt((double)c->count), 1), false},
                                  {greater(c->count / 2, 1), false},
                                  {(size_t)ilogb((double)c->count) + 1, true}};
    TRY(sheaf_ctx_create("cpu:threads=1", &c->ctx));
    TRY(sheaf_acc_create(c->fn, &c->whole));
    TRY(add_samples(c, c->whole, 0, c->count));
    TRY(check_extract(c));
    shuffle(c);
    /* A false identity upsets every sharding, so it is looked for first. */
    TRY(run_trial(c, &identity_trial, shardings[0]));
    for (size_t t = 0; t < sizeof trials / sizeof *trials; t++)
        for (size_t s = 0; s < sizeof shardings / sizeof *shardings; s++)
            TRY(run_trial(c, &trials[t], shardings[s]));
    return SHEAF_OK;
}

sheaf_status sheaf_fn_check(const sheaf_fn *fn, const void *samples, size_t count,
                            const sheaf_check_options *options)
{
    REQUIRE(fn);
    REQUIRE(samples);
    if (count == 0 || count > INT32_MAX)
        return FAIL(SHEAF_ERR_ARGUMENT, "the checker takes from 1 to %d samples, not %zu",
                    INT32_MAX, count);
    checker c = {.fn = fn, .samples = samples, .count = count};
    TRY(sized_read(&c.options, sizeof c.options, options, "sheaf_check_options"));
    c.order = allocate(count * sizeof *c.order);
    const float_mode callers = float_mode_enter();
    const sheaf_status status = c.order ? RECOVERING(run_trials(&c)) : SHEAF_ERR_MEMORY;
    float_mode_leave(callers);
    release(c.order);
    sheaf_acc_free(c.whole);
    sheaf_ctx_free(c.ctx);
    return status;
}
