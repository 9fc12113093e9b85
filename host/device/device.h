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

/* Both read their tuning from the arguments, and finish them. */
sheaf_status device_open(const driver *drv, size_t index, arguments *tuning, device **opened);
sheaf_status device_adopt(const driver *drv, void *queue, arguments *tuning, device **opened);

/* It closes when its context, and each grid that has cells on it, has released it. */
device *device_retain(device *d);
void device_release(device *d);

const traits *device_traits(const device *d);
static inline const char *device_name(const device *d) { return device_traits(d)->info.name; }

/* Beside a CPU, it sits out inputs of fewer values than this. */
uint64_t device_joins_at(const device *d);

/* All that it has done so far; and a way to add to that what only the scheduler knows. */
sheaf_member_report device_report(device *d);
void device_count_work(device *d, const sheaf_member_report *more);

/* These say why not. The first is for any view of a device's memory, and the second for a whole
 * add. */
sheaf_status device_accepts_view(const device *d, const stream *s, bool is_written);
sheaf_status device_accepts(const device *d, const sheaf_fn *fn, const input *in);

/* One thread at a time has the device, from begin to end, and may make the calls that follow. End
 * is due even if begin fails; it drops any batches that were not collected. */
sheaf_status device_begin(device *d);
void device_end(device *d);

/* The same, and then it waits for the caller's own work on the device. The host waits, rather than
 * the device, because that work may be writing host views too. */
sheaf_status device_begin_after_caller(device *d);

/* While the device works on the batch in one lane, the host fills the other. */
enum { LANES_A_DEVICE = 2 };

/* The most positions that a batch of this add may have. It needs no begin. */
size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in);

/* Starts a batch in a free lane; and waits for it, and merges its partials in, or fails whole. */
sheaf_status device_launch(device *d, size_t slot_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count);
sheaf_status device_collect(device *d, size_t slot_number, state *into);

/* Copies host memory to `at` bytes into a view that has been accepted. */
sheaf_status device_write(device *d, const stream *to, size_t at, const void *bytes, size_t size);

#endif
