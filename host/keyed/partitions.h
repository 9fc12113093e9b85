/* Sorts rows into *partitions*, which are ranges of keys with about equal numbers of rows. The rows
 * of a partition stay in the order of the input. */
#ifndef SHEAF_KEYED_PARTITIONS_H
#define SHEAF_KEYED_PARTITIONS_H

#include "core/row_store.h"
#include "core/tile_walk.h"
#include "keyed/survey.h"

enum { MOST_PARTITIONS = 512, LOOKUP_BUCKETS = 4096 };

typedef struct partitioning {
    const keyed_input *source;
    string_ref prefix;
    size_t count;
    /* Partition p has abbreviations in [bounds[p - 1], bounds[p]). */
    int64_t bounds[MOST_PARTITIONS];
    /* A table that shortens the search of the bounds. It cuts their range into equal buckets. */
    size_t shift;
    struct {
        uint16_t first, last;
    } partitions_in[LOOKUP_BUCKETS]; /* those that overlap each bucket */

    span pass;
    size_t worker_count;
    buffer partition_numbers; /* of the pass's rows */
    buffer places; /* for each worker and partition: its count, and then its next position */
    row_store rows;
    size_t ends[MOST_PARTITIONS]; /* of each partition's rows */
} partitioning;

/* It may make fewer partitions than are wanted. It returns null if there is no memory. */
partitioning *partitions_create(const survey *s, size_t wanted, size_t worker_count);
void partitions_free(partitioning *p);

/* The working memory for each row of a pass. */
size_t partitioned_bytes_per_row(const partitioning *p);

/* Checks and partitions the rows of a pass, replacing those of the pass before. */
sheaf_status partition_rows(partitioning *p, span pass);

/* The first and last partitions are unbounded, so their range is empty. */
word_range words_in_partition(const partitioning *p, size_t partition);

#endif
