/* A set of numbers as a *run*: its members' keys, ascending. */
#ifndef SHEAF_SETS_RUNS_H
#define SHEAF_SETS_RUNS_H

#include "sets/call.h"

typedef struct run {
    const char *keys;
    size_t count;
    buffer memory; /* empty if the keys are the caller's own */
} run;

/* Writes the operand's members, as keys or as values. Both zeros become one value, and so do all
 * NaNs. */
sheaf_status copy_members(const set_call *call, const operand *o, bool as_keys, void *to);

/* The caller releases the run that these make, even after a failure. If the operation keeps no
 * copies, the run may still have duplicates. */
sheaf_status run_of(const set_call *call, const operand *o, run *made);
sheaf_status run_of_all_from(const set_call *call, const operand *first, run *made);

#endif
