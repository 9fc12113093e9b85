/* The shapes of arrays, and the boxes in which they are read. */
#ifndef SHEAF_CLI_LAYOUT_H
#define SHEAF_CLI_LAYOUT_H

#include "allocate.h"

enum { MAX_AXES = 64, LONGEST_NAME = 256 };

/* The length of text or of a pipe, until it has been read. */
#define UNKNOWN_LENGTH SIZE_MAX

/* Bit a stands for axis a. */
typedef uint64_t axis_set;

static inline bool has_axis(axis_set axes, size_t axis) { return axes >> axis & 1; }

typedef struct layout {
    size_t rank;
    size_t shape[MAX_AXES];
    bool fortran_order;             /* the first axis varies fastest in storage */
    size_t storage_chunk[MAX_AXES]; /* what the file decodes at once; 0 for no chunks */
    char names[SHEAF_MAX_RANK][LONGEST_NAME + 1]; /* empty for an axis that has none */
} layout;

typedef struct box {
    size_t rank;
    size_t start[MAX_AXES], shape[MAX_AXES];
} box;

/* The distance from one element to the next along each axis, in elements. */
typedef struct strides {
    size_t of[MAX_AXES];
} strides;

static inline const char *axis_name(const layout *l, size_t axis)
{
    return axis < SHEAF_MAX_RANK ? l->names[axis] : "";
}

/* Such as "(time 12, lat 90)" or "(12, 90)". */
typedef struct shape_text {
    char text[512];
} shape_text;

shape_text text_of_shape(const layout *l);

/* UNKNOWN_LENGTH if a length is unknown, or the product is too large. */
size_t count_of(size_t rank, const size_t *shape);

/* The number of axes whose length is not 1. */
size_t squeezed_rank(const layout *l);

box whole_box(const layout *l);
bool same_box(const box *a, const box *b);
strides dense_strides(size_t rank, const size_t *shape, bool fortran_order);
size_t offset_of(const box *b, const strides *s);

/* Whether the two strides put each element of the box at the same distance from its first. */
bool same_places(const box *b, const strides *x, const strides *y);

/* Copies a box of elements of `size` bytes. The pointers are to its first element. */
void copy_box(const box *b, size_t size, void *to, const strides *to_strides, const void *from,
              const strides *from_strides);

/* Cuts a region of an array into boxes. */
typedef struct tiling {
    box region;
    size_t step[MAX_AXES];
    size_t order[MAX_AXES]; /* of the axes, from the one that advances first */
    size_t position[MAX_AXES];
    bool is_done;
} tiling;

/* A box has whole storage chunks, and up to `most` elements unless one chunk has more. Boxes come
 * in the order of storage, except that the axes of `first` advance before the others. */
void tiling_begin(tiling *t, const layout *l, const box *region, size_t most, axis_set first);
bool tiling_next(tiling *t, box *b);

#endif
