/* What the files of this folder share: an open device, and its memory, programs and commands. */
#ifndef SHEAF_DEVICE_OPEN_DEVICE_H
#define SHEAF_DEVICE_OPEN_DEVICE_H

#include <pthread.h>

#include "common/reductions.h"
#include "device/cells.h"
#include "device/tuning.h"

/* Host memory for transfers, which only grows. A zeroed struct is empty. */
typedef struct host_memory {
    void *block; /* the driver's handle if it is pinned, and otherwise what was allocated */
    char *bytes;
    size_t capacity;
} host_memory;

/* A buffer on host memory, for one batch. */
typedef struct shared_pages {
    void *buffer;
    uintptr_t begin, end;
} shared_pages;

/* One launch of the reductions: all that a function wants of one field and operand. */
typedef struct reduce_pass {
    size_t field_offset;
    sheaf_type input;
    reduced_operand reduced;
    sheaf_type x, element; /* of what is reduced, and of the program */
    bool in_tiles;
    uint32_t wanted;
    size_t partials_at, partial_bytes;
} reduce_pass;

typedef struct reduce_plan {
    size_t pass_count;
    reduce_pass passes[3 * SHEAF_MAX_PARTS];
    size_t groups, partial_bytes, scratch_bytes;
} reduce_plan;

/* The buffers, commands and plan of one batch in flight. */
typedef struct batch_slot {
    host_memory staged[STREAMS];
    device_memory sent[STREAMS];
    shared_pages shared[STREAMS];
    device_memory partials;
    host_memory returned;
    buffer events;
    size_t event_count;
    const input *in;
    uint64_t begin;
    size_t count;
    reduce_plan reductions;
    device_batch jobs; /* of the values that were kept */
} batch_slot;

/* Where the kernels find a batch. */
typedef struct placed {
    void *buffers[STREAMS];
    batch_layout layout;
} placed;

typedef struct program program;

/* The areas of working memory. The batch slots can share them, because commands run in order. */
enum {
    SCRATCH,
    PACKED_VALUES,
    PACKED_SECOND,
    PACKED_KEYS,
    KEPT_COUNTS,
    VALUES_BY_KEY,
    KEY_SLOTS,
    CELL_STATUS,
    WORK_AREAS
};

struct device {
    const driver *driver;
    void *connection;
    traits traits;
    tuning tuning;
    atomic_size_t references;
    bool has_begun; /* device_begin has been called; before that there is nothing to release */
    device_memory work[WORK_AREAS];
    device_cells temporary_cells;
    placed placed; /* the batch whose ranges are being combined */
    batch_slot slots[BATCH_SLOTS_PER_DEVICE];
    program *programs;
    pthread_mutex_t in_use, reporting;
    sheaf_member_report traffic; /* since device_begin */
    sheaf_member_report report;
};

static inline size_t groups_to_fill(const device *d, size_t count)
{
    return groups_for(&d->tuning, &d->traits, count);
}

/* memory.c. Growing loses the contents. */
sheaf_status device_memory_reserve(device *d, device_memory *m, size_t bytes);
void device_memory_release(device *d, device_memory *m);
sheaf_status host_memory_reserve(device *d, host_memory *m, size_t bytes);
void host_memory_release(device *d, host_memory *m);
void end_use_of_working_memory(device *d);
/* If the device has more working memory than that, releases what is not in use. */
void trim_working_memory(device *d, size_t most);

enum { PAGE_BYTES = 4096, PARTIAL_ALIGNMENT = 64 };

/* programs.c */
typedef struct kernel_name {
    const program_text *program;
    sheaf_type element;
    const char *entry;
    const char *prelude; /* or null */
} kernel_name;

sheaf_status kernel_for(device *d, kernel_name name, kernel *found);
void programs_release(device *d);

/* commands.c */
#define BUFFERS(...) \
    (void *const[]){__VA_ARGS__}, sizeof((void *const[]){__VA_ARGS__}) / sizeof(void *)
#define INPUT_BUFFERS(p)                                                                 \
    (p)->buffers[0], (p)->buffers[1], (p)->buffers[2], (p)->buffers[3], (p)->buffers[4], \
        (p)->buffers[5]
_Static_assert(STREAMS == 6, "INPUT_BUFFERS lists every stream");

sheaf_status enqueue_kernel(device *d, batch_slot *slot, kernel_name name, size_t groups,
                            void *const *buffers, size_t buffer_count, const void *header,
                            size_t header_size);
sheaf_status enqueue_transfer(device *d, batch_slot *slot, command_kind kind, void *buffer,
                              size_t offset, const void *bytes, size_t size);
/* Both read into the slot's `returned`. read_now also waits for the bytes to arrive. */
sheaf_status enqueue_read(device *d, batch_slot *slot, void *from, size_t offset, size_t size);
sheaf_status read_now(device *d, batch_slot *slot, void *from, size_t offset, size_t size);
/* The bytes arrive at `*offset` in `*buffer`. */
sheaf_status enqueue_upload(device *d, batch_slot *slot, size_t which, const void *bytes,
                            size_t size, void **buffer, int64_t *offset);
/* All three wait for the slot's commands. slot_wait_for_commands leaves its shared pages mapped,
 * for more commands, and the other two release them. slot_clear ignores errors, so it serves after
 * a failure. */
sheaf_status slot_wait_for_commands(device *d, batch_slot *slot);
sheaf_status slot_wait(device *d, batch_slot *slot);
void slot_clear(device *d, batch_slot *slot);

/* placement.c */
/* Places a batch without dropping any element, so that positions keep their meaning. */
sheaf_status place_in_order(device *d, batch_slot *slot, const input *in, uint64_t begin,
                            size_t count, placed *p);
/* Places a batch. If all of it is in host memory, the host filters it first, and uploads only what
 * is kept. */
sheaf_status place_batch(device *d, batch_slot *slot, const input *in, uint64_t begin, size_t count,
                         placed *p);
size_t bytes_sent_per_value(const input *in);
/* The same batch, with a field of its records as the values. If the values are plain numbers,
 * nothing changes. */
placed field_of(placed p, size_t offset, sheaf_type type);
/* Whether a stream is an aligned array with nothing dropped, or is absent. */
bool is_plain_stream(const placed *p, size_t which);

/* packing.c */
sheaf_status count_kept(device *d, batch_slot *slot, const placed *p, size_t *kept);

typedef struct plain_array {
    void *buffer;
    uint64_t at;
} plain_array;

/* Gives the values, the second operand or the keys as a plain array of that type. The stream is
 * used in place if it can be, and otherwise packed. A filtered batch must first go through
 * count_kept. */
sheaf_status as_plain_array(device *d, batch_slot *slot, const placed *p, size_t which,
                            sheaf_type type, plain_array *array);

/* A begin and a count for each work-group. A zeroed struct means that the groups share the batch
 * evenly. */
typedef struct group_ranges {
    void *buffer;
    int64_t at;
    size_t count;
} group_ranges;

/* reductions.c. With ranges, each range has its own partial. Otherwise the groups' partials are
 * merged into one. */
void plan_reductions(const device *d, const sheaf_fn *fn, const placed *p, size_t ranges,
                     reduce_plan *plan);
sheaf_status launch_reductions(device *d, batch_slot *slot, const placed *p, group_ranges ranges);
/* How many values were kept. The slot must have been waited for, and must have a reduce_pass. */
uint64_t kept_by_reductions(const batch_slot *slot, size_t range);
void absorb_reductions(const device *d, const batch_slot *slot, size_t range, state *into);

/* jobs.c. The jobs' partials follow those of the reductions. */
typedef struct memory_needs {
    size_t scratch, partials;
} memory_needs;

bool has_jobs(const sheaf_fn *fn);
device_batch batch_for_jobs(const device *d, size_t count, sheaf_type second);
memory_needs needs_of_jobs(const sheaf_fn *fn, device_batch batch);
sheaf_status launch_jobs(device *d, batch_slot *slot, const sheaf_fn *fn, const placed *p,
                         group_ranges ranges);
bool jobs_have_failed(const batch_slot *slot, const sheaf_fn *fn);
sheaf_status absorb_jobs(const batch_slot *slot, size_t range, state *into);

/* batches.c. Runs all the parts on a placed batch, and starts reading their partials. */
sheaf_status launch_parts(device *d, batch_slot *slot, const sheaf_fn *fn, const placed *p,
                          group_ranges ranges, bool must_not_fail);
/* `positions` is the count if no reduction gives one. */
sheaf_status absorb_parts(const device *d, const batch_slot *slot, size_t range, uint64_t positions,
                          state *into);

#endif
