/* Every operation on sets and on samples, as each of their sizes grows. */
#include <stdio.h>

#include "data.h"
#include "growth.h"

enum { LARGE_SET = 50000, SMALL_SET = 10, SMALL_SETS = 500, KEY_BYTES = 8 };

typedef struct set_work {
    sheaf_ctx *ctx;
    sheaf_set_op op;
    sheaf_view *inputs;
    size_t count;
    sheaf_output out;
} set_work;

static double combine_sets(void *data)
{
    set_work *w = data;
    size_t members = 0;
    must(sheaf_sets_bound(w->op, w->inputs, w->count, &members));
    must(sheaf_sets_count(w->ctx, w->op, w->inputs, w->count, &members));
    must(sheaf_sets(w->ctx, w->op, w->inputs, w->count, &w->out));
    return (double)members;
}

/* One large set, and either another or many small ones. */
static timed *set_case(set_work w, sheaf_type type, bool has_many, size_t factor)
{
    const size_t large = LARGE_SET * factor;
    const size_t each = has_many ? SMALL_SET : large;
    const char *keys = scattered_keys(2 * large, large, 0).data;
    w.count = 1 + (has_many ? SMALL_SETS * factor : 1);
    w.inputs = shared_array(w.count * sizeof *w.inputs);
    w.inputs[0] = sheaf_array(type, keys, large);
    for (size_t i = 1; i < w.count; i++)
        w.inputs[i] = sheaf_array(type, keys + (large + (i - 1) * each) * KEY_BYTES, each);
    w.out = (sheaf_output){type, shared_array(2 * large * KEY_BYTES), 2 * large, 0};
    return new_case("", combine_sets, &w, sizeof w);
}

void growth_of_sets(void)
{
    static const char *const names[] = {
        [SHEAF_INTERSECT_DISTINCT] = "intersect", [SHEAF_INTERSECT_ALL] = "intersect all",
        [SHEAF_EXCEPT_DISTINCT] = "except",       [SHEAF_EXCEPT_ALL] = "except all",
        [SHEAF_UNION_DISTINCT] = "union",         [SHEAF_UNION_ALL] = "union all"};
    set_work w = {context("cpu:threads=1")};
    for (w.op = SHEAF_INTERSECT_DISTINCT; w.op <= SHEAF_UNION_ALL; w.op++) {
        for (size_t i = 0; i < 4; i++) {
            const void *before = suite_mark();
            const sheaf_type type = i < 2 ? SHEAF_I64 : SHEAF_RECORD(KEY_BYTES);
            char work[64];
            (void)snprintf(work, sizeof work, "sets of %s: %s", sheaf_type_name(type), names[w.op]);
            compare_growth(work, i % 2 ? "members and inputs" : "members", false,
                           set_case(w, type, i % 2, 1), set_case(w, type, i % 2, GROWTH));
            release_since(before);
        }
    }
}

typedef struct sample_work {
    sheaf_ctx *ctx;
    sheaf_acc *large, *small, *copy;
    sheaf_view values;
    size_t merges;
    sheaf_output out;
} sample_work;

static double add_to_sample(void *data)
{
    const sample_work *w = data;
    sheaf_acc_reset(w->large);
    must(sheaf_acc_add(w->ctx, w->large, w->values));
    return 0;
}

static double merge_small_samples(void *data)
{
    const sample_work *w = data;
    sheaf_acc_reset(w->copy);
    must(sheaf_acc_merge(w->copy, w->large));
    for (size_t i = 0; i < w->merges; i++)
        must(sheaf_acc_merge(w->copy, w->small));
    return 0;
}

static double extract_sample(void *data)
{
    sample_work *w = data;
    must(sheaf_acc_extract(w->large, &w->out));
    return 0;
}

static double encode_and_decode_sample(void *data)
{
    const sample_work *w = data;
    sheaf_acc *decoded = NULL;
    size_t size = 0;
    must(sheaf_acc_encode(w->large, w->out.data, w->out.capacity * sizeof(double), &size));
    must(sheaf_acc_decode(NULL, w->out.data, size, &decoded));
    sheaf_acc_free(decoded);
    return 0;
}

static sheaf_acc *sample_of(const sheaf_fn *fn, sheaf_view values)
{
    sheaf_acc *acc = new_acc(fn);
    must(sheaf_acc_add(NULL, acc, values));
    return acc;
}

static timed *sample_case(double (*run)(void *data), size_t k)
{
    char spec[32];
    (void)snprintf(spec, sizeof spec, "sample(%zu)", k);
    const sheaf_fn *fn = function(spec, SHEAF_F64);
    const sheaf_view x = normal_values(4 * k);
    const sheaf_view few = sheaf_array(SHEAF_F64, x.data, SMALL_SET);
    const sample_work w = {context("cpu:threads=1"),
                           sample_of(fn, x),
                           sample_of(fn, few),
                           sample_of(fn, few),
                           x,
                           k / SMALL_SET,
                           {SHEAF_F64, shared_array(2 * k * sizeof(double)), 2 * k, 0}};
    return new_case("", run, &w, sizeof w);
}

void growth_of_samples(void)
{
    enum { KEPT = 5000 };
    static const struct {
        const char *work, *size;
        double (*run)(void *data);
    } all[] = {{"sample: add", "k and rows", add_to_sample},
               {"sample: merge small ones", "k and merges", merge_small_samples},
               {"sample: extract", "k", extract_sample},
               {"sample: encode and decode", "k", encode_and_decode_sample}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        compare_growth(all[i].work, all[i].size, false, sample_case(all[i].run, KEPT),
                       sample_case(all[i].run, (size_t)GROWTH * KEPT));
}
