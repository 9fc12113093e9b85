#include "average.h"

typedef struct average {
    double sum;
    int64_t count;
} average;

static bool has(void *user, fault f) { return ((average_settings *)user)->fault == f; }

static sheaf_status create(void *user, void *state)
{
    if (has(user, CREATE_FAILS))
        return SHEAF_ERR_MEMORY;
    ((average *)state)->count = has(user, STARTS_AT_ONE);
    ((average_settings *)user)->live_states++;
    return SHEAF_OK;
}

static void destroy(void *user, void *state) { ((average_settings *)user)->live_states--; }

static sheaf_status add(void *user, void *state, const sheaf_batch *batch)
{
    average *a = state;
    for (size_t i = 0; i < batch->count; i++, a->count++)
        a->sum += ((const int32_t *)batch->values)[i];
    return has(user, ADD_FAILS) ? sheaf_fail(SHEAF_ERR_CALLBACK, "the sensor is off") : SHEAF_OK;
}

static sheaf_status merge(void *user, void *state, const void *other)
{
    const average *b = other;
    average *a = state;
    if (has(user, MERGE_FAILS))
        return SHEAF_ERR_CALLBACK;
    if (has(user, AVERAGES_AVERAGES) && a->count > 0)
        *a = (average){a->sum / (double)a->count + b->sum / (double)b->count, 2};
    else
        *a = (average){a->sum + b->sum, a->count + b->count};
    return SHEAF_OK;
}

static sheaf_status extract(void *user, const void *state, void *results, size_t *count)
{
    average *a = (average *)state;
    *(double *)results = a->count > 0 ? a->sum / (double)a->count : 0;
    if (has(user, EXTRACT_CHANGES))
        *a = (average){*(double *)results, 1};
    if (has(user, EXTRACT_EMPTIES))
        *a = (average){0, 0};
    *count = 1;
    return has(user, EXTRACT_FAILS) ? SHEAF_ERR_CALLBACK : SHEAF_OK;
}

static sheaf_status compact(void *user, void *state)
{
    ((average *)state)->sum *= !has(user, COMPACT_FORGETS);
    return SHEAF_OK;
}

static sheaf_status encode(void *user, const void *state, void *bytes, size_t capacity,
                           size_t *size)
{
    *size = has(user, ENCODE_FORGETS) ? sizeof(double) : sizeof(average);
    if (capacity >= *size)
        memcpy(bytes, state, *size);
    return SHEAF_OK;
}

static sheaf_status decode(void *user, void *state, const void *bytes, size_t size)
{
    if (size > sizeof(average) || has(user, DECODE_FAILS))
        return SHEAF_ERR_CORRUPT;
    memcpy(state, bytes, size);
    return SHEAF_OK;
}

sheaf_custom_definition average_definition(average_settings *settings)
{
    return (sheaf_custom_definition){.size = sizeof(sheaf_custom_definition),
                                     .name = "average",
                                     .parameters = "unit=m",
                                     .input = SHEAF_I32,
                                     .output = SHEAF_F64,
                                     .state_size = sizeof(average),
                                     .user = settings,
                                     .create = create,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .compact = compact,
                                     .destroy = destroy,
                                     .encode = encode,
                                     .decode = decode};
}

sheaf_fn *average_fn(average_settings *settings)
{
    const sheaf_custom_definition definition = average_definition(settings);
    sheaf_fn *fn = NULL;
    OK(sheaf_fn_custom(&definition, &fn));
    return kept_fn(fn);
}
