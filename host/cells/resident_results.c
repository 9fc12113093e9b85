/* The results of cells that lie on a device. */
#include "cells/resident.h"
#include "core/last_error.h"

sheaf_status resident_extract(const resident_cells *r, extractor *x, char *rows)
{
    narrow_cells *cells = NULL;
    sheaf_status status = narrow_create_scratch(r->fn, r->cells->count, &cells);
    if (status == SHEAF_OK)
        status = resident_load(r, cells);
    if (status == SHEAF_OK)
        status = extract_narrow(x, cells, 0, cells->count, rows, 1);
    narrow_free(cells);
    return status;
}

static round_header header_for(const resident_cells *r, const part *p, sheaf_type type)
{
    const combiner *c = p->combiner;
    round_header h = {.cell_count = r->cells->count,
                      .stride = r->fn->part_count * width_of(type),
                      .least = is_float(type) ? 0 : (int64_t)least_integer(type),
                      .greatest = is_float(type) || type == SHEAF_U64
                                      ? INT64_MAX
                                      : (int64_t)greatest_integer(type),
                      .rounded_formula = c->cell.formula,
                      .wanted = r->cells->wanted,
                      .result = c->cell.kind == CELL_COUNT     ? RESULT_OF_COUNT
                                : c->cell.kind != CELL_EXTREME ? RESULT_OF_FORMULA
                                : c->wants_indices             ? RESULT_OF_INDEX
                                                               : RESULT_OF_EXTREME,
                      .reduction_count = (uint32_t)p->store_count,
                      .input_kind = r->fn->input,
                      .output_kind = type,
                      .width = (uint32_t)width_of(type),
                      .has_real_output = is_float(type)};
    for (size_t i = 0; i < p->store_count; i++)
        h.reductions[i] = reduction_in_cell(p->stores[i].combiner);
    return h;
}

/* An empty cell's index is -1, which overflows an unsigned output. That is an error only if some
 * cell is empty. */
static sheaf_status extract_empty_row(extractor *x, char *row, bool *has_row)
{
    const sheaf_status status = extract_state(x, x->scratch, row);
    *has_row = status == SHEAF_OK;
    return status == SHEAF_ERR_OVERFLOW ? SHEAF_OK : status;
}

static sheaf_status round_on_device(const resident_cells *r, extractor *x, const stream *to,
                                    size_t at, bool *is_done)
{
    const size_t width = width_of(to->type);
    round_header headers[SHEAF_MAX_PARTS];
    char empty_row[SHEAF_MAX_PARTS * sizeof(uint64_t)] = "";
    bool has_empty_row = false;
    TRY(RECOVERING(extract_empty_row(x, empty_row, &has_empty_row)));
    for (size_t i = 0; i < r->fn->part_count; i++) {
        headers[i] = header_for(r, &r->fn->parts[i], to->type);
        headers[i].first_at = (size_t)to->origin + at + i * width;
        headers[i].of_empty_cell = load_bits(empty_row + i * width, width);
        headers[i].takes_empty_cells = has_empty_row;
    }
    return device_round_cells(r->device, r->cells, headers, r->fn->part_count, to, is_done);
}

static sheaf_status round_on_host(const resident_cells *r, extractor *x, const stream *to,
                                  size_t at)
{
    const size_t size = r->cells->count * x->row_bytes;
    char *rows = allocate(size);
    sheaf_status status = rows ? resident_extract(r, x, rows) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        status = device_write(r->device, to, at, rows, size);
    release(rows);
    return status;
}

sheaf_status resident_write(const resident_cells *r, isa set, const stream *to, size_t first_row)
{
    extractor x = {0};
    bool is_done = false;
    sheaf_status status =
        extractor_begin(&x, set, r->fn, r->fn->parts, r->fn->part_count, to->type);
    if (status == SHEAF_OK && to->type != SHEAF_F16)
        status = round_on_device(r, &x, to, first_row * x.row_bytes, &is_done);
    if (status == SHEAF_OK && !is_done)
        status = round_on_host(r, &x, to, first_row * x.row_bytes);
    extractor_release(&x);
    return status;
}
