/* Columns without weights that fit in a worker's memory. A *strip* of neighbouring columns is
 * copied as keys, with the greatest key in place of each missing value. Short columns are then
 * sorted together, one in each vector lane. Long ones go to a quickselect. */
#include "core/strided.h"
#include "selection/columns.h"

enum { STRIP_VALUES = 1 << 16, FEWEST_ACROSS = 16, ROW_PADDING = 16 };

typedef struct strip_worker {
    const column_job *job;
    sheaf_type type; /* widened */
    size_t width;
    column_reader reader;
    column_targets targets;
    key_matrix matrix;
    buffer keys, column;
    uint64_t counts[COLUMN_PIECE]; /* of each column's values */
} strip_worker;

/* Copies the next tile to that place of the matrix. */
static tile copy_tile(strip_worker *w, size_t at)
{
    _Alignas(BLOCK_ALIGNMENT) uint64_t room[COLUMN_PIECE];
    const tile t = tile_walk_next(&w->reader.walk, COLUMN_PIECE);
    const cpu_kernels *kernels = kernels_for(t.isa, w->type);
    char *to = w->keys.bytes + at * w->width;
    kernels->to_keys(widened_values(&t, w->job->layout.fn->input, room), t.count, to);
    if (t.gaps > 0)
        kernels->blend(to, t.count, t.keep, w->width == sizeof(int32_t) ? INT32_MAX : INT64_MAX, to,
                       lookahead_from(to));
    return t;
}

static void copy_rows(strip_worker *w, size_t first, size_t columns)
{
    const cell_layout *l = &w->job->layout;
    w->matrix = (key_matrix){w->keys.bytes, l->length, columns, columns + ROW_PADDING, 1};
    for (size_t column = 0; column < columns; column++)
        w->counts[column] = l->in.is_filtered ? 0 : l->length;
    for (size_t row = 0; row < l->length; row++) {
        column_reader_seek(
            &w->reader,
            (span){(first / l->inner * l->length + row) * l->inner + first % l->inner, columns});
        for (size_t done = 0; done < columns;) {
            const tile t = copy_tile(w, row * w->matrix.row_step + done);
            if (l->in.is_filtered)
                kernels_for(t.isa, SHEAF_F64)
                    ->cells->count_across(w->counts + done, t.gaps > 0 ? t.keep : NULL, t.count, 1);
            done += t.count;
        }
    }
}

static void copy_runs(strip_worker *w, size_t first, size_t columns)
{
    const size_t length = w->job->layout.length;
    w->matrix = (key_matrix){w->keys.bytes, length, columns, 1, length};
    for (size_t column = 0; column < columns; column++)
        w->counts[column] = length;
    column_reader_seek(&w->reader, (span){first * length, columns * length});
    for (size_t done = 0; done < columns * length;) {
        const tile t = copy_tile(w, done);
        for (size_t begin = 0, column = done / length; t.gaps > 0 && begin < t.count; column++) {
            const size_t end = lesser((column + 1) * length - done, t.count);
            w->counts[column] -=
                end - begin - kernels_for(t.isa, w->type)->count_kept(t.keep, begin, end);
            begin = end;
        }
        done += t.count;
    }
}

static int64_t wide_key_at(const strip_worker *w, const void *keys, size_t i)
{
    const int64_t key = integer_at(keys, w->width, i);
    if (w->type != SHEAF_F32)
        return key;
    const double real =
        real_value(SHEAF_F32, &(int32_t){(int32_t)(key < 0 ? key ^ INT32_MAX : key)});
    const int64_t bits = (int64_t)load_bits(&real, sizeof real);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static void find_targets(strip_worker *w, size_t column, bool is_sorted)
{
    const key_matrix *m = &w->matrix;
    column_targets *t = &w->targets;
    char *keys = (char *)m->keys + column * m->column_step * w->width;
    targets_set_count(t, w->counts[column]);
    if (!is_sorted && m->row_step > 1) {
        copy_strided(w->column.bytes, keys, (ptrdiff_t)(m->row_step * w->width), w->width, m->rows);
        keys = w->column.bytes;
    }
    if (!is_sorted)
        select_indices(key_kernels_for(w->job->isa, w->type), keys, w->width, m->rows, t->indices,
                       t->count, 0);
    for (size_t i = 0; i < t->count; i++)
        t->found[i] = wide_key_at(w, keys, t->indices[i] * (is_sorted ? m->row_step : 1));
}

static sheaf_status answer_strip(strip_worker *w, size_t first, size_t columns)
{
    const cell_layout *l = &w->job->layout;
    const bool sorts = l->length * w->width <= MOST_COLUMN_BYTES_IN_LANES;
    (l->inner > 1 ? copy_rows : copy_runs)(w, first, columns);
    if (sorts)
        key_kernels_for(w->job->isa, w->type)->distributions->sort_in_lanes(w->matrix);
    for (size_t column = 0; column < columns; column++) {
        if (w->counts[column] > 0)
            find_targets(w, column, sorts);
        TRY(targets_put(&w->targets, first + column, w->counts[column] == 0));
    }
    return SHEAF_OK;
}

bool should_copy_by_rows(const column_job *job)
{
    return job->layout.inner >= FEWEST_ACROSS &&
           job->layout.length <= job->room / FEWEST_ACROSS / 2;
}

static sheaf_status answer_all(strip_worker *w, span cells)
{
    const cell_layout *l = &w->job->layout;
    const bool goes_across = l->inner > 1;
    const size_t fitting =
        lesser(STRIP_VALUES / l->length, COLUMN_PIECE) / FEWEST_ACROSS * FEWEST_ACROSS;
    const size_t widest = lesser(greater(fitting, goes_across ? FEWEST_ACROSS : 1), cells.count);
    TRY(targets_begin(&w->targets, w->job));
    TRY(column_reader_begin(&w->reader, w->job, true));
    TRY(buffer_reserve(&w->keys, (widest + (goes_across ? ROW_PADDING : 0)) * l->length * w->width,
                       0));
    TRY(buffer_reserve(&w->column, goes_across ? l->length * w->width : 0, 0));
    for (size_t first = cells.begin, end = first + cells.count; first < end;) {
        const size_t columns =
            lesser(lesser(widest, end - first), goes_across ? l->inner - first % l->inner : widest);
        TRY(answer_strip(w, first, columns));
        first += columns;
    }
    return SHEAF_OK;
}

sheaf_status answer_strips(const column_job *job, span cells)
{
    const sheaf_type type = widened(job->layout.fn->input);
    strip_worker w = {job, type, width_of(type)};
    const sheaf_status status = answer_all(&w, cells);
    buffer_release(&w.targets.memory);
    buffer_release(&w.reader.tiles);
    buffer_release(&w.keys);
    buffer_release(&w.column);
    return status;
}
