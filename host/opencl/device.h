/* OpenCL devices, as the dispatcher sees them. A build without OpenCL has none. */
#ifndef SHEAF_OPENCL_DEVICE_H
#define SHEAF_OPENCL_DEVICE_H

#include "core/arguments.h"
#include "core/input.h"
#include "core/state.h"
#include "opencl/preferred.h"
#include "sheaf/context.h"

typedef struct device device;

/* While the device works on the batch in one lane, the host fills the other. */
enum { LANES_A_DEVICE = 2 };

/* Both read their tuning from the arguments, and finish them. The queue is a cl_command_queue. */
sheaf_status device_open(size_t index, arguments *tuning, device **opened);
sheaf_status device_open_queue(void *queue, arguments *tuning, device **opened);
void device_close(device *d);

const char *device_name(const device *d);

/* Beside a CPU, it sits out inputs of fewer values than this. */
uint64_t device_joins_at(const device *d);
bool device_is_cpu(const device *d);

/* Says why not, if it cannot do this add. */
sheaf_status device_accepts(const device *d, const sheaf_fn *fn, const input *in);

/* The most positions that a batch of this add may have. */
size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in);

/* One thread at a time has the device, from begin to end. End is due even if begin fails; it drops
 * any batches that were not collected, and adds the traffic since begin to the report. */
sheaf_status device_begin(device *d);
void device_end(device *d, sheaf_member_report *report);

/* Starts a batch in a free lane; and waits for it, and merges its partials in, or fails whole. */
sheaf_status device_launch(device *d, size_t lane_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count);
sheaf_status device_collect(device *d, size_t lane_number, state *into);

/* For groups and keys, a batch is placed on the device, and then ranges of it are combined apart.
 */

typedef struct device_range {
    int64_t begin, count;
} device_range;

typedef struct key_range {
    int64_t key;
    device_range range;
} key_range;

enum { MOST_RANGES = 8192 };

/* Whether every part can be combined in ranges. */
static inline bool fn_is_ranged(const sheaf_fn *fn)
{
    bool ranged = !fn->has_fields;
    EACH_STATEFUL (p, fn)
        ranged &= p->combiner->ranged;
    return ranged;
}

sheaf_status device_place(device *d, const input *in, uint64_t begin, size_t count);

/* Brings together the placed values that have the same integer as their second operand. `found`
 * gets a key_range for each, in no order. */
sheaf_status device_group_by_key(device *d, const input *in, buffer *found, size_t *count);

/* Combines up to MOST_RANGES ranges, none empty, whose partials can then be absorbed one by one. */
sheaf_status device_combine_ranges(device *d, const sheaf_fn *fn, const device_range *ranges,
                                   size_t count);
sheaf_status device_absorb_range(device *d, size_t number, device_range r, state *into);

#endif
