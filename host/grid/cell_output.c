#include "grid/cell_output.h"

/* An integer result can fail by overflowing, and a float result cannot. */
bool may_write_directly(const sheaf_output *out, size_t cells)
{
    enum { FEWEST_CELLS = 1 << 16 };
    return is_float(out->type) && cells >= FEWEST_CELLS;
}

sheaf_status count_cell_results(const part *parts, size_t part_count, size_t cells,
                                sheaf_output *out, size_t *count)
{
    TRY(check_result_type(parts, part_count, out->type));
    if (__builtin_mul_overflow(cells, row_length(parts, part_count), count) ||
        __builtin_mul_overflow(*count, width_of(out->type), &(size_t){0}))
        return FAIL(SHEAF_ERR_ARGUMENT, "the results of %zu cells take 2^64 bytes or more", cells);
    return *count > out->capacity ? output_expect(out, *count, "results") : SHEAF_OK;
}

sheaf_status cell_output_begin(cell_output *o, const sheaf_ctx *ctx, const sheaf_fn *fn,
                               const part *only, size_t cells, size_t workers, bool is_direct,
                               sheaf_output *out)
{
    const part *parts = only ? only : fn->parts;
    const size_t part_count = only ? 1 : fn->part_count;
    *o = (cell_output){out};
    TRY(results_begin(&(results){0}, out));
    TRY(count_cell_results(parts, part_count, cells, out, &o->count));
    TRY(buffer_reserve(&o->held, is_direct ? 0 : greater(o->count * width_of(out->type), 1), 0));
    o->rows = is_direct ? out->data : o->held.bytes;
    o->extractors = allocate(workers * sizeof *o->extractors);
    if (!o->extractors)
        return SHEAF_ERR_MEMORY;
    o->workers = workers;
    for (size_t i = 0; i < workers; i++)
        TRY(extractor_begin(&o->extractors[i], ctx->isa, fn, parts, part_count, out->type));
    return SHEAF_OK;
}

sheaf_status cell_output_end(cell_output *o, sheaf_ctx *ctx, sheaf_status status)
{
    if (status == SHEAF_OK) {
        o->out->count = o->count;
        if (o->count > 0 && o->held.bytes)
            memcpy(o->out->data, o->rows, o->count * width_of(o->out->type));
    }
    for (extractor *x = o->extractors; o->workers > 0; x++, o->workers--) {
        ctx_count_cells(ctx, &x->report);
        extractor_release(x);
    }
    release(o->extractors);
    buffer_release(&o->held);
    return status;
}
