/* Beam's average as a user's CombineFn, with faults that a test can switch on. */
#ifndef SHEAF_TESTS_AVERAGE_H
#define SHEAF_TESTS_AVERAGE_H

#include <stdatomic.h>

#include "harness.h"

typedef enum fault {
    NO_FAULT,
    CREATE_FAILS,
    ADD_FAILS,
    MERGE_FAILS,
    EXTRACT_FAILS,
    DECODE_FAILS,
    STARTS_AT_ONE,
    AVERAGES_AVERAGES,
    COMPACT_FORGETS,
    ENCODE_FORGETS,
    EXTRACT_CHANGES,
    EXTRACT_EMPTIES
} fault;

typedef struct average_settings {
    fault fault;
    atomic_int live_states;
} average_settings;

/* From i32 to f64. */
sheaf_custom_definition average_definition(average_settings *settings);
sheaf_fn *average_fn(average_settings *settings);

#endif
