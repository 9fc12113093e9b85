/* Fails a driver's calls, counts its objects and disguises its device. For OpenCL, faulty_opencl.c
 * stands between Sheaf and the loader; the stand-in CUDA driver does it itself. */
#ifndef SHEAF_SUPPORT_FAULTS_H
#define SHEAF_SUPPORT_FAULTS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

typedef struct fault_plan {
    atomic_long calls;   /* of those that can fail */
    long failing_call;   /* the number of the one that does, from 1; 0 for none */
    bool keeps_failing;  /* all later ones fail too */
    atomic_long objects; /* created or retained, less released */
    atomic_long builds, launches;
    atomic_long bytes_written, bytes_read;
    atomic_long device_bytes, most_device_bytes;
    unsigned launch_delay; /* in microseconds */
    uint64_t
        memory_bytes; /* to claim, with a quarter as OpenCL's largest allocation; 0 for the truth */
    /* The rest are for OpenCL alone. */
    bool hides_f64, hides_extensions, hides_rounded_division, poses_as_intel_gpu;
    atomic_long shared_buffers,
        awkward_shared_buffers; /* which Intel's GPUs would copy or refuse */
    atomic_long builds_with_rounded_division;
} fault_plan;

extern fault_plan driver;

static inline bool next_call_fails(fault_plan *p)
{
    const long call = ++p->calls;
    return p->failing_call > 0 &&
           (call == p->failing_call || (call > p->failing_call && p->keeps_failing));
}

static inline void note_device_bytes(fault_plan *p, long change)
{
    const long held = atomic_fetch_add(&p->device_bytes, change) + change;
    if (held > p->most_device_bytes)
        p->most_device_bytes = held;
}

static inline void note_launch(fault_plan *p)
{
    p->launches++;
    if (p->launch_delay > 0)
        usleep(p->launch_delay);
}

#endif
