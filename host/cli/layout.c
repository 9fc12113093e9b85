#include "layout.h"

/* HDF5 spends kilobytes on each chunk that a read touches. */
enum { MOST_CHUNKS_IN_A_BOX = 4096 };

shape_text text_of_shape(const layout *l)
{
    shape_text t = {"("};
    for (size_t axis = 0; axis < l->rank; axis++) {
        const size_t used = strlen(t.text);
        const char *name = axis_name(l, axis);
        (void)snprintf(t.text + used, sizeof t.text - 1 - used,
                       l->shape[axis] == UNKNOWN_LENGTH ? "%s%.40s%sn" : "%s%.40s%s%zu",
                       axis > 0 ? ", " : "", name, *name ? " " : "", l->shape[axis]);
    }
    t.text[strlen(t.text)] = ')';
    return t;
}

size_t count_of(size_t rank, const size_t *shape)
{
    size_t count = 1;
    for (size_t axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(count, shape[axis], &count))
            count = UNKNOWN_LENGTH;
    return count;
}

size_t squeezed_rank(const layout *l)
{
    size_t rank = 0;
    for (size_t axis = 0; axis < l->rank; axis++)
        rank += l->shape[axis] != 1;
    return rank;
}

box whole_box(const layout *l)
{
    box b = {l->rank};
    memcpy(b.shape, l->shape, l->rank * sizeof *b.shape);
    return b;
}

bool same_box(const box *a, const box *b)
{
    return a->rank == b->rank && memcmp(a->start, b->start, a->rank * sizeof *a->start) == 0 &&
           memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0;
}

static size_t nth_fastest(size_t rank, bool fortran_order, size_t n)
{
    return fortran_order ? n : rank - 1 - n;
}

strides dense_strides(size_t rank, const size_t *shape, bool fortran_order)
{
    strides s = {{0}};
    size_t stride = 1;
    for (size_t n = 0; n < rank; n++) {
        const size_t axis = nth_fastest(rank, fortran_order, n);
        s.of[axis] = stride;
        stride *= shape[axis];
    }
    return s;
}

size_t offset_of(const box *b, const strides *s)
{
    size_t offset = 0;
    for (size_t axis = 0; axis < b->rank; axis++)
        offset += b->start[axis] * s->of[axis];
    return offset;
}

bool same_places(const box *b, const strides *x, const strides *y)
{
    for (size_t axis = 0; axis < b->rank; axis++)
        if (b->shape[axis] > 1 && x->of[axis] != y->of[axis])
            return false;
    return true;
}

__attribute__((always_inline)) static inline void
copy_each(size_t size, size_t count, char *to, size_t to_stride, const char *from, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * to_stride * size, from + i * stride * size, size);
}

static void copy_row(size_t size, size_t count, char *to, size_t to_stride, const char *from,
                     size_t stride)
{
    if (to_stride == 1 && stride == 1)
        memcpy(to, from, count * size);
    else if (size == 1)
        copy_each(1, count, to, to_stride, from, stride);
    else if (size == 4)
        copy_each(4, count, to, to_stride, from, stride);
    else if (size == 8)
        copy_each(8, count, to, to_stride, from, stride);
    else
        copy_each(size, count, to, to_stride, from, stride);
}

void copy_box(const box *b, size_t size, void *to, const strides *to_strides, const void *from,
              const strides *from_strides)
{
    size_t along = 0;
    for (size_t axis = 1; axis < b->rank; axis++)
        if (b->shape[along] == 1 ||
            (b->shape[axis] > 1 && to_strides->of[axis] < to_strides->of[along]))
            along = axis;
    const size_t length = b->rank > 0 ? b->shape[along] : 1;
    box row = {b->rank};
    for (size_t left = count_of(b->rank, b->shape); left > 0; left -= length) {
        copy_row(size, length, (char *)to + offset_of(&row, to_strides) * size,
                 to_strides->of[along], (const char *)from + offset_of(&row, from_strides) * size,
                 from_strides->of[along]);
        for (size_t axis = b->rank; axis-- > 0; row.start[axis] = 0)
            if (axis != along && ++row.start[axis] < b->shape[axis])
                break;
    }
}

/* Starts from one storage chunk, and takes whole fast axes and a part of the next. A box has no
 * more long axes than a view can. */
static void choose_steps(tiling *t, const layout *l, size_t most)
{
    for (size_t axis = 0; axis < l->rank; axis++)
        t->step[axis] = lesser(greater(l->storage_chunk[axis], 1), t->region.shape[axis]);
    if (l->storage_chunk[0] > 0)
        most = lesser(most, MOST_CHUNKS_IN_A_BOX * lesser(count_of(l->rank, t->step), most));
    size_t long_axes = 0;
    for (size_t n = 0; n < l->rank && long_axes < SHEAF_MAX_RANK; n++) {
        const size_t axis = nth_fastest(l->rank, l->fortran_order, n);
        const size_t factor = greater(most / count_of(l->rank, t->step), 1);
        t->step[axis] = lesser(t->step[axis] * factor, t->region.shape[axis]);
        long_axes += t->step[axis] > 1;
        if (t->step[axis] < t->region.shape[axis])
            break;
    }
}

void tiling_begin(tiling *t, const layout *l, const box *region, size_t most, axis_set first)
{
    *t = (tiling){*region, .is_done = count_of(region->rank, region->shape) == 0};
    if (t->is_done)
        return;
    choose_steps(t, l, most);
    size_t placed = 0;
    for (size_t n = 0; n < 2 * l->rank; n++) {
        const size_t axis = nth_fastest(l->rank, l->fortran_order, n % l->rank);
        if (has_axis(first, axis) == (n < l->rank))
            t->order[placed++] = axis;
    }
}

bool tiling_next(tiling *t, box *b)
{
    if (t->is_done)
        return false;
    b->rank = t->region.rank;
    for (size_t axis = 0; axis < b->rank; axis++) {
        b->start[axis] = t->region.start[axis] + t->position[axis];
        b->shape[axis] = lesser(t->step[axis], t->region.shape[axis] - t->position[axis]);
    }
    t->is_done = true;
    for (size_t n = 0; n < b->rank && t->is_done; n++) {
        const size_t axis = t->order[n];
        t->position[axis] += b->shape[axis];
        t->is_done = t->position[axis] == t->region.shape[axis];
        if (t->is_done)
            t->position[axis] = 0;
    }
    return true;
}
