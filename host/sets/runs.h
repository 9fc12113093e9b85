/* A set of numbers as a *run*: its members' keys, ascending. */
#ifndef SHEAF_SETS_RUNS_H
#define SHEAF_SETS_RUNS_H

#include "sets/call.h"

typedef struct run {
    const char *keys;
    size_t count;
    buffer memory; /* empty if the keys are the caller's own */
} run;

/* Writes the operand's members: their keys, or else themselves with one zero and one NaN. */
sheaf_status copy_members(const set_call *call, const operand *o, bool as_keys, void *to);

/* A run that these make is the caller's to release, even after a failure. One for an operation
 * that keeps no copies may or may not have them. */
sheaf_status run_of(const set_call *call, const operand *o, run *made);
sheaf_status run_of_all_from(const set_call *call, const operand *first, run *made);

#endif
