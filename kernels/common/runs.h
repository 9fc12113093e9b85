/* Definitions that the host and the sorting kernels share. A *run* is an ascending array of keys.
 *
 * The sketch keeps runs on *levels*. A run on level r stands for 2^r inputs, and merging two makes
 * one for level r + 1. Bit r of `collapses` says whether that merge keeps only every other key. */
#ifndef SHEAF_COMMON_RUNS_H
#define SHEAF_COMMON_RUNS_H

#include "base/portable.h"

enum { SHORTEST_RUN = 256 }; /* 16 lanes squared, since a sort transposes squares of keys */

/* The rows that are held in registers at once. With eight, three stages of a sorting network need
 * only one load and one store of each row. */
#define ROWS ((size_t)8)

/* Which keys a merge of two runs keeps: all, or those at even or odd places, counted from zero. */
typedef enum keep { KEEP_EVENS, KEEP_ODDS, KEEP_ALL } keep;

INLINE bool collapses_at(uint64_t collapses, size_t level) { return (collapses >> level & 1) != 0; }

/* How many inputs each key on a level stands for. */
INLINE uint64_t run_weight(uint64_t collapses, size_t level)
{
    return (uint64_t)1 << popcount(collapses & (((uint64_t)1 << level) - 1));
}

INLINE size_t run_length(uint64_t collapses, size_t level)
{
    return (size_t)1 << (level - popcount(collapses & (((uint64_t)1 << level) - 1)));
}

/* The highest level whose runs still hold all their inputs. */
INLINE size_t last_uncollapsed_level(uint64_t collapses)
{
    return popcount(~collapses & (collapses - 1));
}

#endif
