/* Questions to a sketch, in ascending order. None changes it. */
#ifndef SHEAF_FNS_QUANTILES_QUERY_H
#define SHEAF_FNS_QUANTILES_QUERY_H

#include "fns/quantiles/sketch.h"

uint64_t sketch_rank_error(const sketch_kind *k, const sketch *s);

/* The inputs below `value`, and those equal to it if asked. */
uint64_t sketch_rank_of(const sketch_kind *k, const sketch *s, const void *value, bool or_equal);

typedef struct cursor {
    const char *key, *end;
    uint64_t weight;
} cursor;

/* Goes once through all the keys of a sketch that is not empty. */
typedef struct walk {
    const sketch_kind *kind;
    uint64_t count;
    int64_t lean;
    const char *least, *greatest;
    uint64_t passed; /* the weight of the keys behind it */
    cursor heap[RUNGS + 1];
    size_t cursors;
} walk;

/* It needs this many bytes of room, for as long as it lasts. */
size_t walk_room(const sketch_kind *k, const sketch *s);
void walk_begin(walk *w, const sketch_kind *k, const sketch *s, char *room);

/* The key for a zero-based sorted index. Indices must not fall from call to call. */
const void *walk_to(walk *w, uint64_t index);

#endif
