/* Keys that outgrow the cache. Their rows are dealt into partitions by the leading bits of their
 * words. Each partition is then sorted in the cache by the bits that follow, which for dense keys
 * is direct indexing. No hash is involved, so no pattern of keys is slow, and the keys come out in
 * order. */
#ifndef SHEAF_KEYED_PARTITIONS_H
#define SHEAF_KEYED_PARTITIONS_H

#include "keyed/rows.h"

typedef struct row {
    uint64_t word;
    int64_t payload;
} row;

/* Words outside the range that was expected go to the first or the last partition. */
typedef struct partitioning {
    size_t count;
    uint64_t least;
    unsigned shift;
} partitioning;

partitioning partitioning_for(uint64_t rows, uint64_t least, uint64_t greatest);

enum { BLOCK_ROWS = 256 };

/* What one share of the input has dealt: for each partition, a chain of blocks. */
typedef struct spill {
    partitioning by;
    buffer memory;
    row *rows;
    uint32_t *ends;     /* of each partition: where its next row goes */
    uint32_t *previous; /* of each block: the one before it in its chain */
    size_t blocks_used;
} spill;

sheaf_status spill_begin(spill *s, partitioning by, size_t most_rows);

INLINE void spill_row(spill *s, uint64_t word, int64_t payload)
{
    const size_t partition =
        word < s->by.least ? 0 : lesser((word - s->by.least) >> s->by.shift, s->by.count - 1);
    uint32_t end = s->ends[partition];
    s->rows[end++] = (row){word, payload};
    if (end % BLOCK_ROWS == 0) {
        s->previous[s->blocks_used] = end / BLOCK_ROWS - 1;
        end = (uint32_t)s->blocks_used++ * BLOCK_ROWS;
    }
    s->ends[partition] = end;
    __builtin_prefetch(&s->rows[end + 4], 1);
}

/* Copies out a partition's rows, unless `to` is null, and counts them. */
size_t spill_collect(const spill *s, size_t partition, row *to);

/* Sorts rows by key, combines each key's, and writes them in order. */
typedef struct sorter {
    const row_source *source;
    writer writer;
    buffer rows, counts, feeding, key;
    int64_t payloads[ROWS_A_TILE];
} sorter;

sheaf_status sorter_take(sorter *s, const spill *spills, size_t spill_count, size_t partition);
void sorter_release(sorter *s);

#endif
