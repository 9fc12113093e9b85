/* Queries of a sketch, which do not change it. Ranks and indices are in ascending order. */
#ifndef SHEAF_FNS_QUANTILES_QUERY_H
#define SHEAF_FNS_QUANTILES_QUERY_H

#include "fns/quantiles/sketch.h"

uint64_t sketch_rank_error(const sketch_kind *k, const sketch *s);

/* Estimates how many inputs are below `value`, or are at most `value` if `or_equal`. */
uint64_t sketch_rank_of(const sketch_kind *k, const sketch *s, const void *value, bool or_equal);

typedef struct cursor {
    const char *key, *end;
    uint64_t weight;
} cursor;

/* Goes once through all the keys of a sketch that is not empty. */
typedef struct walk {
    const sketch_kind *kind;
    uint64_t count;
    int64_t bias;
    const char *least, *greatest;
    uint64_t passed; /* the total weight of the keys already passed */
    cursor heap[LEVELS + 1];
    size_t cursors;
} walk;

/* A walk needs this many bytes at `room`, for as long as it is used. */
size_t walk_room(const sketch_kind *k, const sketch *s);
void walk_begin(walk *w, const sketch_kind *k, const sketch *s, char *room);

/* The key for a zero-based sorted index. Indices must not fall from call to call. */
const void *walk_to(walk *w, uint64_t index);

#endif
