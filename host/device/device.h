/* A device of either driver, as the rest of the library sees it. */
#ifndef SHEAF_DEVICE_DEVICE_H
#define SHEAF_DEVICE_DEVICE_H

#include "core/arguments.h"
#include "core/state.h"
#include "device/driver.h"

typedef struct device device;

sheaf_status device_count(const driver *drv, size_t *count);

/* The first GPU, or else the first device. */
sheaf_status device_preferred(const driver *drv, size_t *index);

/* Both read their tuning from the arguments, and then call arguments_finish on them. */
sheaf_status device_open(const driver *drv, size_t index, arguments *tuning, device **opened);
sheaf_status device_adopt(const driver *drv, void *queue, arguments *tuning, device **opened);

/* A device is reference-counted: its context, and each grid that has cells on it, holds a
 * reference. */
device *device_retain(device *d);
void device_release(device *d);

const traits *device_traits(const device *d);
static inline const char *device_name(const device *d) { return device_traits(d)->info.name; }

/* In a context that also has the CPU, the device is not used for inputs of fewer values than
 * this. */
uint64_t device_hybrid_threshold(const device *d);

/* The first gives the device's totals so far. The scheduler calls the second to add the figures
 * that only it knows, such as failures. */
sheaf_member_report device_report(device *d);
void device_count_work(device *d, const sheaf_member_report *more);

/* These fail with the reason if the device cannot take the work. The first checks one view of
 * device memory, and the second a whole add. */
sheaf_status device_accepts_view(const device *d, const stream *s, bool is_written);
sheaf_status device_accepts(const device *d, const sheaf_fn *fn, const input *in);

/* device_begin locks the device for this thread, which may then call the functions below.
 * device_end must be called even if device_begin fails; it drops any batches that were not
 * collected. */
sheaf_status device_begin(device *d);
void device_end(device *d);

/* As device_begin, and then waits for the work that the caller has queued on the device. The host
 * does the waiting, because that work may be writing host views too. */
sheaf_status device_begin_after_caller(device *d);

/* A *batch slot* has the buffers of one batch in flight. While the device works on one slot, the
 * host fills the other. */
enum { BATCH_SLOTS_PER_DEVICE = 2 };

/* The most positions that a batch of this add may have. It may be called without device_begin. */
size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in);

/* device_launch starts a batch in a free slot. device_collect waits for that batch and merges its
 * partials into the state; if it fails, it merges nothing. */
sheaf_status device_launch(device *d, size_t slot_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count);
sheaf_status device_collect(device *d, size_t slot_number, state *into);

/* Copies host memory to `at` bytes into a view that has been accepted. */
sheaf_status device_write(device *d, const stream *to, size_t at, const void *bytes, size_t size);

#endif
