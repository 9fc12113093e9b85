/* An allocator that counts, and fails when it is told to. */
#ifndef SHEAF_TESTS_COUNTING_H
#define SHEAF_TESTS_COUNTING_H

#include <stdatomic.h>

#include "harness.h"

typedef struct memory_counts {
    atomic_long allocations, bytes, most_bytes;
    long failing; /* the number of the allocation that is to fail, or 0 */
} memory_counts;

extern memory_counts counted;

/* Puts it in force, and starts the count of allocations and the peak afresh. */
void count_allocations(long failing);

/* Fails the first allocation of the call, then the second, and so on. Each failure must leave the
 * statement `unchanged` true. It is for main's thread, in a test. */
#define UNTIL_IT_WORKS(call, unchanged)                   \
    for (long number = 1;; number++) {                    \
        count_allocations(number);                        \
        const sheaf_status status = (call);               \
        const long made = counted.allocations;            \
        count_allocations(0);                             \
        if (status == SHEAF_OK) {                         \
            assert_in_range(made, 0, number - 1);         \
            assert_true(number > 1);                      \
            break;                                        \
        }                                                 \
        FAILS(SHEAF_ERR_MEMORY, "out of memory", status); \
        unchanged;                                        \
    }

#endif
