/* Narrow cells in a device's memory; see common/device_cells.h. Except for the first four, the
 * functions that take a device must be called between device_begin and device_end. */
#ifndef SHEAF_DEVICE_CELLS_H
#define SHEAF_DEVICE_CELLS_H

#include "common/device_cells.h"
#include "device/device.h"

/* A buffer on the device, which only grows. A zeroed struct is an empty buffer. */
typedef struct device_memory {
    void *buffer;
    size_t capacity;
    bool is_in_use; /* it has been reserved since device_begin */
} device_memory;

/* A change is made in `next`, so that one which fails can be dropped. */
typedef struct device_cells {
    uint32_t wanted;
    size_t count;
    bool has_values;
    device_memory now, next;
} device_cells;

bool device_holds_cells(const device *d);
bool device_scatters(const device *d);
/* The same two tests, as errors that say what the device lacks. */
sheaf_status device_accepts_cells(const device *d);
sheaf_status device_accepts_scatter(const device *d);

/* The first gives empty cells in the device's working memory, which last until device_end. The
 * second says how many fit there. */
device_cells *device_temporary_cells(device *d, uint32_t wanted, size_t count);
size_t device_most_temporary_cells(const device *d, uint32_t wanted);

void device_release_cells(device *d, device_cells *cells);

/* With an `order`, the input is an array of shape [outer, length, inner], which is reduced along
 * its middle axis. With none, the input's keys give each value's cell. */
typedef struct cell_feed {
    const input *in;
    uint64_t begin, end; /* of the positions */
    key_hashing hashing;
    uint64_t length;
    size_t inner;
    const cell_order *order;
    sheaf_status (*take_spills)(void *shared, const spilled_term *terms, size_t count);
    void (*forget_spills)(void *shared); /* the feed is starting again */
    void *shared;
} cell_feed;

/* Writes the fed cells to `next`; the change takes effect only with device_keep_cells. A cell
 * number out of range, or a key that finds no slot, stops the feed and is reported in `status`. */
sheaf_status device_feed_cells(device *d, device_cells *cells, const cell_feed *feed,
                               cell_status *status);
void device_keep_cells(device_cells *cells);

/* The words of some cells, with `count` as their pitch. They last until the next call. */
sheaf_status device_read_cells(device *d, const device_cells *cells, size_t first, size_t count,
                               const uint64_t **words);

/* The key that each cell has after a feed with hashing. They last until the next call. */
sheaf_status device_read_keys(device *d, size_t count, const uint64_t **keys);

/* Writes each part's results to the view. *is_done is false if the device could not round them
 * all. */
sheaf_status device_round_cells(device *d, const device_cells *cells, const round_header *parts,
                                size_t part_count, const stream *to, bool *is_done);

#endif
