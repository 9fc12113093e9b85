#include "chunks.h"

#include <math.h>
#include <sys/stat.h>

static const char *companion_argument(const options *o, role role)
{
    return role == ROLE_MASK     ? o->mask
           : role == ROLE_SECOND ? o->with
           : role == ROLE_KEYS   ? o->by
                                 : NULL;
}

/* Counts through the companions, and then the values' files. */
static const char *file_argument(const options *o, size_t i)
{
    return i < ROLES              ? companion_argument(o, (role)i)
           : o->operand_count > 1 ? o->operands[1 + i - ROLES]
                                  : "-";
}

void prepare_pipes(const options *o)
{
    const size_t count = ROLES + greater(o->operand_count - 1, 1);
    size_t whole_inputs = 0;
    size_t columns = 0;
    for (size_t i = 0; i < count; i++) {
        const char *argument = file_argument(o, i);
        struct stat status;
        if (!argument)
            continue;
        char *path = formatted("%.*s", (int)path_length(argument), argument);
        const bool is_standard = strcmp(path, "-") == 0;
        if (argument[strlen(path)] == ':' || (i >= ROLES && o->var))
            columns += is_standard || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
        else
            whole_inputs += is_standard;
        free(path);
    }
    if (whole_inputs > 1)
        die(EXIT_USAGE, "standard input can be read only once");
    if (o->exact || o->out || columns + whole_inputs > 1)
        stream_keep_pipes();
}

void chunks_open(chunks *c, value_files *files, const box *region, bool quiet)
{
    *c = (chunks){files, region != NULL, region ? *region : (box){0}, quiet};
    for (role role = ROLE_MASK; role < ROLES; role++)
        if (companion_argument(files->options, role))
            companion_open(&c->companions[role], companion_argument(files->options, role), role,
                           files, quiet);
}

void chunks_close(chunks *c)
{
    for (role role = ROLE_MASK; role < ROLES; role++)
        companion_close(&c->companions[role]);
    block_free(&c->values);
    free(c->kept.bytes);
}

static void close_file(chunks *c)
{
    const source *s = c->file;
    const size_t count = s->count == UNKNOWN_LENGTH ? s->delivered : s->count;
    c->earlier_values += count;
    c->first_row += s->layout.rank > 1 ? s->layout.shape[0] : count;
    c->blank_lines.all += s->blank_lines.all;
    c->blank_lines.inner += s->blank_lines.inner;
    c->blank_lines.fingerprint += s->blank_lines.fingerprint;
    source_close(c->file);
    c->file = NULL;
}

/* The part of the file in hand that lies in the region. */
static box wanted_box(const chunks *c)
{
    const box whole = whole_box(&c->file->layout);
    box b = c->region;
    if (!c->has_region)
        return whole;
    if (has_axis(c->files->combined, 0)) {
        b.shape[0] = whole.shape[0];
        return b;
    }
    const size_t first = greater(b.start[0], c->first_row);
    const size_t end = lesser(b.start[0] + b.shape[0], c->first_row + whole.shape[0]);
    b.start[0] = first - c->first_row;
    b.shape[0] = end > first ? end - first : 0;
    return b;
}

/* Where no file needs the shape, the values are read as one list. Along axes, the boxes of the
 * same cells come together, so that those cells are merged into the whole only once. */
static void open_file(chunks *c)
{
    source *s = c->file = value_files_take(c->files, c->next_file++);
    bool is_list = !c->files->options->axis && is_flat_in_c_order(s);
    s->earlier_values = c->earlier_values;
    for (role role = ROLE_MASK; role < ROLES; role++)
        is_list &= !c->companions[role].source || c->companions[role].is_flat;
    if (is_list)
        source_reshape(s, 0, 1, &s->count);
    const box whole = whole_box(&s->layout);
    const box wanted = wanted_box(c);
    for (role role = ROLE_MASK; role < ROLES; role++)
        if (c->companions[role].source)
            companion_begin_file(&c->companions[role], s,
                                 squeezed_rank(&s->layout) <= 1 && same_box(&wanted, &whole));
    tiling_begin(&c->boxes, &s->layout, &wanted, CHUNK_VALUES,
                 s->is_sequential ? 0 : c->files->combined);
}

/* Blank lines are skipped. That is ambiguous if, read as missing values, they would pair the two
 * files in another way. */
static void check_blank_lines(const blank_lines *a, const char *a_name, const source *other)
{
    const blank_lines *b = &other->blank_lines;
    if (a->fingerprint != b->fingerprint && a->inner <= b->all && b->inner <= a->all)
        die(EXIT_BAD_INPUT,
            "%s and %s have blank lines in different places; write NA for a missing number, or "
            "take the lines out",
            a_name, other->name);
}

static void finish(chunks *c)
{
    progress_clear();
    for (role role = ROLE_MASK; role < ROLES; role++)
        if (c->companions[role].source)
            companion_check_end(&c->companions[role], c->earlier_values);
    for (role role = ROLE_MASK; role < ROLES; role++) {
        const source *s = c->companions[role].source;
        for (enum role earlier = ROLE_MASK; s && earlier < role; earlier++)
            if (c->companions[earlier].source)
                check_blank_lines(&c->companions[earlier].source->blank_lines,
                                  c->companions[earlier].source->name, s);
        if (s)
            check_blank_lines(&c->blank_lines, c->files->name, s);
    }
    if (c->earlier_values == 0 && !c->quiet)
        note("the input has no values");
}

void note_missing(const value_files *files, const size_t missing[ROLES], size_t value_count)
{
    static const char *const nouns[ROLES] = {"values", "flags of --mask", "elements of --with",
                                             "keys"};
    for (role role = ROLE_VALUES; role < ROLES; role++)
        if (missing[role] > 0)
            note("%zu of the %zu %s %s missing%s", missing[role], value_count, nouns[role],
                 missing[role] == 1 ? "is" : "are",
                 role == ROLE_VALUES ? "" : ", so their values are dropped");
    if (files->options->fill && missing[ROLE_VALUES] == 0)
        note("no value equals --fill %s", files->options->fill);
}

static void keep_only(chunks *c, const uint8_t *flags)
{
    const size_t count = c->values.count;
    uint8_t *kept = reserve(&c->kept, count);
    if (!c->options.mask) {
        memcpy(kept, flags, count);
    } else {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            kept[i] &= flags[i];
    }
    c->options.mask = &c->views[ROLE_MASK];
}

static void drop_missing(chunks *c, role role, const block *b)
{
    const size_t missing = count_missing(b);
    c->missing[role] += missing;
    if (missing > 0)
        keep_only(c, flags_of(b));
}

void drop_nan_seconds(chunks *c)
{
    const companion *second = &c->companions[ROLE_SECOND];
    block tested = {second->elements->count, second->elements->elements};
    if (!is_float(second->source->type))
        return;
    mark_missing(&tested, dtype_of(second->source->type), IF_EQUAL, NAN);
    keep_only(c, flags_of(&tested));
    free(tested.flags.bytes);
}

/* Indices count in C order, as NumPy's do: through all the files or, with --axis, through the
 * combined axes of the joined array. */
static strides index_strides_of(const chunks *c)
{
    if (!c->files->options->axis)
        return dense_strides(c->file->layout.rank, c->file->layout.shape, false);
    box combined = whole_box(&c->files->layout);
    for (size_t axis = 0; axis < combined.rank; axis++)
        combined.shape[axis] = has_axis(c->files->combined, axis) ? combined.shape[axis] : 1;
    strides s = dense_strides(combined.rank, combined.shape, false);
    for (size_t axis = 0; axis < combined.rank; axis++)
        s.of[axis] *= has_axis(c->files->combined, axis);
    return s;
}

/* With --axis a view has the box's own axes. Otherwise it has the long ones, slowest first. */
static sheaf_view view_of(chunks *c, sheaf_type type, const void *elements)
{
    const bool along_axes = c->files->options->axis;
    const bool fortran_order = c->file->layout.fortran_order;
    const strides dense = dense_strides(c->box.rank, c->box.shape, fortran_order);
    const strides indices = index_strides_of(c);
    size_t shape[SHEAF_MAX_RANK] = {1};
    ptrdiff_t byte_strides[SHEAF_MAX_RANK] = {(ptrdiff_t)sheaf_type_size(type)};
    size_t rank = 0;
    for (size_t n = 0; n < c->box.rank; n++) {
        const size_t axis = fortran_order && !along_axes ? c->box.rank - 1 - n : n;
        if (along_axes || c->box.shape[axis] > 1) {
            shape[rank] = c->box.shape[axis];
            byte_strides[rank] = (ptrdiff_t)(dense.of[axis] * sheaf_type_size(type));
            c->index_strides[rank++] = (int64_t)indices.of[axis];
        }
    }
    c->options.index_origin =
        (int64_t)(offset_of(&c->box, &indices) + (along_axes ? 0 : c->earlier_values));
    c->options.index_strides =
        along_axes || !same_places(&c->box, &dense, &indices) ? c->index_strides : NULL;
    return sheaf_strided(type, elements, greater(rank, 1), shape, byte_strides);
}

static void read_companion(chunks *c, role role)
{
    companion *with = &c->companions[role];
    companion_read(with, c->file, &c->box, c->first_row);
    drop_missing(c, role, with->elements);
    if (role == ROLE_MASK)
        keep_only(c, with->elements->elements.bytes);
    if (role == ROLE_SECOND)
        c->options.second = &c->views[role];
}

static void make_views(chunks *c)
{
    c->views[ROLE_VALUES] = view_of(c, c->files->type, c->values.elements.bytes);
    c->views[ROLE_MASK] = view_of(c, SHEAF_U8, c->kept.bytes);
    for (role role = ROLE_SECOND; role < ROLES; role++) {
        const companion *with = &c->companions[role];
        if (with->source)
            c->views[role] = with->source->type == SHEAF_STRING
                                 ? view_of_strings(with->elements)
                                 : view_of(c, with->source->type, with->elements->elements.bytes);
    }
}

bool chunks_next(chunks *c)
{
    while (!c->file || !source_read_next(c->file, &c->boxes, &c->box, &c->values)) {
        if (c->file)
            close_file(c);
        if (c->next_file == c->files->count) {
            finish(c);
            return false;
        }
        open_file(c);
    }
    c->options =
        (sheaf_add_options){.size = sizeof c->options, .skip_nan = c->files->options->skip_nan};
    drop_missing(c, ROLE_VALUES, &c->values);
    for (role role = ROLE_MASK; role < ROLES; role++)
        if (c->companions[role].source)
            read_companion(c, role);
    if (c->files->options->axis)
        c->box.start[0] += c->first_row;
    make_views(c);
    progress(c->file->name, c->file->delivered,
             c->file->count == UNKNOWN_LENGTH ? 0 : c->file->count);
    return true;
}
