/* The streams of an add's input, and how a device is told to gather them. */
#ifndef SHEAF_COMMON_STREAMS_H
#define SHEAF_COMMON_STREAMS_H

#include "common/missing.h"

/* STREAM_VALID has the validity bits, which are gathered as bits. */
enum { STREAM_VALUES, STREAM_SECOND, STREAM_MASK, STREAM_VALID, STREAM_INDEX, STREAMS };
/* Tables have two more, which only the host gathers. */
enum { STREAM_KEY = STREAMS, STREAM_TIME, ALL_STREAMS };
enum { MOST_AXES = 7 };

INLINE bool is_flags(size_t stream) { return stream == STREAM_MASK || stream == STREAM_VALID; }

typedef struct gather_stream {
    int64_t origin;
    int64_t strides[MOST_AXES];
    uint32_t width; /* 0 if it is not needed */
    uint32_t is_aligned;
    uint32_t is_packed; /* it holds just this batch, in order, and has no strides */
    uint32_t is_float;
    missing_test missing;
} gather_stream;

typedef struct gather_layout {
    uint64_t begin, count; /* the positions to gather */
    uint64_t is_filtered, inverts_mask;
    uint64_t widens; /* the kind of the values, if they are to be widened on the way; or 0 */
    uint64_t rank;
    uint64_t shape[MOST_AXES];
    gather_stream streams[STREAMS];
} gather_layout;

#endif
