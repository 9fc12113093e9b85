/* Some of everything that Sheaf does, for tests that vary only the conditions. It asserts nothing
 * and does no arithmetic of its own, so it may run on any thread and in any floating-point mode. */
#ifndef SHEAF_TESTS_WORKLOAD_H
#define SHEAF_TESTS_WORKLOAD_H

#include "harness.h"

typedef struct workload {
    sheaf_view values, keys;
    const sheaf_fn *shared_fn;
    const sheaf_acc *shared_acc;
    const sheaf_table *shared_table;
} workload;

/* For main's thread, in a test. */
workload make_workload(void);
/* A hash of all the results. It ends the program if a call fails. */
uint64_t run_workload(sheaf_ctx *on, const workload *w);

#endif
