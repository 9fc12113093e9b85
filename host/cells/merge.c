#include "cells/merge.h"

enum { MERGE_BLOCK = 1024 };

static sheaf_status merge_counts(narrow_cells *into, const narrow_cells *from, cell_transfer s)
{
    uint64_t *own = into->counts.own + s.to;
    for (size_t i = 0; i < s.count; i++) {
        const uint64_t more = count_of(from, s.at + i);
        const uint64_t before = into->counts.shared + own[i];
        if (more > INT64_MAX - before)
            return check_total(before, more);
        own[i] += more;
    }
    return SHEAF_OK;
}

static sheaf_status merge_limbs(column *into, const column *from, cell_transfer s, isa set)
{
    for (size_t done = 0; done < s.count; done += MERGE_BLOCK) {
        const sum_columns theirs = sums_from(from, s.at + done);
        uint32_t missed[MERGE_BLOCK];
        const size_t misses = kernels_for(set, SHEAF_F64)
                                  ->cells->merge_sums(sums_from(into, s.to + done), theirs,
                                                      lesser(MERGE_BLOCK, s.count - done), missed);
        for (size_t m = 0; m < misses; m++)
            for (size_t j = 0; j < limbs_of(theirs.kind); j++)
                TRY(spill_add_real(&into->spills, s.to + done + missed[m], form_of(into),
                                   theirs.limbs[j * theirs.pitch + missed[m]]));
    }
    return SHEAF_OK;
}

/* Merges the counts, limbs and extremes, but not the source's spills. */
static sheaf_status merge_columns(narrow_cells *into, const narrow_cells *from, cell_transfer s,
                                  isa set)
{
    TRY(merge_counts(into, from, s));
    EACH_COLUMN (c, into) {
        const column *other = &from->columns[c - into->columns];
        if (holds_sums(c)) {
            TRY(merge_limbs(c, other, s, set));
            continue;
        }
        const extreme_columns theirs = extremes_from(other, s.at);
        const cell_row row = {theirs.values, .indices = theirs.indices,
                              .ahead = lookahead_from(theirs.values)};
        kernels_for(set, type_in(c))
            ->cells->extremes_across(extremes_from(c, s.to), &row, 1, s.count);
    }
    return SHEAF_OK;
}

static void copy_columns(narrow_cells *into, const narrow_cells *from, cell_transfer s)
{
    for (size_t i = 0; i < s.count; i++)
        into->counts.own[s.to + i] = count_of(from, s.at + i) - into->counts.shared;
    EACH_COLUMN (c, into) {
        const column *other = &from->columns[c - into->columns];
        if (holds_sums(c)) {
            for (size_t j = 0; j < limbs_of(c->sums.kind); j++)
                memcpy(c->sums.limbs + j * c->sums.pitch + s.to,
                       other->sums.limbs + j * other->sums.pitch + s.at, s.count * sizeof(double));
            continue;
        }
        const extreme_columns ours = extremes_from(c, s.to);
        const extreme_columns theirs = extremes_from(other, s.at);
        memcpy(ours.values, theirs.values, s.count * width_of(type_in(c)));
        if (ours.indices)
            memcpy(ours.indices, theirs.indices, s.count * sizeof(int64_t));
    }
}

typedef sheaf_status spill_step(spills *s, size_t cell, digit_span more);

/* The digits are copied first, since the step may move the page that they lie in. */
static sheaf_status take_spill(spill_step *step, spills *into, size_t cell, digit_span d)
{
    int64_t copy[REAL_CELLS(2)];
    d.infinities = memcpy(copy, d.infinities, CELL_DIGITS * sizeof *copy);
    d.digits = memcpy(copy + CELL_DIGITS, d.digits, d.count * sizeof *copy);
    return step(into, cell, d);
}

static sheaf_status take_spills(spill_step *step, narrow_cells *into, const narrow_cells *from,
                                cell_transfer s)
{
    const size_t end = s.at + s.count;
    EACH_COLUMN (c, into) {
        const spills *theirs = &from->columns[c - into->columns].spills;
        for (size_t cell = s.at; holds_sums(c) && (cell = next_spill(theirs, cell, end)) < end;
             cell++)
            TRY(take_spill(step, &c->spills, s.to + (cell - s.at), spill_digits(theirs, cell)));
    }
    return SHEAF_OK;
}

sheaf_status narrow_merge(narrow_cells *into, const narrow_cells *from, cell_transfer s, isa set)
{
    TRY(merge_columns(into, from, s, set));
    return take_spills(spill_add_digits, into, from, s);
}

sheaf_status narrow_copy(narrow_cells *into, const narrow_cells *from, cell_transfer s)
{
    copy_columns(into, from, s);
    return take_spills(spill_add_digits, into, from, s);
}

INLINE void gather(void *to, const void *from, size_t width, const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy((char *)to + i * width, (const char *)from + numbers[i] * width, width);
}

sheaf_status narrow_gather(narrow_cells *into, const narrow_cells *from, const uint32_t *numbers,
                           size_t count)
{
    gather(into->counts.own, from->counts.own, sizeof(uint64_t), numbers, count);
    EACH_COLUMN (c, into) {
        const column *other = &from->columns[c - into->columns];
        for (size_t j = 0; holds_sums(c) && j < limbs_of(c->sums.kind); j++)
            gather(c->sums.limbs + j * c->sums.pitch, other->sums.limbs + j * other->sums.pitch,
                   sizeof(double), numbers, count);
        if (!holds_sums(c) && width_of(type_in(c)) == sizeof(uint32_t))
            gather(c->extremes.values, other->extremes.values, sizeof(uint32_t), numbers, count);
        else if (!holds_sums(c))
            gather(c->extremes.values, other->extremes.values, sizeof(uint64_t), numbers, count);
        if (c->extremes.indices)
            gather(c->extremes.indices, other->extremes.indices, sizeof(int64_t), numbers, count);
    }
    EACH_COLUMN (c, into) {
        const spills *theirs = &from->columns[c - into->columns].spills;
        for (size_t i = 0; holds_sums(c) && i < count; i++)
            if (has_spill(theirs, numbers[i]))
                TRY(spill_add_digits(&c->spills, i, spill_digits(theirs, numbers[i])));
    }
    return SHEAF_OK;
}

sheaf_status narrow_reserve(narrow_cells **cells, const sheaf_fn *fn, size_t count, size_t used)
{
    const size_t had = *cells ? (*cells)->count : 0;
    narrow_cells *grown = NULL;
    if (count <= had)
        return SHEAF_OK;
    sheaf_status status = narrow_create_scratch(fn, greater(count, had + had / 2), &grown);
    if (status == SHEAF_OK && used > 0)
        status = narrow_copy(grown, *cells, (cell_transfer){0, 0, used});
    narrow_free(status == SHEAF_OK ? *cells : grown);
    if (status == SHEAF_OK)
        *cells = grown;
    return status;
}

/* The steps that can fail come first: merging the columns into `more`, and reserving room for its
 * spills in `cells`. Copying the result back cannot fail. */
sheaf_status narrow_commit(narrow_cells *cells, narrow_cells *more, const size_t *starts,
                           size_t length, isa set)
{
    for (size_t at = 0; at < more->count; at += length)
        TRY(merge_columns(more, cells, (cell_transfer){at, starts[at / length], length}, set));
    for (size_t at = 0; at < more->count; at += length)
        TRY(take_spills(spill_reserve, cells, more,
                        (cell_transfer){starts[at / length], at, length}));
    TRY(narrow_separate_counts(cells));
    for (size_t at = 0; at < more->count; at += length)
        (void)narrow_copy(cells, more, (cell_transfer){starts[at / length], at, length});
    for (size_t i = 0; i < more->count; i++)
        cells->most_count = greater(cells->most_count, count_of(more, i));
    return SHEAF_OK;
}
