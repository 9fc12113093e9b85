/* How a device lays out the sketch's ladder in its scratch memory, counted in keys.
 *
 * Each rung has a region with a *record* for every run: the least and greatest of its inputs, then
 * its keys. Nothing is overwritten, so work-groups need not keep pace with one another. */
#ifndef SHEAF_COMMON_LADDER_H
#define SHEAF_COMMON_LADDER_H

#include "common/runs.h"

enum {
    BLOCK_RUNG = 11, /* the first pass turns each block of input into a run on this rung */
    BLOCK_KEYS = 1 << BLOCK_RUNG,
    RUNGS_A_PASS = 3
};

/* Only a run that was made by counting can have failed. */
enum { RECORD_LEAST, RECORD_GREATEST, RECORD_HAS_FAILED, RECORD_KEYS = 16 };

/* The words of a pass. `sorted` inputs go into runs, and the rest return as they are. */
enum { LADDER_COLLAPSES, LADDER_SORTED, SKETCH_LEVEL };

/* Counting has a ladder too, which sorts its sample. Its other passes have these words instead of a
 * rung: the groups that count, the length of the run, and the ranks that a key must err less
 * than. */
enum { COUNTED_GROUPS = SKETCH_LEVEL, COUNTED_LENGTH, COUNTED_SLACK };

/* A merge needs room for all its keys, even if it then keeps half. */
INLINE size_t record_size(uint64_t collapses, size_t level)
{
    return RECORD_KEYS + (level == BLOCK_RUNG ? BLOCK_KEYS : 2 * run_length(collapses, level - 1));
}

INLINE size_t record_at(uint64_t collapses, size_t sorted, size_t level, size_t run)
{
    size_t at = run * record_size(collapses, level);
    for (size_t below = BLOCK_RUNG; below < level; below++)
        at += (sorted >> below) * record_size(collapses, below);
    return at;
}

INLINE size_t ladder_size(uint64_t collapses, size_t sorted)
{
    size_t top = BLOCK_RUNG;
    while (sorted >> top != 0)
        top++;
    return record_at(collapses, sorted, top, 0);
}

/* After its ladder, counting has its sample, a count for each key of that, and two keys a group. */
INLINE size_t counting_size(size_t samples, size_t groups)
{
    return ladder_size(0, samples) + 2 * samples + 2 * groups;
}

/* Sides alternate along a rung and from rung to rung, so that their errors tend to cancel. */
INLINE keep side_kept(uint64_t collapses, size_t level, size_t pair)
{
    return !collapses_at(collapses, level) ? KEEP_ALL : (pair + level) % 2 ? KEEP_ODDS : KEEP_EVENS;
}

#endif
