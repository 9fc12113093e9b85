#include "cells/feed.h"

#include "cells/transpose.h"

/* When many rows are read at once, prefetching a few lines ahead in each is enough. */
enum { ROW_PREFETCH_BYTES = 4 * CACHE_LINE };

sheaf_status feeder_begin(feeder *f, isa set, const sheaf_fn *fn, const input *in, size_t rows,
                          size_t length)
{
    f->fn = fn;
    f->isa = set;
    f->length = round_up(length, KEEP_STEP);
    for (size_t row = 0; row < rows; row++) {
        TRY(tile_walk_of_length(&f->walks[row], set, fn, in, (span){0, in->count}, f->length,
                                &f->tiles[row]));
        f->walks[row].reader.looks_ahead = rows == 1;
    }
    TRY(buffer_reserve(&f->reals, 2 * rows * f->length * sizeof(double), 0));
    return buffer_reserve(&f->missed, greater(rows * f->length, LONGEST_FEED) * sizeof(uint32_t),
                          0);
}

void feeder_release(feeder *f)
{
    for (size_t row = 0; row < CELL_ROWS; row++)
        buffer_release(&f->tiles[row]);
    buffer_release(&f->reals);
    buffer_release(&f->missed);
}

static tile_reader *reader_at(feeder *f, size_t row, uint64_t position)
{
    tile_reader *r = &f->walks[row].reader;
    if (r->position != position)
        tile_reader_seek(r, position);
    return r;
}

tile feeder_read(feeder *f, size_t row, uint64_t position, size_t count)
{
    return read_tile_with_gaps(reader_at(f, row, position), count, f->walks[row].keep);
}

tile feeder_read_packed(feeder *f, uint64_t position, size_t count)
{
    return read_tile(reader_at(f, 0, position), count);
}

size_t feeder_piece(feeder *f, uint64_t position, uint64_t count)
{
    return lesser(lesser(count, f->length),
                  f->walks->by_rows ? left_in_row(reader_at(f, 0, position)) : count);
}

const double *feeder_reals(feeder *f, const tile *t, const void *values, sheaf_type type,
                           size_t place)
{
    double *room = (double *)f->reals.bytes + place * f->length;
    if (type == SHEAF_F64)
        return values;
    kernels_for(t->isa, type)
        ->to_reals(values, t->count, type != SHEAF_U64, room, lookahead_from(values));
    return room;
}

/* The type of x as the kernels of a column take it. */
static sheaf_type kernel_type(const column *c)
{
    if (!holds_sums(c))
        return type_in(c);
    return type_in(c) == SHEAF_F32 && form_of(c)->powers.x > 0 ? SHEAF_F32 : SHEAF_F64;
}

static const cell_kernels *kernels_of(const feeder *f, const column *c)
{
    return kernels_for(f->isa, kernel_type(c))->cells;
}

/* An integer that a double cannot hold becomes NaN. The kernel reports that as a miss, and the
 * exact value is then read from the tile and spilled. */
static cell_row row_for(feeder *f, const column *c, const tile *t, size_t row)
{
    cell_row r = {t->values,      NULL,    t->indices,
                  t->first_index, t->keep, tile_lookahead(t, kernel_type(c))};
    if (!holds_sums(c))
        return r;
    if (form_of(c)->powers.y > 0)
        r.y = feeder_reals(f, t, t->second, t->second_type, 2 * row + 1);
    if (form_of(c)->powers.x == 0)
        r.x = r.y;
    else if (type_in(c) != kernel_type(c))
        r.x = feeder_reals(f, t, t->values, type_in(c), 2 * row);
    return r;
}

static sheaf_status column_across(feeder *f, column *c, size_t first, preparer *prepared,
                                  size_t row_count)
{
    const tile *tiles[CELL_ROWS];
    cell_row rows[CELL_ROWS];
    uint32_t *missed = (uint32_t *)f->missed.bytes;
    size_t count = 0;
    for (size_t r = 0; r < row_count; r++) {
        tiles[r] = prepare_for(&prepared[r], c->store);
        count = tiles[r]->count;
        rows[r] = row_for(f, c, tiles[r], r);
        if (row_count == CELL_ROWS)
            rows[r].ahead = (lookahead){(uintptr_t)rows[r].x + ROW_PREFETCH_BYTES, CACHE_LINE};
    }
    if (!holds_sums(c)) {
        kernels_of(f, c)->extremes_across(extremes_from(c, first), rows, row_count, count);
        return SHEAF_OK;
    }
    const size_t misses =
        kernels_of(f, c)->sum_across(sums_from(c, first), rows, row_count, count, missed);
    f->report.spilled += misses;
    for (size_t m = 0; m < misses; m++) {
        const size_t i = missed[m] / CELL_ROWS;
        if (spill_add_term(&c->spills, first + i, form_of(c), tiles[missed[m] % CELL_ROWS], i) !=
            SHEAF_OK) {
            f->failure = (feed_failure){c, missed + m, misses - m};
            return SHEAF_ERR_MEMORY;
        }
    }
    return SHEAF_OK;
}

sheaf_status feed_across(feeder *f, narrow_cells *cells, size_t first, const tile *rows,
                         size_t row_count, feed_parts parts)
{
    preparer prepared[CELL_ROWS];
    for (size_t r = 0; r < row_count; r++)
        prepare_begin(&prepared[r], f->fn, &rows[r], f->walks[r].room);
    EACH_COLUMN (c, cells)
        if (parts & (holds_sums(c) ? FEED_SUMS_AND_COUNTS : FEED_EXTREMES))
            TRY(column_across(f, c, first, prepared, row_count));
    if (!(parts & FEED_SUMS_AND_COUNTS))
        return SHEAF_OK;
    for (size_t r = 0; r < row_count && f->walks->reader.in->is_filtered; r++)
        kernels_for(f->isa, SHEAF_F64)
            ->cells->count_across(cells->counts.own + first, rows[r].keep, rows->count, 1);
    f->report.across += row_count * rows->count;
    return SHEAF_OK;
}

/* Sums a run that the limbs could not hold as a wide sum, which takes any range, and adds that to
 * the cell's spill. */
static sheaf_status spill_run(feeder *f, column *c, size_t cell, const tile *t, size_t begin,
                              size_t end)
{
    const tile run = tile_slice(t, type_in(c), begin, end - begin);
    f->report.spilled += run.count;
    wide_sum_reset(form_of(c), sum_in(&f->room));
    wide_sum_add_tile(form_of(c), sum_in(&f->room), &run);
    return spill_add_digits(&c->spills, cell, wide_sum_digits(form_of(c), sum_in(&f->room)));
}

static sheaf_status add_long_runs(feeder *f, column *c, size_t first, const tile *t,
                                  const uint32_t *ends, size_t runs)
{
    uint32_t *missed = (uint32_t *)f->missed.bytes;
    const cell_row row = row_for(f, c, t, 0);
    if (!holds_sums(c)) {
        kernels_of(f, c)->extremes_of_runs(extremes_from(c, first), &row, ends, runs);
        return SHEAF_OK;
    }
    const size_t misses = kernels_of(f, c)->sum_runs(sums_from(c, first), &row, ends, runs, missed);
    for (const uint32_t *run = missed; run < missed + misses; run++)
        TRY(spill_run(f, c, first + *run, t, *run > 0 ? ends[*run - 1] : 0, ends[*run]));
    return SHEAF_OK;
}

static sheaf_status add_transposed(feeder *f, column *c, size_t first, const tile *t,
                                   short_runs *runs, size_t place, size_t row_count)
{
    uint32_t *missed = (uint32_t *)f->missed.bytes;
    transposed by_rows;
    transpose_runs(runs, place, row_count, &by_rows);
    if (!holds_sums(c)) {
        kernels_of(f, c)->extremes_across(extremes_from(c, first), by_rows.rows, row_count,
                                          runs->count);
        return SHEAF_OK;
    }
    const size_t misses = kernels_of(f, c)->sum_across(sums_from(c, first), by_rows.rows, row_count,
                                                       runs->count, missed);
    f->report.spilled += misses;
    for (const uint32_t *miss = missed; miss < missed + misses; miss++) {
        const size_t run = *miss / CELL_ROWS;
        const size_t i = runs->starts[run] + place + *miss % CELL_ROWS;
        if (i < runs->starts[run + 1])
            TRY(spill_add_term(&c->spills, first + run, form_of(c), t, i));
    }
    return SHEAF_OK;
}

static sheaf_status add_short_runs(feeder *f, column *c, size_t first, const tile *t,
                                   const uint32_t *ends, size_t count, size_t longest)
{
    _Static_assert(CELL_ROWS * TRANSPOSED_RUNS <= LONGEST_FEED, "there is room for the misses");
    short_runs runs = {row_for(f, c, t, 0), width_of(kernel_type(c)),
                       holds_sums(c) ? 0 : c->store->combiner->gap, c->extremes.indices != NULL};
    for (size_t done = 0; done < count; done += runs.count) {
        runs.starts[0] = runs.starts[runs.count];
        runs.count = lesser(count - done, TRANSPOSED_RUNS);
        memcpy(runs.starts + 1, ends + done, runs.count * sizeof *ends);
        for (size_t place = 0; place < longest; place += CELL_ROWS)
            TRY(add_transposed(f, c, first + done, t, &runs, place,
                               lesser(longest - place, CELL_ROWS)));
    }
    return SHEAF_OK;
}

sheaf_status feed_runs(feeder *f, narrow_cells *cells, size_t first, const tile *t,
                       const uint32_t *ends, size_t runs)
{
    preparer prepared;
    size_t longest = ends[0];
    for (size_t run = 1; run < runs; run++)
        longest = greater(longest, ends[run] - ends[run - 1]);
    prepare_begin(&prepared, f->fn, t, f->walks->room);
    EACH_COLUMN (c, cells) {
        const tile *own = prepare_for(&prepared, c->store);
        TRY(longest <= LONGEST_SHORT_RUN ? add_short_runs(f, c, first, own, ends, runs, longest)
                                         : add_long_runs(f, c, first, own, ends, runs));
    }
    const cpu_kernels *any = kernels_for(f->isa, SHEAF_I32);
    for (size_t run = 0, begin = 0; run < runs; begin = ends[run++])
        cells->counts.own[first + run] +=
            t->keep ? any->count_kept(t->keep, begin, ends[run]) : ends[run] - begin;
    f->report.in_runs += t->count;
    return SHEAF_OK;
}

sheaf_status feed_one_sum(feeder *f, column *c, size_t cell, const tile *t, size_t i)
{
    const tile one = tile_slice(t, type_in(c), i, 1);
    const cell_row row = row_for(f, c, &one, 0);
    if (kernels_of(f, c)->sum_across(sums_from(c, cell), &row, 1, 1, &(uint32_t){0}) == 0)
        return SHEAF_OK;
    f->report.spilled++;
    return spill_add_term(&c->spills, cell, form_of(c), t, i);
}
