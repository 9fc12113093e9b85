#include "fns/quantiles/order.h"

#include <stdlib.h>
#include <string.h>

int order_compare(const order *o, const void *a, const void *b)
{
    if (!o->kernels)
        return o->compare(a, b, o->user);
    const int64_t x = integer_at(a, o->width, 0);
    const int64_t y = integer_at(b, o->width, 0);
    return (x > y) - (x < y);
}

size_t order_room(size_t count)
{
    size_t room = SHORTEST_RUN;
    while (room < count)
        room *= 2;
    return room;
}

void order_sort(const order *o, const void *values, size_t count, void *run, void *work)
{
    if (o->kernels)
        o->kernels->sort_run(values, count, order_room(count), run, work);
    else
        qsort_r(memcpy(run, values, count * o->width), count, o->width, o->compare, o->user);
}

static void merge_records(const order *o, const char *a, const char *b, size_t length, keep kept,
                          char *out)
{
    const char *const a_end = a + length * o->width;
    const char *const b_end = b + length * o->width;
    for (size_t place = 0; place < 2 * length; place++) {
        const char **from = b == b_end || (a != a_end && o->compare(a, b, o->user) <= 0) ? &a : &b;
        if (kept == KEEP_ALL || place % 2 == (kept == KEEP_ODDS))
            out = (char *)memcpy(out, *from, o->width) + o->width;
        *from += o->width;
    }
}

void order_merge(const order *o, const void *a, const void *b, size_t length, keep kept, void *out)
{
    if (o->kernels)
        o->kernels->merge_runs(a, b, length, kept, out);
    else
        merge_records(o, a, b, length, kept, out);
}

const void *order_key(const order *o, const void *value, uint64_t *room)
{
    if (!o->kernels)
        return value;
    o->kernels->to_keys(value, 1, room);
    return room;
}

const void *order_value(const order *o, const void *key, uint64_t *room)
{
    if (!o->kernels)
        return key;
    o->kernels->from_keys(key, 1, room);
    return room;
}
