#ifndef SHEAF_CORE_ACC_H
#define SHEAF_CORE_ACC_H

#include "core/state.h"
#include "sheaf/acc.h"

/* One worker's memory, kept from add to add so that a warm accumulator allocates nothing. */
typedef struct workspace {
    state *partial;
    buffer tiles;
} workspace;

struct sheaf_acc {
    sheaf_fn *fn;
    state *state;
    buffer tiles; /* for adds that go straight into the state */
    workspace *workspaces;
    size_t workspace_count;
    /* Memory for extracting, which one reader at a time may borrow. The others allocate their
     * own. */
    atomic_flag is_lent;
    buffer spare_results, spare_work;
};

/* Gives the accumulator at least that many workspaces. Between adds their partials are empty. */
sheaf_status acc_prepare_workspaces(sheaf_acc *acc, size_t count);

/* Finds a part by a number that the caller gave. */
sheaf_status acc_part(const sheaf_acc *acc, size_t number, const part **found);

/* The same for a question that only a function with these steps can answer. */
sheaf_status acc_part_with(const sheaf_acc *acc, size_t number, const combiner_steps *steps,
                           const char *kind, const part **found);

/* For an exact sum of `count` terms of f64 that was made elsewhere. The first refuses an
 * accumulator that needs any other state, and says which `functions` would do. */
sheaf_status acc_check_sum(const sheaf_acc *acc, const sum_form *f, uint64_t count,
                           const char *functions);
void acc_add_sum(sheaf_acc *acc, const sum_form *f, const wide_sum *sum, uint64_t count);

#endif
