#include "cells/row_output.h"

static const char *const column_names[COLUMNS] = {"keys",           "key offsets", "results",
                                                  "result offsets", "starts",      "ends"};

static bool holds_ends(size_t column)
{
    return column == COLUMN_KEY_ENDS || column == COLUMN_RESULT_ENDS;
}

static sheaf_status check_output(const sheaf_output *out, size_t column)
{
    if (column != COLUMN_KEYS && column != COLUMN_RESULTS && !is_offset_type(out->type))
        return FAIL(SHEAF_ERR_ARGUMENT, "the %s are i32 or i64, not %s", column_names[column],
                    label_of(out->type).text);
    if (width_of(out->type) == 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "the %s cannot be asked for as %s", column_names[column],
                    label_of(out->type).text);
    REQUIRE_DATA(out, column_names[column]);
    return SHEAF_OK;
}

void row_buffer_clear(row_buffer *own)
{
    for (size_t column = 0; column < COLUMNS; column++)
        own->columns[column].count = 0;
    own->rows = own->longest = 0;
    own->shortest = SIZE_MAX;
}

sheaf_status row_output_begin(row_output *s, sheaf_ctx *ctx, const sheaf_fn *fn,
                              const sheaf_rows *wanted, size_t count)
{
    *s = (row_output){{wanted->keys, wanted->key_offsets, wanted->results, wanted->result_offsets,
                       wanted->starts, wanted->ends},
                      ctx,
                      fn->parts,
                      fn->part_count};
    if (wanted->part) {
        TRY(fn_part(fn, *wanted->part, &s->parts));
        s->part_count = 1;
    }
    if (wanted->result_offsets && !wanted->results)
        return FAIL(SHEAF_ERR_ARGUMENT, "result offsets are wanted, and the results are null");
    for (size_t column = 0; column < COLUMNS; column++)
        if (s->outputs[column])
            TRY(check_output(s->outputs[column], column));

    s->each = allocate(count * sizeof *s->each);
    if (!s->each)
        return SHEAF_ERR_MEMORY;
    s->count = count;
    for (row_buffer *own = s->each; own < s->each + count; own++) {
        row_buffer_clear(own);
        for (size_t column = 0; column < COLUMNS; column++) {
            own->columns[column].type =
                s->outputs[column] && !holds_ends(column) ? s->outputs[column]->type : SHEAF_I64;
            own->columns[column].source = "a row";
        }
    }
    return SHEAF_OK;
}

/* Ends `count` rows, whose `length` results each have already been appended. */
static sheaf_status end_rows(const row_output *s, row_buffer *own, size_t count, size_t length)
{
    own->rows += count;
    own->shortest = lesser(own->shortest, length);
    own->longest = greater(own->longest, length);
    while (s->outputs[COLUMN_RESULT_ENDS] && count-- > 0)
        TRY(put_integer(&own->columns[COLUMN_RESULT_ENDS],
                        own->columns[COLUMN_RESULTS].count - count * length));
    return SHEAF_OK;
}

sheaf_status row_buffer_put_state(const row_output *s, row_buffer *own, const state *of)
{
    results *r = &own->columns[COLUMN_RESULTS];
    const size_t before = r->count;
    if (s->outputs[COLUMN_RESULTS])
        TRY(state_extract(of, s->parts, s->part_count, r));
    return end_rows(s, own, 1, r->count - before);
}

/* A narrow cell with values has one result for each part. An empty one may have fewer. */
sheaf_status row_buffer_put_narrow(const row_output *s, row_buffer *own, const narrow_cells *cells,
                                   size_t count)
{
    extractor *x = &own->extractor;
    results *r = &own->columns[COLUMN_RESULTS];
    if (!x->parts) {
        TRY(check_result_type(s->parts, s->part_count, r->type));
        TRY(extractor_begin(x, s->ctx->isa, cells->fn, s->parts, s->part_count, r->type));
    }
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        char *rows = NULL;
        while (end < count && count_of(cells, end) > 0)
            end++;
        if (end > begin) {
            TRY(results_append(r, (end - begin) * s->part_count, &rows));
            TRY(extract_narrow(x, cells, begin, end - begin, rows, 1));
            TRY(end_rows(s, own, end - begin, s->part_count));
        } else {
            state_reset(x->scratch);
            TRY(row_buffer_put_state(s, own, x->scratch));
            end++;
        }
    }
    return SHEAF_OK;
}

static size_t total_of(const row_output *s, size_t column)
{
    size_t total = holds_ends(column);
    for (size_t i = 0; i < s->count; i++)
        total += s->each[i].columns[column].count;
    return total;
}

static sheaf_status check_fit(const row_output *s)
{
    size_t shortest = SIZE_MAX;
    size_t longest = 0;
    sheaf_status status = SHEAF_OK;
    for (size_t i = 0; i < s->count; i++) {
        shortest = lesser(shortest, s->each[i].shortest);
        longest = greater(longest, s->each[i].longest);
    }
    if (shortest < longest && !s->outputs[COLUMN_RESULT_ENDS])
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "rows have from %zu to %zu results, so they need result offsets", shortest,
                    longest);
    for (size_t column = 0; column < COLUMNS; column++)
        if (s->outputs[column] && holds_ends(column) && s->outputs[column]->type == SHEAF_I32 &&
            total_of(s, column - 1) > INT32_MAX)
            return FAIL(SHEAF_ERR_OVERFLOW, "the %s reach %zu, which does not fit in i32",
                        column_names[column], total_of(s, column - 1));

    for (size_t column = 0; column < COLUMNS; column++) {
        sheaf_output *out = s->outputs[column];
        if (out && (out->count = total_of(s, column)) > out->capacity)
            status = FAIL(SHEAF_ERR_CAPACITY, "there is room for %zu %s, and %zu are needed",
                          out->capacity, column_names[column], out->count);
    }
    return status;
}

/* A column of offsets comes just after the column that it indexes. */
static void copy_to_output(const row_output *s, size_t column)
{
    const sheaf_output *out = s->outputs[column];
    size_t done = holds_ends(column);
    size_t counted = 0;
    if (holds_ends(column))
        set_integer(out->data, width_of(out->type), 0, 0);
    for (const row_buffer *own = s->each; own < s->each + s->count; own++) {
        const results *r = &own->columns[column];
        if (holds_ends(column)) {
            for (size_t i = 0; i < r->count; i++)
                set_integer(out->data, width_of(out->type), done + i,
                            (int64_t)counted + ((const any_i64 *)results_data(r))[i]);
            counted += own->columns[column - 1].count;
        } else if (r->count > 0) {
            memcpy((char *)out->data + done * width_of(out->type), results_data(r),
                   r->count * width_of(out->type));
        }
        done += r->count;
    }
}

sheaf_status row_output_end(row_output *s, sheaf_status status)
{
    if (status == SHEAF_OK)
        status = check_fit(s);
    for (size_t column = 0; column < COLUMNS && status == SHEAF_OK; column++)
        if (s->outputs[column])
            copy_to_output(s, column);
    for (size_t i = 0; i < s->count; i++) {
        row_buffer *own = &s->each[i];
        for (size_t column = 0; column < COLUMNS; column++)
            results_release(&own->columns[column]);
        ctx_count_cells(s->ctx, &own->extractor.report);
        extractor_release(&own->extractor);
    }
    release(s->each);
    return status;
}
