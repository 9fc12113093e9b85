#include "cells/extract.h"

enum { ESTIMATE_BLOCK = 256 };

size_t row_length(const part *parts, size_t count)
{
    size_t length = 0;
    for (const part *p = parts; p < parts + count; p++)
        length += p->combiner->most_results;
    return length;
}

sheaf_status check_result_type(const part *parts, size_t count, sheaf_type type)
{
    for (const part *p = parts; p < parts + count; p++)
        TRY(results_expect(&(results){.type = type}, p->combiner->name, p->combiner->output));
    return SHEAF_OK;
}

sheaf_status extractor_begin(extractor *x, isa set, const sheaf_fn *fn, const part *parts,
                             size_t count, sheaf_type type)
{
    x->parts = parts;
    x->part_count = count;
    x->row_bytes = row_length(parts, count) * width_of(type);
    x->isa = set;
    x->results.type = type;
    x->scratch = state_create(fn);
    return x->scratch ? buffer_reserve(&x->empty_row, greater(x->row_bytes, 1), 0)
                      : SHEAF_ERR_MEMORY;
}

void extractor_release(extractor *x)
{
    state_free(x->scratch);
    results_release(&x->results);
    buffer_release(&x->empty_row);
}

static sheaf_status put_absent(results *r, const combiner *c)
{
    char *room = NULL;
    if (is_float(r->type))
        return put_real(r, (double)NAN);
    if (c->cell.kind == CELL_EXTREME && c->wants_indices)
        return put_integer(r, -1);
    TRY(results_append(r, 1, &room));
    memset(room, 0, width_of(r->type));
    return SHEAF_OK;
}

static sheaf_status extract_part(extractor *x, const state *s, const part *p, char *to)
{
    const combiner *c = p->combiner;
    results *r = &x->results;
    r->count = 0;
    r->source = c->name;
    if (s->count > 0 || c->cell.kind != CELL_EXTREME)
        TRY(state_extract(s, p, 1, r));
    while (r->count < c->most_results)
        TRY(put_absent(r, c));
    memcpy(to, results_data(r), r->count * width_of(r->type));
    return SHEAF_OK;
}

static sheaf_status extract_parts(extractor *x, const state *s, char *row)
{
    for (const part *p = x->parts; p < x->parts + x->part_count; p++) {
        TRY(extract_part(x, s, p, row));
        row += p->combiner->most_results * width_of(x->results.type);
    }
    return SHEAF_OK;
}

/* Every empty cell gives the same row, so it is computed once. Masked fields have many such
 * cells. */
static sheaf_status copy_empty(extractor *x, size_t offset, size_t bytes, char *to)
{
    if (!x->has_empty_row) {
        state_reset(x->scratch);
        TRY(extract_parts(x, x->scratch, x->empty_row.bytes));
        x->has_empty_row = true;
    }
    memcpy(to, x->empty_row.bytes + offset, bytes);
    return SHEAF_OK;
}

sheaf_status extract_state(extractor *x, const state *s, char *row)
{
    return s->count > 0 ? extract_parts(x, s, row) : copy_empty(x, 0, x->row_bytes, row);
}

/* Writes the one result of a part for a narrow cell. `estimate` is null unless the part has a
 * formula. */
static sheaf_status extract_cell(extractor *x, const narrow_cells *cells, size_t cell,
                                 const part *p, const double *estimate, char *to)
{
    const combiner *c = p->combiner;
    const size_t width = width_of(x->results.type);
    results *r = &x->results;
    if (count_of(cells, cell) == 0)
        return copy_empty(x, (size_t)(p - x->parts) * width, width, to);
    r->count = 0;
    r->source = c->name;
    if (c->cell.kind == CELL_COUNT) {
        TRY(put_integer(r, count_of(cells, cell)));
    } else if (c->cell.kind == CELL_EXTREME) {
        const extreme_columns e = extremes_from(column_for(cells, p->stores), cell);
        TRY(e.indices ? put_integer(r, *e.indices) : put_value(r, c, e.values));
    } else if (estimate && !is_float(r->type) && fabs(*estimate) < 0x1p53) {
        TRY(put_integer(r, (int64_t)*estimate));
    } else {
        x->report.from_digits++;
        x->scratch->count = count_of(cells, cell);
        for (const store *s = p->stores; s < p->stores + p->store_count; s++)
            load_column(column_for(cells, s), cell, x->scratch, &x->room);
        TRY(state_extract(x->scratch, p, 1, r));
    }
    store_bits(to, width, load_bits(results_data(r), width));
    return SHEAF_OK;
}

/* Computes results from the limbs alone. It writes NaN for a cell whose rounding is uncertain or
 * that has a spill, and returns false if there is any such cell. */
static bool estimate_block(const extractor *x, const narrow_cells *cells, size_t first,
                           size_t count, const part *p, double *estimates)
{
    const sheaf_type type = x->results.type;
    const cell_counts counts = {cells->counts.shared,
                                cells->counts.own ? cells->counts.own + first : NULL};
    sum_columns sums[MOST_SOURCES];
    for (size_t i = 0; i < p->store_count; i++)
        sums[i] = sums_from(column_for(cells, &p->stores[i]), first);
    bool all_certain = kernels_for(x->isa, SHEAF_F64)
                           ->cells->estimate(p->combiner->cell.formula, sums, counts, count,
                                             is_float(type) && type != SHEAF_F64, estimates);
    for (size_t i = 0; i < p->store_count; i++) {
        const spills *spilled = &column_for(cells, &p->stores[i])->spills;
        for (size_t cell = first; (cell = next_spill(spilled, cell, first + count)) < first + count;
             cell++) {
            estimates[cell - first] = (double)NAN;
            all_certain = false;
        }
    }
    return all_certain;
}

/* The column that already holds a part's results in the type that is wanted, or null. */
static const char *results_in_place(const extractor *x, const narrow_cells *cells, const part *p)
{
    const combiner *c = p->combiner;
    if (c->cell.kind != CELL_EXTREME || x->results.type != c->output)
        return NULL;
    const extreme_columns e = column_for(cells, p->stores)->extremes;
    return e.indices ? (const char *)e.indices : c->tile_type == c->input ? e.values : NULL;
}

static sheaf_status extract_block(extractor *x, const narrow_cells *cells, size_t first,
                                  size_t count, const part *p, char *to, ptrdiff_t stride)
{
    const sheaf_type type = x->results.type;
    const cell_kind kind = p->combiner->cell.kind;
    const bool has_formula = kind == CELL_FORMULA || kind == CELL_SUM;
    _Alignas(BLOCK_ALIGNMENT) double own_estimates[ESTIMATE_BLOCK];
    const bool go_in_place =
        type == SHEAF_F64 && stride == sizeof(double) && is_aligned(type, (uintptr_t)to);
    double *estimates = go_in_place ? (double *)to : own_estimates;
    /* An empty cell's sum is estimated as exactly 0, which is wrong for a part without defaults. */
    const bool all_certain =
        has_formula && estimate_block(x, cells, first, count, p, estimates) && !p->without_defaults;
    for (size_t i = 0; all_certain && type == SHEAF_F32 && i < count; i++)
        memcpy(to + (ptrdiff_t)i * stride, &(float){(float)estimates[i]}, sizeof(float));
    if (all_certain && (go_in_place || type == SHEAF_F32))
        return SHEAF_OK;
    const char *ready = results_in_place(x, cells, p);
    const size_t width = width_of(type);
    const bool takes_estimates = has_formula && is_float(type);
    for (size_t i = 0; i < count; i++) {
        char *own = to + (ptrdiff_t)i * stride;
        if (takes_estimates &&
            (all_certain || (!isnan(estimates[i]) && count_of(cells, first + i) > 0)))
            store_bits(own, width, bits_of_real(type, estimates[i]));
        else if (ready && count_of(cells, first + i) > 0)
            store_bits(own, width, load_bits(ready + (first + i) * width, width));
        else
            TRY(extract_cell(x, cells, first + i, p, has_formula ? &estimates[i] : NULL, own));
    }
    return SHEAF_OK;
}

sheaf_status extract_narrow(extractor *x, const narrow_cells *cells, size_t first, size_t count,
                            char *rows, ptrdiff_t step)
{
    const ptrdiff_t stride = step * (ptrdiff_t)x->row_bytes;
    for (size_t done = 0; done < count; done += ESTIMATE_BLOCK)
        for (size_t i = 0; i < x->part_count; i++)
            TRY(extract_block(
                x, cells, first + done, lesser(ESTIMATE_BLOCK, count - done), &x->parts[i],
                rows + (ptrdiff_t)done * stride + i * width_of(x->results.type), stride));
    return SHEAF_OK;
}
