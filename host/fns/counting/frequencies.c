/* frequencies: the count-min sketch of Cormode and Muthukrishnan (2005). A few inputs are kept as a
 * list of their hashes instead, so that a table with many keys stays small. */
#include <math.h>
#include <stdio.h>

#include "common/counting.h"
#include "core/acc.h"
#include "core/tiles.h"
#include "fns/counting/hashing.h"
#include "fns/parsers.h"
#include "sheaf/builtin.h"
#include "sheaf/counting.h"
#include "simd/float_mode.h"

enum { MOST_LISTED = 256 };
static const double least_epsilon = 1e-6;

typedef struct frequencies {
    combiner base;
    uint32_t width;
    size_t depth;
    uint64_t multipliers[MOST_ROWS];
} frequencies;

typedef struct count_min {
    uint64_t count;
    buffer hashes; /* ascending, while the count is at most MOST_LISTED */
    buffer counters;
} count_min;

static bool has_counters(const count_min *t) { return t->count > MOST_LISTED; }
static uint64_t *hashes_of(const count_min *t) { return (uint64_t *)t->hashes.bytes; }
static uint64_t *counters_of(const count_min *t) { return (uint64_t *)t->counters.bytes; }
static size_t cells_of(const frequencies *fn) { return fn->width * fn->depth; }

static void reset(const combiner *self, void *state) { ((count_min *)state)->count = 0; }

static sheaf_status reserve(const combiner *self, void *state, uint64_t total)
{
    count_min *t = state;
    if (has_counters(t))
        return SHEAF_OK;
    TRY(buffer_reserve(&t->hashes, lesser(total, MOST_LISTED) * sizeof(uint64_t),
                       t->count * sizeof(uint64_t)));
    return buffer_reserve(
        &t->counters,
        total > MOST_LISTED ? cells_of((const frequencies *)self) * sizeof(uint64_t) : 0, 0);
}

static void destroy(const combiner *self, void *state)
{
    buffer_release(&((count_min *)state)->hashes);
    buffer_release(&((count_min *)state)->counters);
}

static void count_hashes(const frequencies *fn, count_min *t, isa set, const uint64_t *hashes,
                         size_t count)
{
    kernels_for(set, SHEAF_I64)
        ->count_in_rows(hashes, count, fn->multipliers, fn->depth, fn->width, counters_of(t));
}

/* Changes from the list of hashes to the counters, unless that is already done. */
static void start_counters(const frequencies *fn, count_min *t)
{
    if (has_counters(t))
        return;
    memset(counters_of(t), 0, cells_of(fn) * sizeof(uint64_t));
    count_hashes(fn, t, best_isa(), hashes_of(t), t->count);
}

static void take_hashes(const frequencies *fn, count_min *t, isa set, const uint64_t *hashes,
                        size_t count)
{
    if (t->count + count > MOST_LISTED) {
        start_counters(fn, t);
        count_hashes(fn, t, set, hashes, count);
        t->count += count;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = t->count++;
        for (; at > 0 && hashes_of(t)[at - 1] > hashes[i]; at--)
            hashes_of(t)[at] = hashes_of(t)[at - 1];
        hashes_of(t)[at] = hashes[i];
    }
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) uint64_t hashes[HASH_BLOCK];
    for (size_t first = 0; first < t->count; first += HASH_BLOCK)
        take_hashes((const frequencies *)self, state, t->isa, hashes,
                    hash_block(self->tile_type, t, first, hashes));
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    const frequencies *fn = (const frequencies *)self;
    const count_min *theirs = other;
    count_min *t = state;
    if (!has_counters(theirs)) {
        take_hashes(fn, t, best_isa(), hashes_of(theirs), theirs->count);
        return SHEAF_OK;
    }
    start_counters(fn, t);
    for (size_t c = 0; c < cells_of(fn); c++)
        counters_of(t)[c] += counters_of(theirs)[c];
    t->count += theirs->count;
    return SHEAF_OK;
}

static uint64_t estimate(const frequencies *fn, const count_min *t, uint64_t hash)
{
    uint64_t found = has_counters(t) ? t->count : 0;
    if (has_counters(t))
        for (size_t row = 0; row < fn->depth; row++)
            found = lesser(
                found,
                counters_of(t)[row * fn->width + COLUMN_OF(hash, fn->multipliers[row], fn->width)]);
    else
        for (size_t i = 0; i < t->count; i++)
            found += hashes_of(t)[i] == hash;
    return found;
}

/* Estimates the count of the most frequent value, which is at most the greatest counter of every
 * row. */
static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const frequencies *fn = (const frequencies *)self;
    const count_min *t = state;
    uint64_t most = has_counters(t) ? count : 0;
    for (size_t i = 0; !has_counters(t) && i < count; i++)
        most += hashes_of(t)[i] == hashes_of(t)[i - most];
    for (size_t row = 0; has_counters(t) && row < fn->depth; row++) {
        uint64_t most_in_row = 0;
        for (size_t column = 0; column < fn->width; column++)
            most_in_row = greater(most_in_row, counters_of(t)[row * fn->width + column]);
        most = lesser(most, most_in_row);
    }
    return put_integer(out, (int64_t)most);
}

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const count_min *t = state;
    if (has_counters(t))
        for (size_t c = 0; c < cells_of((const frequencies *)self); c++)
            put_varint(out, counters_of(t)[c]);
    else
        put_bytes(out, hashes_of(t), t->count * sizeof(uint64_t));
    return SHEAF_OK;
}

static sheaf_status decode_row(const frequencies *fn, uint64_t *row, uint64_t left, byte_reader *in)
{
    for (size_t column = 0; column < fn->width; left -= row[column++])
        TRY(get_varint(in, left, &row[column]));
    return left == 0 ? SHEAF_OK : CORRUPT("a row of counters does not add up to the count");
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const frequencies *fn = (const frequencies *)self;
    count_min *t = state;
    if (count > MOST_LISTED && in->left < cells_of(fn))
        return CORRUPT("it ends too soon");
    TRY(reserve(self, t, count));
    t->count = count;
    for (size_t row = 0; has_counters(t) && row < fn->depth; row++)
        TRY(decode_row(fn, counters_of(t) + row * fn->width, count, in));
    for (size_t i = 0; !has_counters(t) && i < count; i++) {
        TRY(get_bytes(in, hashes_of(t) + i, sizeof(uint64_t)));
        if (i > 0 && hashes_of(t)[i] < hashes_of(t)[i - 1])
            return CORRUPT("a list is out of order");
    }
    return SHEAF_OK;
}

static device_job plan(const combiner *self, const device_batch *batch)
{
    const frequencies *fn = (const frequencies *)self;
    if (batch->count <= MOST_LISTED)
        return (device_job){&counting_program, self->tile_type, .passes = {{"list_hashes", 1}},
                            .pass_count = 1, .partial_bytes = batch->count * sizeof(uint64_t)};
    device_job job = counting_job("increment_counters", self->tile_type, batch,
                                  (uint64_t[PASS_WORDS]){[COUNTING_CELLS] = cells_of(fn),
                                                         [COUNTING_WIDTH] = fn->width,
                                                         [COUNTING_DEPTH] = fn->depth});
    job.table = fn->multipliers;
    job.table_bytes = job.scratch_bytes = fn->depth * sizeof *fn->multipliers;
    return job;
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    const frequencies *fn = (const frequencies *)self;
    count_min *t = state;
    if (batch->count <= MOST_LISTED) {
        take_hashes(fn, t, best_isa(), partials, batch->count);
        return SHEAF_OK;
    }
    start_counters(fn, t);
    for (size_t c = 0; c < cells_of(fn); c++)
        counters_of(t)[c] += ((const uint32_t *)partials)[c];
    t->count += batch->count;
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .reserve = reserve,
                                     .add = add,
                                     .merge = merge,
                                     .destroy = destroy,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode,
                                     .plan = plan,
                                     .absorb = absorb};

/* A row overestimates by more than epsilon * n with probability at most 1/2, and the rows are
 * independent. */
static sheaf_status make(sheaf_type input, double epsilon, double confidence, sheaf_fn **fn)
{
    char parameters[96];
    TRY(require_element_or_string(input, "frequencies"));
    TRY(require_real_range("frequencies", "epsilon", epsilon, least_epsilon, 1));
    TRY(require_real_range("frequencies", "confidence", confidence, 0.5, 1));
    (void)snprintf(parameters, sizeof parameters, "epsilon=%s,confidence=%s",
                   text_of_real(epsilon).text, text_of_real(confidence).text);
    frequencies made = {{.steps = &steps,
                         .name = "frequencies",
                         .parameters = parameters,
                         .input = input,
                         .output = SHEAF_I64,
                         .tile_type = widened(input),
                         .most_results = 1,
                         .state_size = sizeof(count_min),
                         .host_only = !is_number(input),
                         .is_compute_bound = true},
                        (uint32_t)ceil(2 / epsilon),
                        (size_t)-ilogb(1 - confidence)};
    for (size_t row = 0; row < made.depth; row++)
        made.multipliers[row] = row_multiplier(row);
    return fn_create(&made.base, sizeof made, fn);
}

sheaf_status sheaf_fn_frequencies(sheaf_type input, double epsilon, double confidence,
                                  sheaf_fn **fn)
{
    const float_mode callers = float_mode_enter();
    const sheaf_status status = make(input, epsilon, confidence, fn);
    float_mode_leave(callers);
    return status;
}

sheaf_status parse_frequencies(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    double epsilon = 0.01;
    double confidence = 0.999;
    argument_real(args, "epsilon", least_epsilon, 1, &epsilon);
    argument_real(args, "confidence", 0.5, 1, &confidence);
    TRY(arguments_finish(args));
    return sheaf_fn_frequencies(input, epsilon, confidence, fn);
}

/* The values are checked as the input of a count of their type would be. */
static sheaf_status prepare_queries(sheaf_type type, const sheaf_view *values, input *in)
{
    sheaf_fn *reader = NULL;
    TRY(sheaf_fn_count(type, &reader));
    const sheaf_status status =
        input_prepare(in, reader, values, NULL, (input_extras){.keeps_order = true});
    sheaf_fn_free(reader);
    TRY(status);
    return input_is_resident(in)
               ? FAIL(SHEAF_ERR_UNSUPPORTED, "the values asked about must be in host memory")
               : SHEAF_OK;
}

static sheaf_status put_estimates(const frequencies *fn, const count_min *t,
                                  const sheaf_view *values, results *out)
{
    const sheaf_type type = fn->base.input;
    input in;
    TRY(results_expect(out, fn->base.name, SHEAF_I64));
    TRY(prepare_queries(type, values, &in));
    if (in.count == 0)
        return SHEAF_OK;
    TRY(buffer_reserve(&out->work, lesser(in.count, HASH_BLOCK) * tile_width(type), 0));
    tile_reader reader = tile_reader_at(&in, 0, best_isa());
    reader.room[STREAM_VALUES] = out->work.bytes;
    for (uint64_t done = 0; done < in.count; done += HASH_BLOCK) {
        uint64_t hashes[HASH_BLOCK];
        uint64_t wide[HASH_BLOCK];
        tile asked = read_tile(&reader, lesser(HASH_BLOCK, in.count - done));
        asked.values = widened_values(&asked, type, wide);
        const size_t count = hash_block(widened(type), &asked, 0, hashes);
        for (size_t i = 0; i < count; i++)
            TRY(put_integer(out, (int64_t)estimate(fn, t, hashes[i])));
    }
    return SHEAF_OK;
}

sheaf_status sheaf_frequencies_of(const sheaf_acc *acc, size_t part, sheaf_view values,
                                  sheaf_output *out)
{
    REQUIRE(acc);
    REQUIRE(out);
    const struct part *p = NULL;
    results r;
    TRY(acc_part_with(acc, part, &steps, "a count-min sketch", &p));
    TRY(results_begin(&r, out));
    const float_mode callers = float_mode_enter();
    const sheaf_status status = put_estimates((const frequencies *)p->combiner,
                                              state_of(acc->state, p->stores), &values, &r);
    float_mode_leave(callers);
    return results_end(&r, status, out);
}
