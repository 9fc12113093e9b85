/* The quantile sketch. It has a sorted run on level r if bit r of its count is set, and two runs on
 * a level are merged into one on the next, as a binary counter carries. So its shape depends only
 * on the number of inputs. */
#ifndef SHEAF_FNS_QUANTILES_SKETCH_H
#define SHEAF_FNS_QUANTILES_SKETCH_H

#include "core/memory.h"
#include "fns/quantiles/design.h"
#include "fns/quantiles/order.h"

/* What all the sketches of one function share. */
typedef struct sketch_kind {
    design design;
    order order;
} sketch_kind;

/* All zeros is an empty one. */
typedef struct sketch {
    uint64_t sorted; /* inputs that the runs stand for */
    size_t waiting;  /* inputs that are still unsorted, in `pending` */
    /* The total weight of the collapses that kept the even keys, minus that of those that kept the
     * odd keys. */
    int64_t bias;
    buffer pending;
    buffer keys; /* the least and the greatest of the sorted inputs, then a place for each level */
    buffer scratch, buckets;
} sketch;

enum { LEAST_KEY, GREATEST_KEY, EXTREME_KEYS = 16 }; /* padded, so that runs start on cache lines */

static inline uint64_t sketch_count(const sketch *s) { return s->sorted + s->waiting; }
static inline bool has_run(uint64_t sorted, size_t level) { return (sorted >> level & 1) != 0; }

static inline char *sketch_extreme(const sketch_kind *k, const sketch *s, size_t which)
{
    return s->keys.bytes + which * k->order.width;
}

static inline char *sketch_run(const sketch_kind *k, const sketch *s, size_t level)
{
    return s->keys.bytes + (EXTREME_KEYS + keys_below(&k->design, level)) * k->order.width;
}

/* The values that a sketch of `count` inputs holds. */
size_t retained_for(const design *d, uint64_t count);

/* The first reserves memory to store exactly `count` inputs, for decoding. The second reserves
 * enough to reach `total` inputs by any adds and merges. */
sheaf_status sketch_reserve_exactly(const sketch_kind *k, sketch *s, uint64_t count);
sheaf_status sketch_reserve(const sketch_kind *k, sketch *s, uint64_t total);
sheaf_status sketch_compact(const sketch_kind *k, sketch *s);
void sketch_release(sketch *s);

/* These need the room to have been reserved. */
void sketch_add(const sketch_kind *k, sketch *s, const void *values, size_t count);
void sketch_merge(const sketch_kind *k, sketch *s, const sketch *other);

/* A merge in two steps, which also serves for a device's partials: first each of the other sketch's
 * runs, and then its bias and its unsorted values. */
void sketch_take_run(const sketch_kind *k, sketch *s, size_t level, const void *run,
                     const void *least, const void *greatest);
void sketch_take_rest(const sketch_kind *k, sketch *s, int64_t bias, const void *values,
                      size_t count);

#endif
