/* Sorting and merging keys with bitonic networks, whose speed does not depend on the data.
 *
 * An array is seen as rows of one vector each. Comparing two rows needs no shuffle, so most of the
 * sort is each lane sorting its own column. Counts are powers of two, and at least SHORTEST_RUN. */
#ifndef SHEAF_CPU_NETWORK_H
#define SHEAF_CPU_NETWORK_H

#include "common/keys.h"
#include "common/runs.h"
#include "cpu/stream.h"

#define BLOCK_OF_ROWS (ROWS * LANES)

INLINE vec_key load_row(GLOBAL const elem_bits *keys) { return AS(vec_key, vec_load(keys)); }
INLINE void store_row(GLOBAL elem_bits *keys, vec_key row) { vec_store(keys, AS(vec_bits, row)); }

INLINE void load_rows(vec_key *rows, GLOBAL const elem_bits *first, ptrdiff_t step)
{
    UNROLL
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = load_row(first + (ptrdiff_t)r * step);
}

INLINE void store_rows(GLOBAL elem_bits *first, ptrdiff_t step, const vec_key *rows)
{
    UNROLL
    for (size_t r = 0; r < ROWS; r++)
        store_row(first + (ptrdiff_t)r * step, rows[r]);
}

INLINE void order(vec_key *low, vec_key *high)
{
    const vec_key least = vec_min(*low, *high);
    *high = vec_max(*low, *high);
    *low = least;
}

typedef vec_key network_row;
#include "common/row_network.h"

/* Runs the stages of a bitonic merge that compare distant rows. That splits each bitonic span into
 * shorter bitonic spans, in order, of at most BLOCK_OF_ROWS keys. Returns their length. The order
 * is descending wherever an index has the bit `descending`. */
static size_t clean_spans(GLOBAL elem_bits *keys, size_t count, size_t span, size_t descending)
{
    for (; span > BLOCK_OF_ROWS; span /= ROWS) {
        const size_t stride = span / ROWS;
        for (size_t start = 0; start < count; start += span) {
            const bool mirrored = (start & descending) != 0;
            const ptrdiff_t step = mirrored ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
            GLOBAL elem_bits *first = keys + start + (mirrored ? span - stride : 0);
            for (size_t i = 0; i < stride; i += LANES) {
                vec_key rows[ROWS];
                load_rows(rows, first + i, step);
                clean_rows(rows, ROWS);
                store_rows(first + i, step, rows);
            }
        }
    }
    return span;
}

static void sort_columns(GLOBAL elem_bits *keys, size_t count)
{
    for (size_t sorted = BLOCK_OF_ROWS; sorted <= count; sorted *= 2) {
        const size_t span = clean_spans(keys, count, sorted, sorted);
        for (size_t start = 0; start < count; start += BLOCK_OF_ROWS) {
            const bool mirrored = (start & sorted) != 0;
            const ptrdiff_t step = mirrored ? -(ptrdiff_t)LANES : (ptrdiff_t)LANES;
            GLOBAL elem_bits *first = keys + start + (mirrored ? BLOCK_OF_ROWS - LANES : 0);
            vec_key rows[ROWS];
            load_rows(rows, first, step);
            if (sorted == BLOCK_OF_ROWS)
                sort_rows(rows);
            else
                clean_rows(rows, span / LANES);
            store_rows(first, step, rows);
        }
    }
}

static void columns_to_runs(GLOBAL const elem_bits *columns, size_t count, GLOBAL elem_bits *runs)
{
    const size_t length = count / LANES;
    for (size_t row = 0; row < length; row += LANES) {
        vec_key square[LANES];
        UNROLL
        for (size_t r = 0; r < LANES; r++)
            square[r] = load_row(columns + (row + r) * LANES);
        UNROLL
        for (size_t distance = 1; distance < LANES; distance *= 2) {
            UNROLL
            for (size_t r = 0; r < LANES; r++)
                if ((r & distance) == 0)
                    vec_exchange(&square[r], &square[r + distance], distance);
        }
        UNROLL
        for (size_t r = 0; r < LANES; r++)
            store_row(runs + r * length + row, square[r]);
    }
}

/* The first stage of a merge: the lesser half of two runs goes to out, and the greater after it.
 * Each row of the greater half is left reversed, which is allowed because a reversed bitonic row is
 * still bitonic. */
static void divide_runs(GLOBAL const elem_bits *a, GLOBAL const elem_bits *b, size_t length,
                        GLOBAL elem_bits *out)
{
    for (size_t i = 0; i < length; i += LANES) {
        const size_t opposite = length - LANES - i;
        vec_key low = load_row(a + i);
        vec_key high = vec_reverse(load_row(b + opposite));
        order(&low, &high);
        store_row(out + i, low);
        store_row(out + length + opposite, high);
    }
}

/* Sorts two bitonic rows. Their keys at even places end up in a, and those at odd places in b. */
INLINE void clean_lanes(vec_key *a, vec_key *b)
{
    UNROLL
    for (size_t distance = LANES / 2; distance > 0; distance /= 2) {
        vec_exchange(a, b, distance);
        order(a, b);
    }
}

/* The other stages of a merge: sorts each bitonic span, and packs what is kept at the start. */
INLINE void finish_runs(keep kept, GLOBAL elem_bits *keys, size_t count, size_t span)
{
    span = clean_spans(keys, count, span, 0);
    for (size_t start = 0; start < count; start += BLOCK_OF_ROWS) {
        vec_key rows[ROWS];
        load_rows(rows, keys + start, LANES);
        clean_rows(rows, span / LANES);
        UNROLL
        for (size_t r = 0; r < ROWS; r += 2) {
            clean_lanes(&rows[r], &rows[r + 1]);
            if (kept == KEEP_ALL)
                vec_interleave(&rows[r], &rows[r + 1]);
            else
                store_row(keys + (start + r * LANES) / 2, rows[r + (kept == KEEP_ODDS)]);
        }
        if (kept == KEEP_ALL)
            store_rows(keys + start, LANES, rows);
    }
}

/* Merges two runs of `length` and keeps all, or every other key. In either case `out` needs room
 * for both runs. It may be `a`, if b directly follows a or does not overlap `out`. */
MAY_BE_UNUSED static void merge_runs(GLOBAL const elem_bits *a, GLOBAL const elem_bits *b,
                                     size_t length, keep kept, GLOBAL elem_bits *out)
{
    divide_runs(a, b, length, out);
    if (kept == KEEP_EVENS)
        finish_runs(KEEP_EVENS, out, 2 * length, length);
    else if (kept == KEEP_ODDS)
        finish_runs(KEEP_ODDS, out, 2 * length, length);
    else
        finish_runs(KEEP_ALL, out, 2 * length, length);
}

/* Makes a run of `length` from count <= length values, padded with TOP_KEY. `work` is as long. */
MAY_BE_UNUSED static void sort_run(GLOBAL const elem_bits *values, size_t count, size_t length,
                                   GLOBAL elem_bits *run, GLOBAL elem_bits *work)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        prefetch_stream(values + i, LANES);
        vec_store(work + i, to_keys(vec_load(values + i)));
    }
    if (i < count) {
        vec_store(work + i, to_keys(vec_load_some(values + i, count - i, TOP_KEY)));
        i += LANES;
    }
    for (; i < length; i += LANES)
        vec_store(work + i, vec_splat(TOP_KEY));

    sort_columns(work, length);
    columns_to_runs(work, length, run);
    for (size_t sorted = length / LANES; sorted < length; sorted *= 2) {
        for (size_t start = 0; start < length; start += 2 * sorted)
            divide_runs(run + start, run + start + sorted, sorted, run + start);
        finish_runs(KEEP_ALL, run, length, sorted);
    }
}

#endif
