/* *Deals* rows into parts, which are ranges of keys that have about as many rows. The rows of a
 * part stay in the order of the input. */
#ifndef SHEAF_KEYED_PARTS_H
#define SHEAF_KEYED_PARTS_H

#include "core/row_store.h"
#include "core/tile_walk.h"
#include "keyed/survey.h"

enum { MOST_PARTS = 512, LEAD_BUCKETS = 4096 };

typedef struct partitioning {
    const keyed_input *source;
    string_ref prefix;
    size_t count;
    int64_t bounds[MOST_PARTS]; /* part p has the leads from bounds[p - 1] to below bounds[p] */
    size_t shift;
    struct {
        uint16_t first, last;
    } parts_in[LEAD_BUCKETS]; /* even buckets of leads, from the first bound on */

    span pass;
    size_t worker_count;
    buffer part_numbers; /* of the pass's rows */
    buffer places;       /* for each worker and part: its rows, and then the place for the next */
    row_store rows;
    size_t ends[MOST_PARTS]; /* of each part's rows */
} partitioning;

/* There may be fewer parts than are wanted. Null if there is no memory. */
partitioning *parts_create(const survey *s, size_t wanted, size_t worker_count);
void parts_free(partitioning *p);

/* The working memory for each row of a pass. */
size_t dealt_bytes_a_row(const partitioning *p);

/* Checks the rows of a pass, and replaces those of the last. */
sheaf_status parts_deal(partitioning *p, span pass);

/* The first and the last part have no bound, and so no range. */
word_range words_in_part(const partitioning *p, size_t part);

#endif
