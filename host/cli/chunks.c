#include "chunks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_VALUES = 1 << 21 };

static void survey(chunks *c)
{
    sheaf_type *type = &c->columns[COLUMN_VALUES].type;
    c->kept_open = zeroed(c->path_count, sizeof(source *));
    for (size_t i = 0; i < c->path_count; i++) {
        source *s = source_open(c->paths[i], c->said);
        *type = i == 0 ? s->type : common_type(*type, s->type);
        if (i == 0 || s->stream.pipe || strcmp(c->paths[i], "-") == 0)
            c->kept_open[i] = s;
        else
            source_close(s);
    }
}

void chunks_open(chunks *c, const options *o, char *const *paths, size_t path_count)
{
    static char *const standard_input[] = {"-"};
    const char *const companions[COLUMNS] = {
        [COLUMN_MASK] = o->mask, [COLUMN_SECOND] = o->with, [COLUMN_KEYS] = o->by};
    *c = (chunks){path_count ? paths : standard_input, path_count ? path_count : 1,
                  .said = {o->type, o->raw, o->quiet}, o->skip_nan, o->keep_keys};
    size_t from_standard_input = 0;
    for (size_t i = 0; i < c->path_count + COLUMNS; i++) {
        const char *path = i < COLUMNS ? companions[i] : c->paths[i - COLUMNS];
        from_standard_input += path && strcmp(path, "-") == 0;
    }
    if (from_standard_input > 1)
        die(EXIT_USAGE, "standard input can be read only once");

    survey(c);
    for (size_t i = 0; i < COLUMNS; i++) {
        column *col = &c->columns[i];
        if (companions[i]) {
            col->source = source_open(companions[i], (declared){.quiet = o->quiet});
            col->source->how = i == COLUMN_MASK                             ? TO_FLAG
                               : i == COLUMN_SECOND && o->type == SHEAF_F64 ? MAY_ROUND
                                                                            : EXACTLY;
            col->type = i == COLUMN_MASK ? SHEAF_U8 : col->source->type;
        }
        col->elements = col->type ? zeroed(CHUNK_VALUES, sheaf_type_size(col->type)) : NULL;
    }
}

void chunks_close(chunks *c)
{
    for (column *col = c->columns; col < c->columns + COLUMNS; col++) {
        if (col->source)
            source_close(col->source);
        free(col->elements);
    }
    free(c->kept_open);
}

/* A flat file goes with values of any shape, element by element in C order. */
static void match_layout(const chunks *c, const source *values, column *col)
{
    const npy_header *ours = &values->layout;
    const npy_header *theirs = &col->source->layout;
    const bool same_shape = c->path_count == 1 && ours->rank == theirs->rank &&
                            memcmp(ours->shape, theirs->shape, sizeof ours->shape) == 0;
    if (c->path_count == 1 && ours->rank > 1 && theirs->rank > 1 && !same_shape)
        die(EXIT_BAD_INPUT, "%s and %s differ in shape", values->stream.name,
            col->source->stream.name);
    if (ours->fortran_order && !same_shape)
        die(EXIT_BAD_INPUT,
            "%s is in Fortran order, so it must be the only file, and %s an .npy of its shape",
            values->stream.name, col->source->stream.name);
    col->transposed = ours->fortran_order != theirs->fortran_order;
}

static bool open_next_file(chunks *c)
{
    source **values = &c->columns[COLUMN_VALUES].source;
    if (*values) {
        c->earlier_values += (*values)->delivered;
        source_close(*values);
        *values = NULL;
    }
    if (c->next_path == c->path_count)
        return false;
    const size_t i = c->next_path++;
    *values = c->kept_open[i] ? c->kept_open[i] : source_open(c->paths[i], c->said);
    for (column *col = c->columns + 1; col < c->columns + COLUMNS; col++)
        if (col->source)
            match_layout(c, *values, col);
    return true;
}

typedef struct box {
    size_t rank;
    size_t shape[SHEAF_MAX_RANK];
    size_t count;
} box;

/* Indices count in C order, as NumPy's do. So a chunk of a Fortran array is a box, whose index
 * strides say where each element would be: some whole fast axes, and a part of the next. */
static box next_fortran_box(chunks *c, const source *s)
{
    const npy_header *h = &s->layout;
    uint64_t position = s->delivered;
    uint64_t stride = h->count;
    box b = {.count = 1};
    size_t first = SHEAF_MAX_RANK;
    bool whole = true;
    for (size_t axis = 0; axis < h->rank; position /= h->shape[axis++]) {
        const uint64_t left = h->shape[axis] - position % h->shape[axis];
        stride /= h->shape[axis];
        c->options.index_origin += (int64_t)(position % h->shape[axis] * stride);
        if (whole && first > 0) {
            b.shape[--first] = left < CHUNK_VALUES / b.count ? left : CHUNK_VALUES / b.count;
            c->index_strides[first] = (int64_t)stride;
            b.count *= b.shape[first];
            whole = b.shape[first] == h->shape[axis];
        }
    }
    b.rank = SHEAF_MAX_RANK - first;
    memmove(b.shape, b.shape + first, b.rank * sizeof *b.shape);
    c->options.index_strides = c->index_strides + first;
    return b;
}

static box read_values(chunks *c)
{
    column *values = &c->columns[COLUMN_VALUES];
    box b = {1, {0}, CHUNK_VALUES};
    c->options = (sheaf_add_options){.size = sizeof c->options,
                                     .skip_nan = c->skip_nan,
                                     .keep_keys = c->keep_keys,
                                     .index_origin = (int64_t)c->earlier_values};
    if (values->source->layout.fortran_order)
        b = next_fortran_box(c, values->source);
    else
        c->options.index_origin += (int64_t)values->source->delivered;
    b.count = source_read(values->source, values->type, values->elements, b.count);
    if (b.rank == 1)
        b.shape[0] = b.count;
    return b;
}

static size_t read_companion(column *col, size_t count)
{
    return (col->transposed ? source_read_transposed : source_read)(col->source, col->type,
                                                                    col->elements, count);
}

static void check_companions_end(chunks *c)
{
    for (column *col = c->columns + 1; col < c->columns + COLUMNS; col++)
        if (col->source && read_companion(col, 1) > 0)
            die(EXIT_BAD_INPUT, "%s has more elements than the %" PRIu64 " values",
                col->source->stream.name, c->earlier_values);
    progress_clear();
    if (c->earlier_values == 0)
        note("the input has no values");
}

bool chunks_next(chunks *c)
{
    column *values = &c->columns[COLUMN_VALUES];
    box b;
    while (!values->source || (b = read_values(c)).count == 0) {
        if (!open_next_file(c)) {
            check_companions_end(c);
            return false;
        }
    }
    for (column *col = c->columns; col < c->columns + COLUMNS; col++) {
        if (col != values && col->source && read_companion(col, b.count) < b.count)
            die(EXIT_BAD_INPUT, "%s has %" PRIu64 " elements, fewer than the values",
                col->source->stream.name, col->source->delivered);
        col->view = sheaf_strided(col->type, col->elements, b.rank, b.shape, NULL);
    }
    c->length = b.count;
    c->options.mask = c->columns[COLUMN_MASK].source ? &c->columns[COLUMN_MASK].view : NULL;
    c->options.second = c->columns[COLUMN_SECOND].source ? &c->columns[COLUMN_SECOND].view : NULL;
    progress(values->source->stream.name, values->source->delivered, values->source->layout.count);
    return true;
}
