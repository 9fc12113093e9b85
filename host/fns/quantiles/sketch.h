/* The quantile sketch: a binary counter whose bits are sorted runs, and whose carries are merges.
 * So its shape depends on nothing but the number of inputs. */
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
    size_t waiting;  /* inputs that are still in `pending`, as they came */
    int64_t lean;    /* the weights of collapses that kept evens, less those that kept odds */
    buffer pending;
    buffer keys; /* the least and the greatest of the sorted inputs, then a place for each rung */
    buffer scratch, buckets;
} sketch;

enum { LEAST_KEY, GREATEST_KEY, EXTREME_KEYS = 16 }; /* padded, so that runs start on cache lines */

static inline uint64_t sketch_count(const sketch *s) { return s->sorted + s->waiting; }
static inline bool has_run(uint64_t sorted, size_t rung) { return (sorted >> rung & 1) != 0; }

static inline char *sketch_extreme(const sketch_kind *k, const sketch *s, size_t which)
{
    return s->keys.bytes + which * k->order.width;
}

static inline char *sketch_run(const sketch_kind *k, const sketch *s, size_t rung)
{
    return s->keys.bytes + (EXTREME_KEYS + keys_below(&k->design, rung)) * k->order.width;
}

/* The values that a sketch of `count` inputs holds. */
size_t retained_for(const design *d, uint64_t count);

/* Makes room to hold exactly `count` inputs, or to reach `total` by any adds and merges. */
sheaf_status sketch_hold(const sketch_kind *k, sketch *s, uint64_t count);
sheaf_status sketch_reserve(const sketch_kind *k, sketch *s, uint64_t total);
sheaf_status sketch_compact(const sketch_kind *k, sketch *s);
void sketch_release(sketch *s);

/* These need the room to have been reserved. */
void sketch_add(const sketch_kind *k, sketch *s, const void *values, size_t count);
void sketch_merge(const sketch_kind *k, sketch *s, const sketch *other);

/* A merge in two steps, for a sketch that lies elsewhere: each of its runs, and then the rest. */
void sketch_take_run(const sketch_kind *k, sketch *s, size_t rung, const void *run,
                     const void *least, const void *greatest);
void sketch_take_rest(const sketch_kind *k, sketch *s, int64_t lean, const void *values,
                      size_t count);

#endif
