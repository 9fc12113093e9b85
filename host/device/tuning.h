/* How work is cut for a device. Defaults follow its kind, and a spec can override each. */
#ifndef SHEAF_DEVICE_TUNING_H
#define SHEAF_DEVICE_TUNING_H

#include "core/arguments.h"
#include "device/driver.h"

typedef struct tuning {
    bool cpu_shape;
    bool copies;             /* host data is sent through pinned memory, not read in place */
    uint64_t group_size;     /* work-items in a group */
    uint64_t groups;         /* for each compute unit */
    uint64_t host_batch;     /* the most values in a batch of host data */
    uint64_t resident_batch; /* and of data that is on the device */
    uint64_t hybrid_threshold;
    uint64_t scratch_bytes; /* the most working memory on the device */
} tuning;

sheaf_status tuning_for(const driver *drv, const traits *t, arguments *overrides, tuning *chosen);

static inline size_t batch_for(const tuning *chosen, const input *in)
{
    return in->streams[STREAM_VALUES].buffer ? chosen->resident_batch : chosen->host_batch;
}

/* Enough work-groups to fill the device with that many values. */
size_t groups_for(const tuning *chosen, const traits *t, size_t count);

#endif
