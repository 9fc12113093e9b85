/* For groups and keys, a batch is placed on a device, and each work-group combines a range of it.
 * Functions that use the device must be called between device_begin and device_end. */
#ifndef SHEAF_DEVICE_RANGES_H
#define SHEAF_DEVICE_RANGES_H

#include "device/device.h"

typedef struct device_range {
    int64_t begin, count;
} device_range;

typedef struct key_range {
    int64_t key;
    device_range range;
} key_range;

/* Whether every part can be combined in ranges of this input's positions. */
bool takes_ranges(const sheaf_fn *fn, bool is_filtered);

sheaf_status device_place(device *d, const input *in, uint64_t begin, size_t count);

/* Places the kept values of a batch with those of each integer key together, and with no other
 * stream. `found` gets a key_range for each key, widened, in no order. */
size_t device_longest_keyed_batch(const device *d, const sheaf_fn *fn, const input *in);
sheaf_status device_place_by_key(device *d, const input *in, uint64_t begin, size_t count,
                                 buffer *found, size_t *keys);

enum { MOST_RANGES = 8192 };

/* Gathers ranges of the placed batch, and launches them when there are enough. Each has a tag, and
 * its partial goes into the state that `state_for` gives for it, in the order in which they
 * came. */
typedef struct range_queue {
    device *device;
    const sheaf_fn *fn;
    sheaf_status (*state_for)(void *shared, int64_t tag, state **into);
    void *shared;
    size_t count, capacity;
    device_range ranges[MOST_RANGES];
    int64_t tags[MOST_RANGES];
} range_queue;

sheaf_status queue_range(range_queue *q, int64_t tag, device_range r);
sheaf_status flush_ranges(range_queue *q);

#endif
