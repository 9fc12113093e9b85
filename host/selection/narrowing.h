/* The step between two passes of a selection: it takes the answers that the last pass determined,
 * and plans the next pass. */
#ifndef SHEAF_SELECTION_NARROWING_H
#define SHEAF_SELECTION_NARROWING_H

#include "core/acc.h"
#include "fns/quantiles/target_ranks.h"
#include "selection/bucket_pass.h"

typedef struct search {
    sheaf_type type;
    target_rank *targets; /* the *open* targets, which have no answer yet, by ascending index */
    size_t target_count;
    int64_t *keys; /* the answers that have been found, in the order of the output */
    size_t min_sample, max_sample;
    uint64_t open_bits; /* the sum, over the open targets, of the bits in their brackets' counts */
    size_t last_progress; /* the last pass that lowered `open_bits` */
} search;

/* Reads the finished pass `counted`, and creates the next. It leaves `next` null once no target is
 * open. After a failure it can be called again. */
sheaf_status plan_next_pass(search *s, sheaf_acc *counted, sheaf_acc **next);

#endif
