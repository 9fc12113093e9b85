/* Stands between Sheaf and the OpenCL loader, to fail calls, count objects and disguise the device.
 */
#ifndef SHEAF_TESTS_FAULTY_DRIVER_H
#define SHEAF_TESTS_FAULTY_DRIVER_H

#include <stdatomic.h>

#include "queue.h"

typedef struct faulty_driver {
    atomic_long calls;   /* of those that can fail */
    long failing_call;   /* the number of the one that does, from 1; 0 for none */
    bool keeps_failing;  /* all later ones fail too */
    atomic_long objects; /* created or retained, less released */
    atomic_long builds;
    atomic_long bytes_written, bytes_read;
    atomic_long largest_buffer;
    unsigned launch_delay; /* in microseconds */
    bool hides_f64;
    cl_ulong memory_bytes; /* to claim, with a quarter as the largest allocation; 0 for the truth */
} faulty_driver;

extern faulty_driver driver;

#endif
