/* Gives each of a function's combiners a tile in the form that it takes: its field of the records,
 * widened, and with its identity in the gaps. Consecutive combiners that take the same form share
 * one copy. */
#ifndef SHEAF_CORE_PREPARE_H
#define SHEAF_CORE_PREPARE_H

#include "core/fn.h"

typedef struct preparer {
    const sheaf_fn *fn;
    const tile *source;
    char *room;
    const store *last; /* for which `prepared` was made */
    size_t passes_left;
    prefetch_range next;
    tile prepared;
} preparer;

/* The bytes of working memory that tiles of up to `count` elements need. If that is 0, `room` may
 * be null. */
size_t prepare_room(const sheaf_fn *fn, sheaf_type second, bool has_gaps, size_t count);

void prepare_begin(preparer *p, const sheaf_fn *fn, const tile *t, char *room);

/* The tile lives until the next call. Each of the function's stores may ask once. */
const tile *prepare_for(preparer *p, const store *s);

#endif
