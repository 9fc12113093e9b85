/* Two functions of your own, Beam's average and a greatest common divisor, in one pass. */
#include "must.h"

typedef struct average {
    int64_t sum, count;
} average;

static sheaf_status create(void *user, void *state)
{
    *(average *)state = (average){0, 0};
    return SHEAF_OK;
}

static sheaf_status add(void *user, void *state, const sheaf_batch *batch)
{
    const int32_t *values = batch->values;
    average *a = state;
    for (size_t i = 0; i < batch->count; i++)
        a->sum += values[i];
    a->count += (int64_t)batch->count;
    return SHEAF_OK;
}

static sheaf_status merge(void *user, void *state, const void *other)
{
    const average *b = other;
    average *a = state;
    *a = (average){a->sum + b->sum, a->count + b->count};
    return SHEAF_OK;
}

static sheaf_status extract(void *user, const void *state, void *results, size_t *count)
{
    const average *a = state;
    *(double *)results = a->count > 0 ? (double)a->sum / (double)a->count : 0;
    *count = 1;
    return SHEAF_OK;
}

// clang-format off
SHEAF_BINARY_BODY(gcd, int32_t, 0,
    while (b != 0) { const int32_t rest = a % b; a = b; b = rest; }
    return abs(a);)
// clang-format on

int main(void)
{
    const sheaf_custom_definition definition = {.size = sizeof definition,
                                                .name = "average",
                                                .input = SHEAF_I32,
                                                .output = SHEAF_F64,
                                                .state_size = sizeof(average),
                                                .create = create,
                                                .add = add,
                                                .merge = merge,
                                                .extract = extract};
    const int32_t x[] = {12, -18, 6, 30, 0, 0, 12, 6, 6, 6, 0, 6};
    const size_t count = sizeof x / sizeof *x;
    sheaf_fn *parts[2];
    sheaf_fn *both = NULL;
    double results[2];

    must(sheaf_fn_custom(&definition, &parts[0]));
    must(gcd(&parts[1]));
    must(sheaf_fn_compose(parts, 2, &both));
    must(sheaf_fn_check(both, x, count, NULL));
    must(sheaf_combine(NULL, both, sheaf_array(SHEAF_I32, x, count),
                       &(sheaf_output){SHEAF_F64, results, 2, 0}));
    printf("average %g, gcd %g\n", results[0], results[1]);

    sheaf_fn_free(parts[0]);
    sheaf_fn_free(parts[1]);
    sheaf_fn_free(both);
}
