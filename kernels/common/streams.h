/* The streams of an add's input, and how a device is told where their elements lie. */
#ifndef SHEAF_COMMON_STREAMS_H
#define SHEAF_COMMON_STREAMS_H

#include "common/missing.h"

/* STREAM_VALID has the validity bits, whose offsets count bits. STREAM_KEY has a table's keys, or
 * the numbers of a grid's cells. */
enum { STREAM_VALUES, STREAM_SECOND, STREAM_MASK, STREAM_VALID, STREAM_INDEX, STREAM_KEY, STREAMS };
/* An add to time windows has one more stream, which no device reads. */
enum { STREAM_TIME = STREAMS, ALL_STREAMS };
enum { MOST_AXES = 7 };

INLINE bool is_flags(size_t stream) { return stream == STREAM_MASK || stream == STREAM_VALID; }

/* A stream that was uploaded from the host holds just the batch, in order, and is addressed by
 * `step`. A stream that was already on the device is addressed by `strides`. If no indices were
 * uploaded, the offset that the strides give is itself the index. */
typedef struct stream_layout {
    int64_t origin, step;
    int64_t strides[MOST_AXES];
    missing_test missing;
    uint16_t kind; /* 0 unless it has numbers */
    uint16_t width;
    uint32_t is_aligned;
} stream_layout;

/* The fastest axis comes first. */
typedef struct batch_layout {
    uint64_t begin, count; /* of the positions */
    uint32_t rank;
    uint16_t is_filtered, inverts_mask;
    uint64_t shape[MOST_AXES];
    stream_layout streams[STREAMS];
} batch_layout;

typedef struct pack_header {
    batch_layout layout;
    uint32_t stream; /* the values or the keys */
    uint32_t width;  /* of the widened numbers */
    uint64_t flip;   /* XORed into each number, to subtract 2^63 from a u64 */
} pack_header;

#endif
