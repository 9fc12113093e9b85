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
    /* Buffers that extracts reuse. One reader at a time claims them by setting the flag, and any
     * other reader allocates its own. */
    atomic_flag spares_in_use;
    buffer spare_results, spare_work;
};

/* Gives the accumulator at least that many workspaces. Between adds their partials are empty. */
sheaf_status acc_prepare_workspaces(sheaf_acc *acc, size_t count);

/* Finds a part by a number that the caller gave. */
sheaf_status acc_part(const sheaf_acc *acc, size_t number, const part **found);

/* As acc_part, and refuses a part whose combiner has other steps. `kind` names the function in the
 * message. */
sheaf_status acc_part_with(const sheaf_acc *acc, size_t number, const combiner_steps *steps,
                           const char *kind, const part **found);

/* These add an exact sum of `count` f64 terms that was computed outside the accumulator. The check
 * refuses an accumulator that has any other state, and names the acceptable `functions` in its
 * message. */
sheaf_status acc_check_sum(const sheaf_acc *acc, const sum_form *f, uint64_t count,
                           const char *functions);
void acc_add_sum(sheaf_acc *acc, const sum_form *f, const wide_sum *sum, uint64_t count);

#endif
