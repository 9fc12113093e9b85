/* Turns any input into tiles. What is already contiguous is not copied. */
#ifndef SHEAF_CORE_TILES_H
#define SHEAF_CORE_TILES_H

#include "core/input.h"

typedef struct tile_reader {
    const input *in;
    isa isa;
    uint64_t position;
    uint64_t coordinates[SHEAF_MAX_RANK];
    bool plain_rows[ALL_STREAMS];
    /* What the first combiner wants in the gaps, if it takes the values unconverted; or null. */
    const uint64_t *gap;
    bool looks_ahead; /* its tiles give the address of the next, for prefetching */
    /* Memory from the caller for one tile of each stream. It is unused if the input is plain. */
    char *room[ALL_STREAMS];
} tile_reader;

tile_reader tile_reader_at(const input *in, uint64_t position, isa set);

void tile_reader_seek(tile_reader *r, uint64_t position);

static inline uint64_t left_in_row(const tile_reader *r)
{
    return r->in->shape[r->in->rank - 1] - r->coordinates[r->in->rank - 1];
}

/* Reads the next `count` positions. Filters may leave fewer values, or none. */
tile read_tile(tile_reader *r, size_t count);

/* The same, but what the filters drop stays as gaps. `keep` is room for the bits. */
tile read_tile_with_gaps(tile_reader *r, size_t count, uint16_t *keep);

/* The next `count` elements of one stream, unfiltered, without moving on. */
const void *peek_stream(const tile_reader *r, size_t which, size_t count);

#endif
