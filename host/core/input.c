#include "core/input.h"

#include <stdlib.h>

#include "core/sized.h"

_Static_assert((int)MOST_AXES == SHEAF_MAX_RANK, "devices gather views of any rank");

static sheaf_status take_view(input *in, size_t which, const sheaf_view *view, const char *role)
{
    stream *s = &in->streams[which];
    uint64_t count = 0;
    TRY(view_check(view, role, &count, &s->covered));
    if (view->offset > (uint64_t)(INT64_MAX - s->covered.end))
        return FAIL(SHEAF_ERR_ARGUMENT, "the offset of the %s, %zu, is too great", role,
                    view->offset);
    if (which == STREAM_VALUES) {
        in->count = count;
        in->rank = view->rank;
    } else if (view->rank != in->rank) {
        return FAIL(SHEAF_ERR_ARGUMENT, "the %s has rank %u, and the values have rank %zu", role,
                    view->rank, in->rank);
    }
    for (size_t axis = 0; axis < in->rank; axis++) {
        if (which != STREAM_VALUES && view->shape[axis] != in->shape[axis])
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "the %s has %zu elements along axis %zu, and the values have %zu", role,
                        view->shape[axis], axis, (size_t)in->shape[axis]);
        in->shape[axis] = view->shape[axis];
        s->strides[axis] = view->strides[axis];
    }
    s->type = view->type;
    s->data = view->data;
    s->buffer = view->buffer;
    s->origin = (int64_t)view->offset;
    s->covered = (extent){s->covered.begin + s->origin, s->covered.end + s->origin};
    return SHEAF_OK;
}

static sheaf_status take_indices(input *in, const sheaf_add_options *options)
{
    stream *s = &in->streams[STREAM_INDEX];
    int64_t least = options->index_origin;
    int64_t greatest = least;
    int64_t span = 0;
    uint64_t dense = 1;
    s->type = SHEAF_I64;
    s->origin = options->index_origin;
    for (size_t axis = in->rank; axis-- > 0; dense *= in->shape[axis]) {
        int64_t reach = 0;
        s->strides[axis] = options->index_strides ? options->index_strides[axis] : (int64_t)dense;
        int64_t *end = s->strides[axis] < 0 ? &least : &greatest;
        if (__builtin_mul_overflow(in->shape[axis] - 1, s->strides[axis], &reach) ||
            __builtin_add_overflow(*end, reach, end) ||
            __builtin_sub_overflow(greatest, least, &span))
            return FAIL(SHEAF_ERR_ARGUMENT, "the indices overflow 64 bits along axis %zu", axis);
    }
    return SHEAF_OK;
}

static void move_axis(input *in, size_t to, const input *from, size_t axis)
{
    in->shape[to] = from->shape[axis];
    for (size_t s = 0; s < ALL_STREAMS; s++)
        in->streams[s].strides[to] = from->streams[s].strides[axis];
}

/* A broadcast axis goes outermost, so that rows stay contiguous. */
static uint64_t outerness(const input *in, size_t axis)
{
    return (uint64_t)llabs(in->streams[STREAM_VALUES].strides[axis]) - 1;
}

static void sort_axes(input *in, grouping g)
{
    const input given = *in;
    in->rank = g.keeps_axis;
    if (g.keeps_axis)
        move_axis(in, 0, &given, g.axis);
    for (size_t axis = 0; axis < given.rank; axis++) {
        if (given.shape[axis] == 1 || (g.keeps_axis && axis == g.axis))
            continue;
        size_t place = in->rank++;
        for (; !g.keeps_order && place > g.keeps_axis &&
               outerness(in, place - 1) < outerness(&given, axis);
             place--)
            move_axis(in, place, in, place - 1);
        move_axis(in, place, &given, axis);
    }
}

static void turn_forwards(input *in, size_t axis)
{
    if (in->streams[STREAM_VALUES].strides[axis] >= 0)
        return;
    for (stream *s = in->streams; s < in->streams + ALL_STREAMS; s++) {
        s->origin += s->strides[axis] * (int64_t)(in->shape[axis] - 1);
        s->strides[axis] = -s->strides[axis];
    }
}

static bool continues(const input *in, size_t outer, size_t inner)
{
    for (const stream *s = in->streams; s < in->streams + ALL_STREAMS; s++) {
        int64_t row = 0;
        if (__builtin_mul_overflow(s->strides[inner], in->shape[inner], &row) ||
            row != s->strides[outer])
            return false;
    }
    return true;
}

static void simplify(input *in, grouping g)
{
    sort_axes(in, g);
    size_t joined = 0;
    for (size_t axis = 0; axis < in->rank; axis++) {
        if (in->shape[axis] > 1 && !g.keeps_order && (axis > 0 || !g.keeps_axis))
            turn_forwards(in, axis);
        const uint64_t outer =
            joined > 0 && continues(in, joined - 1, axis) ? in->shape[--joined] : 1;
        move_axis(in, joined, in, axis);
        in->shape[joined++] *= outer;
    }
    in->rank = greater(joined, 1);
    if (joined == 0) {
        in->shape[0] = 1;
        for (size_t s = 0; s < ALL_STREAMS; s++)
            in->streams[s].strides[0] =
                s == STREAM_INDEX ? 1 : (int64_t)width_of(in->streams[s].type);
    }
}

static sheaf_status take_second(input *in, const sheaf_fn *fn, const sheaf_add_options *options)
{
    if (!options->second) {
        if (fn->wants_second && in->count > 0)
            return FAIL(SHEAF_ERR_ARGUMENT, "%s needs a second operand: weights, or y",
                        fn->description);
        return SHEAF_OK;
    }
    TRY(require_number(options->second->type, "the second operand"));
    TRY(take_view(in, STREAM_SECOND, options->second, "second operand"));
    if (options->skip_nan && is_float(options->second->type))
        in->skip_nan = true;
    else if (!fn->wants_second)
        in->streams[STREAM_SECOND] = (stream){0};
    return SHEAF_OK;
}

static sheaf_status take_values(input *in, const sheaf_view *values)
{
    strings s;
    if (values->type != SHEAF_STRING)
        return take_view(in, STREAM_VALUES, values, "values");
    TRY(view_of_strings(values, &s));
    TRY(take_view(in, STREAM_VALUES, &s.bounds, "values"));
    in->streams[STREAM_VALUES].type = SHEAF_RECORD(sizeof(string_ref));
    in->text = s.bytes;
    in->offset_width = s.offset_width;
    return strings_check(&s);
}

sheaf_status input_prepare(input *in, const sheaf_fn *fn, const sheaf_view *values,
                           const sheaf_add_options *options, grouping g)
{
    sheaf_add_options own;
    TRY(sized_read(&own, sizeof own, options, "sheaf_add_options"));
    if (values->type != fn->input)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s was made for %s, and the values are %s",
                    fn->description, label_of(fn->input).text, label_of(values->type).text);
    if (own.skip_nan && is_record(values->type))
        return FAIL(SHEAF_ERR_ARGUMENT, "skip_nan cannot look into records: use a mask");
    *in = (input){.skip_nan = own.skip_nan && is_float(values->type),
                  .fanout = own.fanout,
                  .salt = (uint64_t)own.index_origin};
    TRY(take_values(in, values));
    TRY(take_second(in, fn, &own));
    if (own.mask && own.mask->type != SHEAF_U8 && own.mask->type != SHEAF_I32)
        return FAIL(SHEAF_ERR_ARGUMENT, "a mask is u8 or i32, not %s",
                    label_of(own.mask->type).text);
    if (own.mask)
        TRY(take_view(in, STREAM_MASK, own.mask, "mask"));
    if (g.keys)
        TRY(take_view(in, STREAM_KEY, g.keys, "array of keys"));
    if (g.timestamps)
        TRY(take_view(in, STREAM_TIME, g.timestamps, "array of timestamps"));
    if (g.keeps_axis && g.axis >= in->rank)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no axis %zu: the values have rank %zu", g.axis,
                    in->rank);
    if (in->count == 0)
        return SHEAF_OK;
    if (fn->wants_indices)
        TRY(take_indices(in, &own));
    simplify(in, g);
    return SHEAF_OK;
}

bool input_is_resident(const input *in)
{
    bool found = false;
    for (size_t which = 0; which < ALL_STREAMS; which++)
        found |= in->streams[which].buffer != NULL;
    return found;
}

bool stream_is_aligned(const input *in, size_t which)
{
    const stream *s = &in->streams[which];
    uint64_t offsets = (uintptr_t)s->data + (uint64_t)s->origin;
    for (size_t axis = 0; axis < in->rank; axis++)
        offsets |= (uint64_t)s->strides[axis];
    return is_aligned(s->type, offsets);
}

bool stream_has_plain_rows(const input *in, size_t which)
{
    const stream *s = &in->streams[which];
    const int64_t step = s->strides[in->rank - 1];
    if (s->type == 0)
        return true;
    if (which == STREAM_VALUES && in->text)
        return false;
    return which == STREAM_INDEX
               ? step == 1
               : step == (int64_t)width_of(s->type) && stream_is_aligned(in, which);
}

bool input_is_plain(const input *in)
{
    bool plain = in->rank == 1 && !input_is_filtered(in);
    for (size_t which = 0; which < ALL_STREAMS && plain; which++)
        plain = stream_has_plain_rows(in, which);
    return plain;
}
