/* Turns any input into tiles. What is already contiguous is not copied. */
#ifndef SHEAF_CORE_TILES_H
#define SHEAF_CORE_TILES_H

#include "core/input.h"

/* Some of a tile of `type`, without its keys and times. */
static inline tile tile_slice(const tile *t, sheaf_type type, size_t begin, size_t count)
{
    return (tile){(const char *)t->values + begin * tile_width(type),
                  count,
                  t->second ? (const char *)t->second + begin * width_of(t->second_type) : NULL,
                  t->second_type,
                  t->indices ? t->indices + begin : NULL,
                  (int64_t)((uint64_t)t->first_index + begin),
                  t->isa,
                  t->salt + begin};
}

typedef struct tile_reader {
    const input *in;
    isa isa;
    uint64_t position;
    uint64_t coordinates[SHEAF_MAX_RANK];
    bool plain_rows[ALL_STREAMS];
    char *room[ALL_STREAMS]; /* the caller's, for a tile of each stream; unused if the input is
                                plain */
} tile_reader;

tile_reader tile_reader_at(const input *in, uint64_t position, isa set);

static inline uint64_t left_in_row(const tile_reader *r)
{
    return r->in->shape[r->in->rank - 1] - r->coordinates[r->in->rank - 1];
}

/* Reads the next `count` positions. Filters may leave fewer values, or none. */
tile read_tile(tile_reader *r, size_t count);

/* The next `count` elements of one stream, unfiltered, without moving on. */
const void *peek_stream(const tile_reader *r, size_t which, size_t count);

#endif
