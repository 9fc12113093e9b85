#include "value_files.h"

#include <math.h>

/* Times are left alone, since models stamp the same step with its middle or its end. */
void check_coordinates(const coordinates *a, const char *a_name, const coordinates *b,
                       const char *b_name, const char *axis, size_t length)
{
    const bool are_alike =
        strcmp(a->units, b->units) == 0 || !*a->units || !*b->units ||
        (strncmp(a->units, "degree", 6) == 0 && strncmp(b->units, "degree", 6) == 0);
    if (a->fingerprint && b->fingerprint && a->fingerprint != b->fingerprint)
        die(EXIT_BAD_INPUT,
            "%s and %s lie on different grids: %s has other labels, or another order", a_name,
            b_name, axis);
    if (!a->values || !b->values || !are_alike || strstr(a->units, " since "))
        return;
    for (size_t i = 0; i < length; i++) {
        const double step = length > 1 ? a->values[i > 0 ? i - 1 : 1] - a->values[i] : 0;
        if (fabs(a->values[i] - b->values[i]) > fabs(step) / 4 + fabs(a->values[i]) * 0x1p-22)
            die(EXIT_BAD_INPUT,
                "%s and %s lie on different grids: %s[%zu] is %g in one and %g in the other",
                a_name, b_name, axis, i, a->values[i], b->values[i]);
    }
}

static bool can_join(const layout *a, const layout *b)
{
    if (a->rank != b->rank || a->rank == 0)
        return false;
    for (size_t axis = 0; axis < a->rank; axis++) {
        const char *ours = axis_name(a, axis);
        const char *theirs = axis_name(b, axis);
        if ((axis > 0 && a->shape[axis] != b->shape[axis]) ||
            (*ours && *theirs && strcmp(ours, theirs) != 0))
            return false;
    }
    return true;
}

static size_t sum_of_lengths(size_t a, size_t b) { return a + b < a ? UNKNOWN_LENGTH : a + b; }

/* Coordinates that cannot be put end to end are left out. */
static void extend_coordinates(coordinates *all, size_t length, const source *s)
{
    const coordinates more = source_coordinates(s, 0);
    const size_t added = s->layout.shape[0];
    if (more.values && strcmp(all->units, more.units) == 0) {
        all->values = resized(all->values, (length + added) * sizeof(double));
        memcpy(all->values + length, more.values, added * sizeof(double));
        all->is_f32 &= more.is_f32;
    } else {
        if (s->options->axis && !s->options->out)
            note("%s has its first axis in other units, so that is numbered from 0", s->name);
        free(all->values);
        all->values = NULL;
    }
    free(more.values);
}

static void join(value_files *v, const source *s)
{
    const options *o = v->options;
    layout *l = &v->layout;
    if (o->axis && !can_join(l, &s->layout))
        die(EXIT_BAD_INPUT, "%s has the shape %s, so it does not join %s along the first axis",
            s->name, text_of_shape(&s->layout).text, text_of_shape(l).text);
    v->are_joined &= can_join(l, &s->layout);
    if (!v->are_joined)
        return;
    for (size_t axis = 1; axis < lesser(l->rank, SHEAF_MAX_RANK); axis++) {
        if (!v->coordinates[axis].values && !v->coordinates[axis].fingerprint)
            continue;
        const coordinates theirs = source_coordinates(s, axis);
        check_coordinates(&v->coordinates[axis], v->name, &theirs, s->name, axis_name(l, axis),
                          l->shape[axis]);
        free(theirs.values);
    }
    v->coordinates[0].fingerprint = 0;
    if (v->coordinates[0].values)
        extend_coordinates(&v->coordinates[0], l->shape[0], s);
    l->shape[0] = sum_of_lengths(l->shape[0], s->layout.shape[0]);
}

/* A name wins over a number. A negative number counts from the end, as in NumPy. */
static size_t axis_named(const value_files *files, const char *name)
{
    const layout *l = &files->layout;
    const bool is_negative = *name == '-';
    size_t number = 0;
    for (size_t axis = 0; axis < l->rank && *name != '\0'; axis++)
        if (strcmp(axis_name(l, axis), name) == 0)
            return axis;
    if (!parse_whole_number(name + is_negative, &number) ||
        (is_negative ? number - 1 : number) >= l->rank)
        die(EXIT_USAGE, "there is no axis '%s': %s has the shape %s, and its axes count from 0",
            name, files->name, text_of_shape(l).text);
    return is_negative ? l->rank - number : number;
}

static axis_set parse_axes(const value_files *files)
{
    char *names = formatted("%s", files->options->axis);
    axis_set axes = 0;
    if (files->layout.rank > SHEAF_MAX_RANK)
        die(EXIT_BAD_INPUT, "%s has %zu axes, and --axis takes up to %d", files->name,
            files->layout.rank, SHEAF_MAX_RANK);
    for (char *rest = names; rest;) {
        const char *name = strsep(&rest, ",");
        const size_t axis = axis_named(files, name + strspn(name, " "));
        if (has_axis(axes, axis))
            die(EXIT_USAGE, "--axis names axis %zu twice", axis);
        axes |= (axis_set)1 << axis;
    }
    free(names);
    return axes;
}

static void take_first(value_files *v, const source *s)
{
    const options *o = v->options;
    v->name = formatted("%s", s->name);
    v->type = s->type;
    v->layout = s->layout;
    v->are_joined = true;
    memcpy(v->units, s->units, sizeof v->units);
    v->combined = o->axis ? parse_axes(v) : 0;
    /* They label the results and check that files agree. Those of records are slow to read. */
    for (size_t axis = 0; axis < lesser(s->layout.rank, SHEAF_MAX_RANK); axis++)
        if (o->mask || o->with || o->by || (o->axis && (axis > 0 || !has_axis(v->combined, 0))))
            v->coordinates[axis] = source_coordinates(s, axis);
}

static void take_another(value_files *v, const source *s)
{
    if (*v->units && *s->units && strcmp(v->units, s->units) != 0)
        die(EXIT_BAD_INPUT, "%s is in '%s', and %s in '%s'", v->name, v->units, s->name, s->units);
    v->type = common_type(v->type, s->type);
    join(v, s);
}

void value_files_open(value_files *v, const options *o)
{
    static char *const standard_input[] = {"-"};
    const bool has_files = o->operand_count > 1;
    *v = (value_files){o, has_files ? o->operands + 1 : standard_input,
                       has_files ? o->operand_count - 1 : 1};
    v->kept_open = zeroed(v->count, sizeof(source *));
    for (size_t i = 0; i < v->count; i++) {
        source *s = source_open(v->arguments[i], o, ROLE_VALUES, false);
        (i == 0 ? take_first : take_another)(v, s);
        v->value_count = sum_of_lengths(v->value_count, s->count);
        if (i == 0 || s->stream.pipe || strcmp(s->path, "-") == 0)
            v->kept_open[i] = s;
        else
            source_close(s);
    }
    if (!v->are_joined)
        v->layout = (layout){1, {v->value_count}};
}

source *value_files_take(value_files *v, size_t file)
{
    source *s = v->kept_open[file] ? v->kept_open[file]
                                   : source_open(v->arguments[file], v->options, ROLE_VALUES, true);
    v->kept_open[file] = NULL;
    s->type = v->type;
    return s;
}

void value_files_close(value_files *v)
{
    for (size_t i = 0; i < v->count; i++)
        if (v->kept_open[i])
            source_close(v->kept_open[i]);
    for (size_t axis = 0; axis < SHEAF_MAX_RANK; axis++)
        free(v->coordinates[axis].values);
    free(v->kept_open);
    free(v->name);
}
