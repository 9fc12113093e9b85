/* How a device lays out the sketch's levels in its scratch memory. Sizes and offsets count keys.
 *
 * Each level has a region with a *record* for every run: the least and greatest of its inputs, then
 * its keys. Nothing is overwritten, so work-groups need not wait for one another. */
#ifndef SHEAF_COMMON_SKETCH_LEVELS_H
#define SHEAF_COMMON_SKETCH_LEVELS_H

#include "common/runs.h"

enum {
    BLOCK_LEVEL = 11, /* the first pass turns each block of input into a run on this level */
    BLOCK_KEYS = 1 << BLOCK_LEVEL,
    LEVELS_PER_PASS = 3
};

/* Offsets in a record. RECORD_HAS_FAILED is set only for a run that was made by counting. */
enum { RECORD_LEAST, RECORD_GREATEST, RECORD_HAS_FAILED, RECORD_KEYS = 16 };

/* Indices into pass_header.words. The first SKETCH_SORTED inputs go into runs, and the rest return
 * to the host unsorted. */
enum { SKETCH_COLLAPSES, SKETCH_SORTED, SKETCH_LEVEL };

/* A collapse by counting sorts its sample with the same passes. Its other passes have these words
 * in place of the level: the number of groups that count, the length of the run, and a bound that
 * each key's rank error must stay below. */
enum { COUNTED_GROUPS = SKETCH_LEVEL, COUNTED_LENGTH, COUNTED_SLACK };

/* A merge needs room for all its keys, even if it then keeps half. */
INLINE size_t record_size(uint64_t collapses, size_t level)
{
    return RECORD_KEYS + (level == BLOCK_LEVEL ? BLOCK_KEYS : 2 * run_length(collapses, level - 1));
}

INLINE size_t record_at(uint64_t collapses, size_t sorted, size_t level, size_t run)
{
    size_t at = run * record_size(collapses, level);
    for (size_t below = BLOCK_LEVEL; below < level; below++)
        at += (sorted >> below) * record_size(collapses, below);
    return at;
}

INLINE size_t size_of_levels(uint64_t collapses, size_t sorted)
{
    size_t top = BLOCK_LEVEL;
    while (sorted >> top != 0)
        top++;
    return record_at(collapses, sorted, top, 0);
}

/* The scratch of a collapse by counting: the levels that sort the sample, the sample itself, a
 * count for each sampled key, and the two extremes of each group. */
INLINE size_t counting_size(size_t samples, size_t groups)
{
    return size_of_levels(0, samples) + 2 * samples + 2 * groups;
}

/* Merges keep the even and the odd keys in turn, along a level and from level to level, so that
 * their rank errors tend to cancel. */
INLINE keep side_kept(uint64_t collapses, size_t level, size_t pair)
{
    return !collapses_at(collapses, level) ? KEEP_ALL : (pair + level) % 2 ? KEEP_ODDS : KEEP_EVENS;
}

#endif
