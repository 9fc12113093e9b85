/* For --exact: a selection in place of each of a function's quantile sketches. */
#ifndef SHEAF_CLI_EXACT_H
#define SHEAF_CLI_EXACT_H

#include "chunks.h"

/* Each has an entry for every part, which is null unless that part is being selected. */
typedef struct exact_parts {
    size_t count;
    sheaf_selection *selections[SHEAF_MAX_PARTS];
    sheaf_acc *passes[SHEAF_MAX_PARTS];
} exact_parts;

/* Begins the first pass, which the caller makes beside its own work. */
void exact_begin(exact_parts *e, const sheaf_fn *fn);
void exact_add(exact_parts *e, sheaf_ctx *ctx, const chunks *c);

/* Makes the other passes, reading the files again for each. */
void exact_finish(exact_parts *e, sheaf_ctx *ctx, const options *o);
void exact_free(exact_parts *e);

#endif
