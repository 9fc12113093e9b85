#include "core/input.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/sized.h"
#include "core/tiles.h"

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
    s->api = view->buffer ? (device_api)view->spare[API_OF_VIEW] : API_OPENCL;
    s->role = role;
    s->origin = (int64_t)view->offset;
    s->covered = (extent){s->covered.begin + s->origin, s->covered.end + s->origin};
    return SHEAF_OK;
}

sheaf_status stream_of_view(const sheaf_view *view, const char *role, stream *s)
{
    input alone = {0};
    TRY(take_view(&alone, STREAM_VALUES, view, role));
    *s = alone.streams[STREAM_VALUES];
    return SHEAF_OK;
}

/* Strides that count the elements in C order, leaving out the `skipped` axes. */
static void number_densely(const input *in, uint32_t skipped, int64_t *strides)
{
    uint64_t dense = 1;
    for (size_t axis = in->rank; axis-- > 0;) {
        strides[axis] = skipped >> axis & 1 ? 0 : (int64_t)dense;
        dense *= skipped >> axis & 1 ? 1 : in->shape[axis];
    }
}

static sheaf_status take_indices(input *in, const sheaf_add_options *options, uint32_t unnumbered)
{
    stream *s = &in->streams[STREAM_INDEX];
    int64_t least = options->index_origin;
    int64_t greatest = least;
    int64_t span = 0;
    s->type = SHEAF_I64;
    s->origin = options->index_origin;
    if (options->index_strides)
        memcpy(s->strides, options->index_strides, in->rank * sizeof *s->strides);
    else
        number_densely(in, unnumbered, s->strides);
    for (size_t axis = in->rank; axis-- > 0;) {
        int64_t reach = 0;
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
static uint64_t axis_order_key(const input *in, size_t axis)
{
    return (uint64_t)llabs(in->streams[STREAM_VALUES].strides[axis]) - 1;
}

bool input_axis_is_inner(const input *in, size_t axis, size_t other)
{
    return axis_order_key(in, axis) < axis_order_key(in, other);
}

size_t input_list_axes(const input *in, uint32_t chosen, bool by_stride, size_t *axes)
{
    size_t count = 0;
    for (size_t axis = 0; axis < in->rank; axis++) {
        if (in->shape[axis] == 1 || !(chosen >> axis & 1))
            continue;
        size_t place = count++;
        for (; by_stride && place > 0 && input_axis_is_inner(in, axes[place - 1], axis); place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    return count;
}

static void reverse_if_descending(input *in, size_t axis)
{
    if (in->streams[STREAM_VALUES].strides[axis] >= 0)
        return;
    for (stream *s = in->streams; s < in->streams + ALL_STREAMS; s++) {
        s->origin += s->strides[axis] * (int64_t)(in->shape[axis] - 1);
        s->strides[axis] = -s->strides[axis];
    }
}

static bool are_contiguous(const input *in, size_t outer, size_t inner)
{
    for (const stream *s = in->streams; s < in->streams + ALL_STREAMS; s++) {
        int64_t row = 0;
        if (__builtin_mul_overflow(s->strides[inner], in->shape[inner], &row) ||
            row != s->strides[outer])
            return false;
    }
    return true;
}

void input_arrange(input *in, const size_t *axes, size_t count, uint32_t turnable)
{
    const input given = *in;
    size_t joined = 0;
    for (size_t axis = 0; axis < count; axis++) {
        move_axis(in, axis, &given, axes[axis]);
        if (turnable >> axes[axis] & 1)
            reverse_if_descending(in, axis);
        const uint64_t outer =
            joined > 0 && are_contiguous(in, joined - 1, axis) ? in->shape[--joined] : 1;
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

void input_slice(input *in, size_t axis, uint64_t begin, uint64_t count)
{
    for (stream *s = in->streams; s < in->streams + ALL_STREAMS; s++)
        s->origin += s->strides[axis] * (int64_t)begin;
    in->count = in->count / in->shape[axis] * count;
    in->shape[axis] = count;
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
        in->streams[STREAM_SECOND].missing.drops_nan = true;
    else if (!fn->wants_second)
        in->streams[STREAM_SECOND] = (stream){0};
    return SHEAF_OK;
}

static sheaf_status take_elements(input *in, size_t which, const sheaf_view *view, const char *role,
                                  strings *found)
{
    sheaf_view bounds;
    if (view->type != SHEAF_STRING)
        return take_view(in, which, view, role);
    TRY(view_of_strings(view, found, &bounds));
    TRY(take_view(in, which, &bounds, role));
    in->streams[which].type = SHEAF_RECORD(sizeof(string_ref));
    return SHEAF_OK;
}

static sheaf_status take_fill(stream *values, sheaf_type type, const void *fill)
{
    if (!is_number(type))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "a fill value is a number, and the values are %s: use a mask",
                    label_of(type).text);
    const uint64_t bits = load_bits(fill, width_of(type));
    if (is_float(type) && magnitude_bits(type, bits) > infinity_bits(type)) {
        values->missing.drops_nan = true;
    } else {
        values->missing.has_fill = true;
        values->missing.fill = bits;
    }
    return SHEAF_OK;
}

static sheaf_status take_valid_bits(input *in, const uint8_t *bits, uint64_t first)
{
    stream *s = &in->streams[STREAM_VALID];
    if (first > INT64_MAX - in->count)
        return FAIL(SHEAF_ERR_ARGUMENT, "first_valid_bit, %" PRIu64 ", is too great", first);
    *s = (stream){SHEAF_U8, (const char *)bits, .origin = (int64_t)first};
    s->covered = (extent){s->origin / 8, (int64_t)divide_up(first + in->count, 8)};
    number_densely(in, 0, s->strides);
    return SHEAF_OK;
}

static sheaf_status take_filters(input *in, sheaf_type type, const sheaf_add_options *options)
{
    const sheaf_view *mask = options->mask;
    stream *values = &in->streams[STREAM_VALUES];
    if (options->skip_nan && is_record(type))
        return FAIL(SHEAF_ERR_ARGUMENT, "skip_nan cannot look into records: use a mask");
    if (mask && mask->type != SHEAF_U8 && mask->type != SHEAF_I32)
        return FAIL(SHEAF_ERR_ARGUMENT, "a mask is u8 or i32, not %s", label_of(mask->type).text);
    values->missing.drops_nan = options->skip_nan && is_float(type);
    if (options->fill)
        TRY(take_fill(values, type, options->fill));
    if (mask)
        TRY(take_view(in, STREAM_MASK, mask, "mask"));
    if (options->valid_bits)
        TRY(take_valid_bits(in, options->valid_bits, options->first_valid_bit));
    in->inverts_mask = options->invert_mask != 0;
    in->is_filtered = mask || options->valid_bits || tests_values(values) ||
                      tests_values(&in->streams[STREAM_SECOND]);
    return SHEAF_OK;
}

/* Reads the values through the filters, from position `first` on. The input has no keys, times or
 * indices yet. It is not inlined, so that other adds do not pay for its stack. */
__attribute__((noinline)) static sheaf_status check_kept_strings(const input *in, uint64_t first)
{
    enum { BLOCK = 128 };
    _Alignas(BLOCK_ALIGNMENT) string_ref room[ALL_STREAMS][BLOCK];
    tile_reader reader = tile_reader_at(in, first, best_isa());
    for (size_t which = 0; which < ALL_STREAMS; which++)
        reader.room[which] = (char *)room[which];
    while (reader.position < in->count) {
        const tile kept = read_tile(&reader, lesser(BLOCK, in->count - reader.position));
        for (size_t i = 0; i < kept.count; i++)
            TRY(string_check(&in->value_strings, ((const string_ref *)kept.values)[i]));
    }
    return SHEAF_OK;
}

/* A string that a filter drops may be invalid. Few are, so the filters are applied only from the
 * first invalid string on. The host cannot read a filter in device memory, and no device takes
 * strings, so such an add fails either way. */
static sheaf_status check_value_strings(const input *in)
{
    const strings *s = &in->value_strings;
    const void *offsets = in->streams[STREAM_VALUES].data;
    for (uint64_t i = 0; i < in->count; i++) {
        const string_ref one = string_at(s, offsets, i);
        if (!string_is_valid(s, one))
            return input_is_resident(in) ? refuse_string(s, one) : check_kept_strings(in, i);
    }
    return SHEAF_OK;
}

sheaf_status input_check(input *in, const sheaf_fn *fn, const sheaf_view *values,
                         const sheaf_add_options *options, input_extras g)
{
    sheaf_add_options own;
    TRY(sized_read(&own, sizeof own, options, "sheaf_add_options"));
    if (values->type != fn->input)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s was made for %s, and the values are %s",
                    fn->description, label_of(fn->input).text, label_of(values->type).text);
    *in = (input){
        .keeps_keys = own.keep_keys != 0, .fanout = own.fanout, .salt = (uint64_t)own.index_origin};
    TRY(take_elements(in, STREAM_VALUES, values, "values", &in->value_strings));
    TRY(take_second(in, fn, &own));
    TRY(take_filters(in, values->type, &own));
    if (values->type == SHEAF_STRING && !g.leaves_strings_unchecked)
        TRY(check_value_strings(in));
    if (g.keys)
        TRY(take_elements(in, STREAM_KEY, g.keys, g.role_of_keys ? g.role_of_keys : "array of keys",
                          &in->key_strings));
    if (g.timestamps)
        TRY(take_view(in, STREAM_TIME, g.timestamps, "array of timestamps"));
    return fn->wants_indices && in->count > 0 ? take_indices(in, &own, g.unnumbered_axes)
                                              : SHEAF_OK;
}

sheaf_status input_prepare(input *in, const sheaf_fn *fn, const sheaf_view *values,
                           const sheaf_add_options *options, input_extras g)
{
    size_t axes[SHEAF_MAX_RANK];
    TRY(input_check(in, fn, values, options, g));
    if (in->count > 0)
        input_arrange(in, axes, input_list_axes(in, UINT32_MAX, !g.keeps_order, axes),
                      g.keeps_order ? 0 : UINT32_MAX);
    return SHEAF_OK;
}

bool input_overlaps(const input *in, const sheaf_output *out)
{
    bool found = false;
    for (const stream *s = in->streams; s < in->streams + ALL_STREAMS; s++)
        found |= s->data && output_overlaps(out, s->data, s->covered);
    return found;
}

bool input_is_resident(const input *in)
{
    bool found = false;
    for (size_t which = 0; which < ALL_STREAMS; which++)
        found |= in->streams[which].buffer != NULL;
    return found;
}

sheaf_status refuse_resident(const stream *s)
{
    return FAIL(
        SHEAF_ERR_ARGUMENT, "the view of the %s is of %s", s->role,
        s->api == API_CUDA
            ? "CUDA memory, and needs a context with cuda, or one from sheaf_ctx_from_stream"
            : "an OpenCL buffer, and needs a context from sheaf_ctx_from_queue");
}

sheaf_status refuse_resident_input(const input *in)
{
    const stream *s = in->streams;
    while (!s->buffer)
        s++;
    return refuse_resident(s);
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
    if (which == STREAM_VALID || strings_in(in, which))
        return false;
    return which == STREAM_INDEX
               ? step == 1
               : step == (int64_t)width_of(s->type) && stream_is_aligned(in, which);
}

bool input_is_plain(const input *in)
{
    bool plain = in->rank == 1 && !in->is_filtered;
    for (size_t which = 0; which < ALL_STREAMS && plain; which++)
        plain = stream_has_plain_rows(in, which);
    return plain;
}
