/* The input of one add, checked and simplified: streams of elements that share a shape.
 *
 * Order does not matter to a CombineFn, so the axes are turned to run forwards through the values'
 * memory, and joined where they can be. A *position* counts elements in that new order. */
#ifndef SHEAF_CORE_INPUT_H
#define SHEAF_CORE_INPUT_H

#include "common/streams.h"
#include "core/fn.h"
#include "core/view.h"
#include "sheaf/acc.h"

/* An element lies origin + i * strides[0] + ... bytes into the data or the buffer. For the stream
 * of indices, that number is the element itself. */
typedef struct stream {
    sheaf_type type; /* 0 if it is not needed */
    const char *data;
    void *buffer;
    extent covered; /* from the start of the buffer */
    int64_t origin;
    int64_t strides[SHEAF_MAX_RANK];
} stream;

typedef struct input {
    uint64_t count;
    size_t rank; /* at least 1 */
    uint64_t shape[SHEAF_MAX_RANK];
    stream streams[ALL_STREAMS];
    /* If the values are strings, their stream goes through the offsets and gives string_refs. */
    const char *text;
    size_t offset_width;
    bool skip_nan;
    uint64_t fanout;
    uint64_t salt; /* from the origin of the indices */
} input;

/* What else an add may have. An axis that is kept becomes the outermost, and is not turned. */
typedef struct grouping {
    const sheaf_view *keys, *timestamps;
    bool keeps_axis;
    size_t axis;
    bool keeps_order; /* of all the elements */
} grouping;

sheaf_status input_prepare(input *in, const sheaf_fn *fn, const sheaf_view *values,
                           const sheaf_add_options *options, grouping g);

static inline bool input_is_filtered(const input *in)
{
    return in->skip_nan || in->streams[STREAM_MASK].type != 0;
}

/* Whether any stream is in a device's buffer. */
bool input_is_resident(const input *in);

/* Whether all its elements are aligned; and whether its rows are also contiguous. */
bool stream_is_aligned(const input *in, size_t which);
bool stream_has_plain_rows(const input *in, size_t which);

/* Whether kernels can read all of it where it lies. */
bool input_is_plain(const input *in);

#endif
