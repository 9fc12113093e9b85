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

/* One array of the input. An element is at byte origin + i * strides[0] + ... of the data or the
 * buffer. In the stream of indices that number is the element itself, and in the stream of validity
 * bits it is the number of a bit. */
typedef struct stream {
    sheaf_type type; /* 0 if it is not needed */
    const char *data;
    void *buffer;
    device_api api;
    const char *role; /* for messages */
    extent covered;   /* from the start of the buffer */
    int64_t origin;
    int64_t strides[SHEAF_MAX_RANK];
    missing_test missing;
} stream;

typedef struct input {
    uint64_t count;
    size_t rank; /* at least 1 */
    uint64_t shape[SHEAF_MAX_RANK];
    stream streams[ALL_STREAMS];
    /* A stream of strings reads their offsets, and yields string_refs. The values that the filters
     * keep have been checked. Keys have not, so their reader must check the kept ones. */
    strings value_strings, key_strings;
    bool is_filtered, inverts_mask, keeps_keys;
    uint64_t fanout;
    uint64_t salt; /* the index origin, which is added to the salt of each tile */
} input;

/* Null unless that stream has strings. */
static inline const strings *strings_in(const input *in, size_t which)
{
    const strings *s = which == STREAM_KEY ? &in->key_strings : &in->value_strings;
    return (which == STREAM_VALUES || which == STREAM_KEY) && s->bytes ? s : NULL;
}

/* The further arrays and rules of an add by key, by window or along axes. */
typedef struct input_extras {
    const sheaf_view *keys, *timestamps;
    const char *role_of_keys; /* for messages, if they are not a table's */
    uint32_t
        unnumbered_axes; /* a bit for each axis along which the default index does not change */
    bool leaves_strings_unchecked;
    bool keeps_order; /* the elements must be read in the order of the view */
} input_extras;

/* Checks one view by itself. */
sheaf_status stream_of_view(const sheaf_view *view, const char *role, stream *s);

/* Checks the input, and then puts its axes in the order of memory. */
sheaf_status input_prepare(input *in, const sheaf_fn *fn, const sheaf_view *values,
                           const sheaf_add_options *options, input_extras g);

/* Only checks the input, for a caller that then calls input_arrange with its own order of axes.
 * Until then the rank may be 0. */
sheaf_status input_check(input *in, const sheaf_fn *fn, const sheaf_view *values,
                         const sheaf_add_options *options, input_extras g);

/* Whether the values lie closer together along one axis than along the other. */
bool input_axis_is_inner(const input *in, size_t axis, size_t other);

/* Lists the chosen axes that have more than one element, and returns their number. With
 * `by_stride`, the axis with the largest stride comes first. */
size_t input_list_axes(const input *in, uint32_t chosen, bool by_stride, size_t *axes);

/* Reorders the axes, and joins those that are contiguous. `axes` lists every axis with more than
 * one element, outermost first. An axis with its bit set in `turnable` is reversed if its stride is
 * negative. The input must not be empty. */
void input_arrange(input *in, const size_t *axes, size_t count, uint32_t turnable);

/* Narrows an input that has not been arranged, and is not empty, along one axis. */
void input_slice(input *in, size_t axis, uint64_t begin, uint64_t count);

static inline bool tests_values(const stream *s)
{
    return s->missing.has_fill || s->missing.drops_nan;
}

/* Whether writing the output could change the input. */
bool input_overlaps(const input *in, const sheaf_output *out);

/* Whether any stream is in a device's buffer. */
bool input_is_resident(const input *in);

/* These set and return the error for a stream in device memory, or for an input's first such
 * stream, when the context has no device of that kind. */
sheaf_status refuse_resident(const stream *s);
sheaf_status refuse_resident_input(const input *in);

/* Whether all of a stream's elements are aligned; and whether its rows are also contiguous. */
bool stream_is_aligned(const input *in, size_t which);
bool stream_has_plain_rows(const input *in, size_t which);

/* Whether kernels can read the whole input in place: it is contiguous, aligned and unfiltered. */
bool input_is_plain(const input *in);

#endif
