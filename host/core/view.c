#include "core/view.h"

#include <string.h>

/* A view's constructor cannot fail, so it records an error as one of these ranks for view_check to
 * report. */
enum { RANK_WITHOUT_SHAPE = 0x7FFFFFFF, RANK_TOO_GREAT = RANK_WITHOUT_SHAPE - 1 };

/* Copying these zeros is several times quicker than the `rep stos` with which compilers clear a
 * view. It is not const, so that they cannot see that it is zero. */
sheaf_view blank_view;

sheaf_view sheaf_array(sheaf_type type, const void *data, size_t count)
{
    sheaf_view view = blank_view;
    view.type = type;
    view.rank = 1;
    view.data = data;
    view.shape[0] = count;
    view.strides[0] = (ptrdiff_t)width_of(type);
    return view;
}

sheaf_view sheaf_strided(sheaf_type type, const void *first, size_t rank, const size_t *shape,
                         const ptrdiff_t *byte_strides)
{
    sheaf_view view = {.type = type, .rank = (uint32_t)rank, .data = first};
    if (rank > SHEAF_MAX_RANK) {
        view.rank = RANK_TOO_GREAT;
        view.shape[0] = rank;
    } else if (rank > 0 && !shape) {
        view.rank = RANK_WITHOUT_SHAPE;
    } else {
        size_t dense = width_of(type);
        for (size_t axis = rank; axis-- > 0; dense *= shape[axis]) {
            view.shape[axis] = shape[axis];
            view.strides[axis] = byte_strides ? byte_strides[axis] : (ptrdiff_t)dense;
        }
    }
    return view;
}

sheaf_view sheaf_strings(const void *bytes, size_t size, sheaf_view offsets)
{
    sheaf_view view =
        sheaf_array(SHEAF_STRING, offsets.data, offsets.shape[0] - (offsets.shape[0] > 0));
    view.strides[0] = is_offsets(&offsets) ? offsets.strides[0] : 0;
    memcpy(&view.spare[0], &bytes, sizeof bytes);
    view.spare[1] = size;
    return view;
}

sheaf_status view_of_strings(const sheaf_view *view, strings *found, sheaf_view *bounds)
{
    *found = (strings){.size = view->spare[1], .offset_width = (size_t)view->strides[0]};
    memcpy(&found->bytes, &view->spare[0], sizeof found->bytes);
    if (view->rank != 1 || (found->offset_width != 4 && found->offset_width != 8))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "strings come from sheaf_strings, with a plain array of i32 or i64 offsets");
    if (!found->bytes && found->size > 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "the bytes of the strings are null, with a size of %zu",
                    found->size);
    found->bytes = found->bytes ? found->bytes : "";
    *bounds = sheaf_strided(SHEAF_RECORD(2 * found->offset_width), view->data, 1, view->shape,
                            view->strides);
    return SHEAF_OK;
}

sheaf_status refuse_string(const strings *s, string_ref one)
{
    const uint64_t begin = (uintptr_t)one.bytes - (uintptr_t)s->bytes;
    if (begin > s->size || one.size > s->size - begin)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "a string's offsets, %" PRId64 " and %" PRId64
                    ", fall or overrun the %zu bytes",
                    (int64_t)begin, (int64_t)(begin + one.size), s->size);
    return FAIL(SHEAF_ERR_ARGUMENT, "a string has %zu bytes, and the limit is %d", one.size,
                SHEAF_MAX_RECORD_SIZE);
}

sheaf_status strings_check(const strings *s, const void *offsets, size_t count)
{
    for (size_t i = 0; s->bytes && i < count; i++)
        TRY(string_check(s, string_at(s, offsets, i)));
    return SHEAF_OK;
}

static bool measure(const sheaf_view *view, int64_t *count, extent *covered)
{
    for (size_t axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] == 0) {
            *count = 0;
            *covered = (extent){0, 0};
            return true;
        }
    }
    *count = 1;
    *covered = (extent){0, (int64_t)width_of(view->type)};
    for (size_t axis = 0; axis < view->rank; axis++) {
        int64_t reach = 0;
        int64_t *end = view->strides[axis] < 0 ? &covered->begin : &covered->end;
        if (__builtin_mul_overflow(*count, view->shape[axis], count) ||
            __builtin_mul_overflow(view->shape[axis] - 1, view->strides[axis], &reach) ||
            __builtin_add_overflow(*end, reach, end))
            return false;
    }
    int64_t span = 0;
    return !__builtin_sub_overflow(covered->end, covered->begin, &span);
}

sheaf_status view_check(const sheaf_view *view, const char *role, uint64_t *count, extent *covered)
{
    if (view->rank == RANK_WITHOUT_SHAPE)
        return FAIL(SHEAF_ERR_ARGUMENT, "the shape of the %s is null", role);
    if (view->rank > SHEAF_MAX_RANK)
        return FAIL(SHEAF_ERR_ARGUMENT, "the rank of the %s is %zu, and the limit is %d", role,
                    view->shape[0], SHEAF_MAX_RANK);

    int64_t elements = 0;
    if (!measure(view, &elements, covered))
        return FAIL(SHEAF_ERR_ARGUMENT, "the elements or bytes of the %s number 2^63 or more",
                    role);
    if (elements > 0 && !view->data && !view->buffer)
        return FAIL(SHEAF_ERR_ARGUMENT, "the data of the %s is null, with %lld elements", role,
                    (long long)elements);
    *count = (uint64_t)elements;
    return SHEAF_OK;
}

bool output_overlaps(const sheaf_output *out, const void *first, extent covered)
{
    const uintptr_t begin = (uintptr_t)first + (uintptr_t)covered.begin;
    const uintptr_t end = (uintptr_t)first + (uintptr_t)covered.end;
    const uintptr_t data = (uintptr_t)out->data;
    return begin < end && data < end &&
           elements_in(out->type, begin > data ? begin - data : 0) < out->capacity;
}
