/* Exact quantiles along axes. A *column* is the values of one cell, and a *target* is one value
 * that is wanted from it: at a sorted index or, with weights, at a probability. Targets ascend. */
#ifndef SHEAF_SELECTION_COLUMNS_H
#define SHEAF_SELECTION_COLUMNS_H

#include "cells/layout.h"
#include "fns/quantiles/target_ranks.h"
#include "selection/methods.h"

typedef struct column_job {
    cell_layout layout;
    isa isa;
    size_t workers;
    size_t room; /* the most values that a worker copies for one strip of columns */
    bool has_weights;
    sheaf_quantile_method method;
    quantile_request asked;
    const target_rank *order; /* lists the probabilities in ascending order */
    sheaf_type output;
    char *rows;
} column_job;

/* One worker's targets. */
typedef struct column_targets {
    const column_job *job;
    uint64_t values; /* the length of column that `indices` was set for */
    size_t count;
    uint64_t *indices;
    double *probabilities;
    int64_t *found;       /* the answer to each target, as a wide key */
    sorted_point *points; /* for each probability in order, with a target's number as the index */
    buffer memory;
} column_targets;

/* targets.c */
sheaf_status targets_begin(column_targets *t, const column_job *job);
/* Sets the target indices for a column of that many values, without weights. */
void targets_set_count(column_targets *t, uint64_t values);
/* With weights: answers the targets at probabilities 0 and 1 from the extremes, and returns the
 * span of the other targets. */
span targets_find_ends(column_targets *t, key_span extremes);
/* Writes the results of the cell that is visited `visited`-th, from what was found. */
sheaf_status targets_put(const column_targets *t, size_t visited, bool is_empty);

/* Reads positions as wide keys and weights, a piece at a time. */
enum { COLUMN_PIECE = 1024, PIECE_SLACK = 16 };

typedef struct column_reader {
    const column_job *job;
    tile_walk walk;
    buffer tiles;
} column_reader;

/* column_reader.c. read_piece leaves out values that the filters drop, that lie outside `keys`, or
 * whose weight is zero. It sets `keys` to the span of those that it keeps, if there are any. `to`
 * needs room for PIECE_SLACK more keys than the piece has. */
sheaf_status column_reader_begin(column_reader *r, const column_job *job, bool leaves_gaps);
void column_reader_seek(column_reader *r, span positions);
sheaf_status read_piece(column_reader *r, key_span *keys, weighted_keys to, size_t *count);

/* Moves to their sorted positions the keys at some ascending indices. `before` is subtracted from
 * each index. */
void select_indices(const cpu_kernels *kernels, void *keys, size_t width, size_t count,
                    const uint64_t *indices, size_t wanted, uint64_t before);

/* Whether a layout with inner cells is quicker to copy row by row than column by column. */
bool should_copy_by_rows(const column_job *job);

/* The three algorithms: for columns that fit in memory, without weights and with them, and for
 * columns that are too long to copy. The first two take one worker's share of the cells. */
sheaf_status answer_strips(const column_job *job, span cells);
sheaf_status answer_weighted_columns(const column_job *job, span cells);
sheaf_status answer_long_columns(const column_job *job);

#endif
