/* HyperLogLog and count-min. All the groups share one partial, whose *cells* are the registers or
 * the counters. Each group keeps its own copy of the first cells in local memory; at the usual
 * sizes, that is all of them. */
#include "device/batch.h"

#include "common/counting.h"
#include "common/keys.h"

#define CELLS PARTIALS(uint)
#define WORD(name) ((uint)header.words[COUNTING_##name])
#define LOCAL_CELLS min(WORD(CELLS), (uint)MOST_LOCAL_CELLS)
enum { MOST_LOCAL_CELLS = 4096 };

INLINE ulong hash_of(elem_bits value)
{
    ulong key = (elem_key)vec_first(to_keys(unify_zeros(vec_splat(value))));
    return HASH_KEY(key);
}

/* For a short batch, the host takes the hashes themselves in place of a table of counters. */
__kernel void list_hashes(PASS)
{
    ACROSS_BATCH (i, header.count)
        PARTIALS(ulong)[i] = hash_of(VALUES[i]);
}

__kernel void clear_cells(PASS)
{
    ACROSS_BATCH (c, WORD(CELLS))
        CELLS[c] = 0;
}

/* On a CPU device a group is one item, and needs no atomics for its own cells. */
#if CPU_SHAPE
#define LOCAL_MAX(cell, rank) ((cell) = max(cell, rank))
#define LOCAL_INCREMENT(cell) ((cell)++)
#else
#define LOCAL_MAX(cell, rank) atomic_max(&(cell), rank)
#define LOCAL_INCREMENT(cell) atomic_inc(&(cell))
#endif

__kernel void update_registers(PASS)
{
    GROUP_SHARED uint own[MOST_LOCAL_CELLS];
    ACROSS_GROUP (c, LOCAL_CELLS)
        own[c] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_BATCH (i, header.count) {
        const ulong hash = hash_of(VALUES[i]);
        const size_t c = register_of(hash, WORD(PRECISION));
        const uint rank = rank_of(hash, WORD(PRECISION));
        if (c < MOST_LOCAL_CELLS)
            LOCAL_MAX(own[c], rank);
        else
            atomic_max(&CELLS[c], rank);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GROUP (c, LOCAL_CELLS)
        if (own[c] > 0)
            atomic_max(&CELLS[c], own[c]);
}

/* The job's table has the rows' multipliers. */
__kernel void increment_counters(PASS)
{
    GROUP_SHARED uint own[MOST_LOCAL_CELLS];
    __global const ulong *multipliers = (__global const ulong *)scratch;
    ACROSS_GROUP (c, LOCAL_CELLS)
        own[c] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_BATCH (i, header.count) {
        const ulong hash = hash_of(VALUES[i]);
        for (uint row = 0; row < WORD(DEPTH); row++) {
            const uint c = row * WORD(WIDTH) + COLUMN_OF(hash, multipliers[row], WORD(WIDTH));
            if (c < MOST_LOCAL_CELLS)
                LOCAL_INCREMENT(own[c]);
            else
                atomic_inc(&CELLS[c]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GROUP (c, LOCAL_CELLS)
        if (own[c] > 0)
            atomic_add(&CELLS[c], own[c]);
}
