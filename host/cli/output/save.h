/* Files that are replaced in one step, so that a crash leaves either the old one or the new. */
#ifndef SHEAF_CLI_SAVE_H
#define SHEAF_CLI_SAVE_H

#include <sys/types.h>

#include "options.h"

typedef struct replacement {
    const char *path;
    char *target;    /* the path, with its links followed */
    char *temporary; /* absolute, and beside the target. A device or a pipe is its own temporary */
    mode_t mode;
} replacement;

void replacement_begin(replacement *r, const char *path);
void replacement_commit(replacement *r);

/* A saved state: just one of these is not null. */
typedef struct state {
    sheaf_acc *acc;
    sheaf_table *table;
    sheaf_grid *grid;
} state;

void save_state(state s, const char *path);

/* Dies, before the work is done, if --save or --out cannot be written, or would replace an input
 * or each other. `merge` may save over one of its states. */
void check_outputs(const options *o, bool is_merge);

#endif
