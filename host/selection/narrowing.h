/* Between two passes of a selection: takes the answers that a census gives, and plans the next. */
#ifndef SHEAF_SELECTION_NARROWING_H
#define SHEAF_SELECTION_NARROWING_H

#include "core/acc.h"
#include "fns/quantiles/aims.h"
#include "selection/census.h"

typedef struct search {
    sheaf_type type;
    aim *aims; /* those still open, by ascending index */
    size_t aim_count;
    int64_t *keys; /* of the others, in their places */
    size_t least_room, most_room;
    uint64_t open_bits; /* the sum, over the open targets, of the bits in their brackets' counts */
    size_t last_progress; /* the last pass that lowered `open_bits` */
} search;

/* Leaves `next` null once no aim is open. After a failure it can be called again. */
sheaf_status narrow(search *s, sheaf_acc *counted, sheaf_acc **next);

#endif
