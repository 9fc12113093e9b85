/* A tile: the form in which a function gets its input. */
#ifndef SHEAF_CORE_TILE_H
#define SHEAF_CORE_TILE_H

#include "core/isa.h"

enum { LONGEST_TILE = 16384 };

/* The bytes of the next tile that no pass over this one has prefetched yet; see
 * common/lookahead.h. */
typedef struct prefetch_range {
    uint64_t address, bytes;
} prefetch_range;

/* From 1 to LONGEST_TILE contiguous, aligned elements; or more, for a combiner that takes them. */
typedef struct tile {
    const void *values;
    size_t count;
    const void *second; /* for combiners that want it */
    sheaf_type second_type;
    isa isa;
    const int64_t *indices; /* for those that want them; if null, they count up from first_index */
    int64_t first_index;
    uint64_t salt; /* differs between threads, keys and groups, for combiners that draw at random */
    const void *keys; /* for tables, and for scattering */
    const int64_t *times;
    /* Gaps are missing elements that are still in their places, and are part of `count`. */
    size_t gaps;
    const uint16_t *keep; /* null if there are no gaps; see common/keep.h */
    prefetch_range next;
    const uint64_t *gaps_hold; /* the element that the gaps already hold, or null */
} tile;

/* Returns a range of a tile of `type` that has no gaps. The keys and times are left out. */
static inline tile tile_slice(const tile *t, sheaf_type type, size_t begin, size_t count)
{
    return (tile){(const char *)t->values + begin * tile_width(type),
                  count,
                  t->second ? (const char *)t->second + begin * width_of(t->second_type) : NULL,
                  t->second_type,
                  t->isa,
                  t->indices ? t->indices + begin : NULL,
                  (int64_t)((uint64_t)t->first_index + begin),
                  t->salt + begin};
}

/* Returns the values of a tile of `type` in their widened type, converting them into `room` if need
 * be. */
static inline const void *widened_values(const tile *t, sheaf_type type, void *room)
{
    if (widened(type) == type)
        return t->values;
    widen(t->isa, type, t->values, t->count, room, lookahead_from(t->values));
    return room;
}

/* Removes and returns one pass's equal share of the bytes to prefetch, when `passes` remain. */
static inline prefetch_range take_prefetch_share(prefetch_range *next, size_t passes)
{
    const prefetch_range share = {next->address, next->bytes > 0 ? next->bytes / passes : 0};
    *next = (prefetch_range){next->address + share.bytes, next->bytes - share.bytes};
    return share;
}

/* The lookahead for a pass that reads `bytes` at `values`, and prefetches `share` as it goes. */
static inline lookahead lookahead_for(prefetch_range share, const void *values, size_t bytes)
{
    return share.bytes == 0
               ? lookahead_from(values)
               : (lookahead){share.address, divide_up(share.bytes * CACHE_LINE, greater(bytes, 1))};
}

static inline lookahead tile_lookahead(const tile *t, sheaf_type type)
{
    return lookahead_for(t->next, t->values, t->count * width_of(type));
}

#endif
