#include "companion.h"

static bool has_names(const layout *l)
{
    for (size_t axis = 0; axis < l->rank; axis++)
        if (*axis_name(l, axis) == '\0')
            return false;
    return l->rank > 0;
}

static _Noreturn void refuse_shape(const source *s, const value_files *values, const char *cause)
{
    die(EXIT_BAD_INPUT, "%s and %s differ in shape: %s does not broadcast to %s%s", values->name,
        s->name, text_of_shape(&s->layout).text, text_of_shape(&values->layout).text, cause);
}

static _Noreturn void refuse_fewer(const source *s, size_t count)
{
    die(EXIT_BAD_INPUT, "%s has %zu elements, fewer than the values", s->name, count);
}

static _Noreturn void refuse_more(const source *s, size_t value_count)
{
    die(EXIT_BAD_INPUT, "%s has more elements than the %zu values", s->name, value_count);
}

static void broadcast_along_all(companion *c)
{
    for (size_t axis = 0; axis < MAX_AXES; axis++)
        c->axis_for[axis] = BROADCAST;
}

static void pair_by_name(companion *c, const value_files *values)
{
    const layout *ours = &values->layout;
    const layout *theirs = &c->source->layout;
    for (size_t their = 0; their < theirs->rank; their++) {
        size_t axis = 0;
        while (axis < ours->rank && (c->axis_for[axis] != BROADCAST ||
                                     strcmp(axis_name(ours, axis), axis_name(theirs, their)) != 0))
            axis++;
        if (theirs->shape[their] == 1)
            continue;
        if (axis == ours->rank || ours->shape[axis] != theirs->shape[their])
            refuse_shape(c->source, values, ", by the names of its dimensions");
        const coordinates positions = source_coordinates(c->source, their);
        check_coordinates(&values->coordinates[axis], values->name, &positions, c->source->name,
                          axis_name(ours, axis), ours->shape[axis]);
        free(positions.values);
        c->axis_for[axis] = (int)their;
    }
}

/* Pairs the axes from the last, as NumPy does; or, if `squeezes`, only those longer than 1. */
static bool pair_by_position(companion *c, const layout *ours, bool squeezes)
{
    const layout *theirs = &c->source->layout;
    size_t axis = ours->rank;
    broadcast_along_all(c);
    for (size_t their = theirs->rank; their-- > 0;) {
        if (theirs->shape[their] == 1) {
            axis -= !squeezes && axis > 0;
            continue;
        }
        while (squeezes && axis > 0 && ours->shape[axis - 1] == 1)
            axis--;
        if (axis == 0 || ours->shape[--axis] != theirs->shape[their])
            return false;
        c->axis_for[axis] = (int)their;
    }
    return true;
}

/* With as many elements as there are values, only two shapes of several axes can disagree. */
static void pair_each_element(companion *c, const value_files *values)
{
    const bool shapes_agree = values->are_joined && pair_by_position(c, &values->layout, true);
    if (!shapes_agree && values->count == 1 && squeezed_rank(&values->layout) > 1 &&
        squeezed_rank(&c->source->layout) > 1)
        refuse_shape(c->source, values, "");
    c->is_flat = !shapes_agree || is_flat_in_c_order(c->source);
}

static void pair(companion *c, const value_files *values)
{
    source *s = c->source;
    const bool is_text = s->reader->is_text;
    if (s->count == UNKNOWN_LENGTH && s->type != SHEAF_STRING && squeezed_rank(&values->layout) > 1)
        source_spool(s);
    if (has_names(&values->layout) && has_names(&s->layout) &&
        values->value_count != UNKNOWN_LENGTH) {
        pair_by_name(c, values);
    } else if (s->count == 1 && !is_text) {
        return;
    } else if (s->count == UNKNOWN_LENGTH || values->value_count == UNKNOWN_LENGTH ||
               (s->count | values->value_count) == 0) {
        c->is_flat = true;
    } else if (s->count == values->value_count) {
        pair_each_element(c, values);
    } else if (s->count == 1 || !values->are_joined ||
               !pair_by_position(c, &values->layout, false)) {
        if (squeezed_rank(&s->layout) > 1)
            refuse_shape(s, values, "");
        if (s->count > values->value_count)
            refuse_more(s, values->value_count);
        die(EXIT_BAD_INPUT,
            "%s has %zu elements, fewer than the values, and does not broadcast to %s", s->name,
            s->count, text_of_shape(&values->layout).text);
    }
}

void companion_open(companion *c, const char *argument, role role, const value_files *values,
                    bool quiet)
{
    *c = (companion){source_open(argument, values->options, role, quiet)};
    broadcast_along_all(c);
    pair(c, values);
    if (c->is_flat ? !is_flat_in_c_order(c->source) : c->source->is_sequential)
        source_spool(c->source);
}

void companion_close(companion *c)
{
    if (c->source)
        source_close(c->source);
    block_free(&c->read);
    block_free(&c->spread);
}

void companion_begin_file(companion *c, const source *values, bool is_in_order)
{
    source *s = c->source;
    c->elements = NULL;
    if (!c->is_flat)
        return;
    if (s->type == SHEAF_STRING && !is_in_order)
        die(EXIT_BAD_INPUT,
            "%s: keys that are text go with a list of values, and %s has the shape %s", s->name,
            values->name, text_of_shape(&values->layout).text);
    if (s->is_sequential && !is_in_order)
        source_spool(s);
    if (values->count != UNKNOWN_LENGTH && s->count < values->earlier_values + values->count)
        refuse_fewer(s, s->count);
    source_reshape(s, values->earlier_values, values->layout.rank, values->layout.shape);
}

/* Gives the companion's own box, and sets its strides along the axes of the values. */
static box box_for(const companion *c, const box *b, size_t first_row, strides *along_values)
{
    const layout *l = &c->source->layout;
    box own = {l->rank};
    if (c->is_flat) {
        *along_values = dense_strides(b->rank, b->shape, false);
        return *b;
    }
    for (size_t axis = 0; axis < l->rank; axis++)
        own.shape[axis] = 1;
    for (size_t axis = 0; axis < b->rank; axis++) {
        if (c->axis_for[axis] != BROADCAST) {
            own.start[c->axis_for[axis]] = b->start[axis] + (axis == 0 ? first_row : 0);
            own.shape[c->axis_for[axis]] = b->shape[axis];
        }
    }
    const strides dense = dense_strides(own.rank, own.shape, l->fortran_order);
    for (size_t axis = 0; axis < b->rank; axis++)
        along_values->of[axis] = c->axis_for[axis] == BROADCAST ? 0 : dense.of[c->axis_for[axis]];
    return own;
}

void companion_read(companion *c, const source *values, const box *b, size_t first_row)
{
    source *s = c->source;
    strides theirs = {{0}};
    const strides ours = dense_strides(b->rank, b->shape, values->layout.fortran_order);
    const box own = box_for(c, b, first_row, &theirs);
    const size_t count = count_of(b->rank, b->shape);
    if (c->is_flat && s->count < values->earlier_values + values->delivered)
        refuse_fewer(s, s->count);
    if (!c->elements || !same_box(&own, &c->last_read))
        source_read(s, &own, &c->read);
    if (c->read.count < count_of(own.rank, own.shape))
        refuse_fewer(s, lesser(s->count, s->delivered));
    c->last_read = own;
    c->elements = same_places(b, &ours, &theirs) ? &c->read : &c->spread;
    if (c->elements == &c->read)
        return;

    const size_t size = sheaf_type_size(s->type);
    c->spread.count = count;
    c->spread.has_flags = c->read.has_flags;
    copy_box(b, size, reserve(&c->spread.elements, count * size), &ours, c->read.elements.bytes,
             &theirs);
    if (c->read.has_flags)
        copy_box(b, 1, reserve(&c->spread.flags, count), &ours, c->read.flags.bytes, &theirs);
}

void companion_check_end(companion *c, size_t value_count)
{
    source *s = c->source;
    if (!c->is_flat)
        return;
    if (s->count == UNKNOWN_LENGTH)
        source_read(s, &(box){1, {0}, {1}}, &c->read);
    if (s->count == UNKNOWN_LENGTH ? c->read.count > 0 : s->count > value_count)
        refuse_more(s, value_count);
}
