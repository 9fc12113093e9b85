#include "fns/basic/k_smallest.h"

#include <stdlib.h>

enum { BLOCK = 512 }; /* values are filtered this many at a time */

/* Pruning takes time in proportion to the keys held, so it waits until there are at least 2k. */
static size_t most_held(const k_smallest_fn *fn)
{
    return fn->drops_copies ? greater(2 * fn->k, BLOCK) : 2 * fn->k;
}

static int compare_keys(const void *a, const void *b, void *of_fn)
{
    const k_smallest_fn *fn = of_fn;
    if (fn->compare)
        return fn->is_reversed ? fn->compare(b, a, fn->user) : fn->compare(a, b, fn->user);
    const int64_t x = integer_at(a, width_of(fn->type), 0);
    const int64_t y = integer_at(b, width_of(fn->type), 0);
    return (x > y) - (x < y);
}

static size_t drop_copies(int64_t *sorted, size_t count)
{
    size_t kept = lesser(count, 1);
    for (size_t i = 1; i < count; i++) {
        sorted[kept] = sorted[i];
        kept += sorted[i] != sorted[kept - 1];
    }
    return kept;
}

/* Moves the k smallest keys to the front, sorted from index `first` on, and returns how many there
 * are. */
static size_t select_smallest(const k_smallest_fn *fn, isa set, char *keys, size_t count,
                              size_t first)
{
    if (fn->compare) {
        qsort_r(keys, count, width_of(fn->type), compare_keys, (void *)fn);
    } else if (fn->drops_copies) {
        key_kernels_for(set, fn->type)->select_range(keys, count, 0, count);
        count = drop_copies((int64_t *)keys, count);
    } else {
        key_kernels_for(set, fn->type)->select_range(keys, count, first, lesser(fn->k, count));
    }
    return lesser(fn->k, count);
}

static void prune(const k_smallest_fn *fn, k_smallest *l, isa set)
{
    l->held = select_smallest(fn, set, l->keys.bytes, l->held, fn->k - 1);
    l->has_limit = l->held == fn->k;
}

/* The greatest key that is worth keeping. */
static int64_t limit_of(const k_smallest_fn *fn, const k_smallest *l)
{
    const size_t width = width_of(fn->type);
    const int64_t top = width == sizeof(int32_t) ? INT32_MAX : INT64_MAX;
    const int64_t last = l->has_limit ? integer_at(l->keys.bytes, width, fn->k - 1) : top;
    return last - (l->has_limit && last >= -top);
}

static void add_numbers(const k_smallest_fn *fn, k_smallest *l, isa set, sheaf_type type,
                        int64_t flip, const char *values, size_t count)
{
    const cpu_kernels *kernels = kernels_for(set, type);
    const size_t width = width_of(type);
    /* If the last value passes the limit, the input may be descending. Reading it backwards then
     * finds a tight limit first, which rejects most of the other values. */
    const bool backwards =
        count > BLOCK && kernels->keep_at_most(values + (count - 1) * width, 1, flip,
                                               limit_of(fn, l), &(int64_t){0}) > 0;
    for (size_t done = 0; done < count; done += BLOCK) {
        const size_t length = lesser(BLOCK, count - done);
        l->held +=
            kernels->keep_at_most(values + (backwards ? count - done - length : done) * width,
                                  length, flip, limit_of(fn, l), l->keys.bytes + l->held * width);
        if (l->held >= most_held(fn))
            prune(fn, l, set);
    }
}

static void add_records(const k_smallest_fn *fn, k_smallest *l, const char *records, size_t count)
{
    const size_t width = width_of(fn->type);
    for (const char *record = records; record < records + count * width; record += width) {
        if (!l->has_limit ||
            compare_keys(record, l->keys.bytes + (fn->k - 1) * width, (void *)fn) < 0)
            memcpy(l->keys.bytes + l->held++ * width, record, width);
        if (l->held >= most_held(fn))
            prune(fn, l, ISA_SCALAR);
    }
}

void k_smallest_add(const k_smallest_fn *fn, k_smallest *l, isa set, const void *values,
                    size_t count)
{
    if (fn->compare)
        add_records(fn, l, values, count);
    else
        add_numbers(fn, l, set, fn->type, fn->is_reversed ? -1 : 0, values, count);
}

sheaf_status k_smallest_sorted(const k_smallest_fn *fn, const k_smallest *l, buffer *sorted,
                               size_t *count)
{
    *count = 0;
    if (l->held == 0)
        return SHEAF_OK;
    TRY(buffer_reserve(sorted, l->held * width_of(fn->type), 0));
    memcpy(sorted->bytes, l->keys.bytes, l->held * width_of(fn->type));
    *count = select_smallest(fn, best_isa(), sorted->bytes, l->held, 0);
    return SHEAF_OK;
}

void k_smallest_reset(const combiner *self, void *state)
{
    k_smallest *l = state;
    *l = (k_smallest){.keys = l->keys};
}

sheaf_status k_smallest_reserve(const combiner *self, void *state, uint64_t total)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    const size_t most = most_held(fn) + (fn->compare ? 0 : BLOCK);
    k_smallest *l = state;
    return buffer_reserve(&l->keys, lesser(total, most) * width_of(fn->type),
                          l->held * width_of(fn->type));
}

sheaf_status k_smallest_merge(const combiner *self, void *state, const void *other)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    const k_smallest *theirs = other;
    if (fn->compare)
        add_records(fn, state, theirs->keys.bytes, theirs->held);
    else
        add_numbers(fn, state, best_isa(), key_type_of(fn->type), 0, theirs->keys.bytes,
                    theirs->held);
    return SHEAF_OK;
}

sheaf_status k_smallest_compact(const combiner *self, void *state)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    k_smallest *l = state;
    if (l->held > fn->k)
        prune(fn, l, best_isa());
    return buffer_trim(&l->keys, l->held * width_of(fn->type));
}

void k_smallest_destroy(const combiner *self, void *state)
{
    buffer_release(&((k_smallest *)state)->keys);
}

sheaf_status k_smallest_encode(const combiner *self, const void *state, byte_writer *out)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    buffer sorted = {0};
    size_t count = 0;
    TRY(k_smallest_sorted(fn, state, &sorted, &count));
    put_varint(out, count);
    put_bytes(out, sorted.bytes, count * width_of(fn->type));
    buffer_release(&sorted);
    return SHEAF_OK;
}

sheaf_status k_smallest_decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    const size_t width = width_of(fn->type);
    const size_t most = lesser(count, fn->k);
    k_smallest *l = state;
    uint64_t held = 0;
    TRY(get_varint(in, lesser(most, elements_in(fn->type, in->left)), &held));
    if (held < (fn->drops_copies ? 1 : most))
        return CORRUPT("a list is too short for its count");
    TRY(buffer_reserve(&l->keys, held * width, 0));
    TRY(get_bytes(in, l->keys.bytes, held * width));
    /* Records are not checked, since a user's comparator need not return 0 for ties. */
    for (const char *key = l->keys.bytes + width; key < l->keys.bytes + held * width; key += width)
        if (!fn->compare && compare_keys(key, key - width, (void *)fn) < (fn->drops_copies ? 1 : 0))
            return CORRUPT("a list is out of order");
    *l = (k_smallest){held, held == fn->k, l->keys};
    return SHEAF_OK;
}
