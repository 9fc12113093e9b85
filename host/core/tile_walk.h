/* Goes through a span of the input in tiles that suit the function and the cache. */
#ifndef SHEAF_CORE_TILE_WALK_H
#define SHEAF_CORE_TILE_WALK_H

#include "core/state.h"
#include "core/tiles.h"

/* A range of positions of the input. */
typedef struct span {
    uint64_t begin, count;
} span;

typedef struct tile_walk {
    tile_reader reader;
    uint64_t left;
    size_t length; /* of its longest tile */
    bool by_rows;
    uint16_t *keep; /* null unless its tiles may have gaps */
    char *room;     /* for state_add */
} tile_walk;

/* Both keep the walk's memory in `tiles`. With tile_walk_begin, tiles hold only the elements that
 * the filters keep. With tile_walk_of_length, tiles have up to `length` elements, and dropped ones
 * stay as gaps, which the function must take. */
sheaf_status tile_walk_begin(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s,
                             buffer *tiles);
sheaf_status tile_walk_of_length(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s,
                                 size_t length, buffer *tiles);

/* Reads the next tile, from at most `most` positions. A filter may leave it empty. */
tile tile_walk_next(tile_walk *w, size_t most);

/* Adds on this thread. Unless the function is fallible, a failure changes nothing. */
sheaf_status add_span(isa set, const input *in, span s, state *into, buffer *tiles);

#endif
