/* Fields: a result for each cell of an array, along any axes or over many adds. Every function
 * works, and each cell gives what an accumulator of its values would. docs/fields.md has more.
 *
 * Cells come in C order, and each gives the same number of results: its parts', one after another,
 * each at its greatest length. A result that a part does not give is *absent*, and so are the min
 * and max of an empty cell. That is NaN in a float output, -1 for an index, and otherwise 0. */
#ifndef SHEAF_GRID_H
#define SHEAF_GRID_H

#include "sheaf/acc.h"

/* Bit a of `axes` combines axis a away, and the axes that remain make up to 2^40 cells. By default
 * an element's index is its position among the combined axes, plus index_origin. */
SHEAF_API sheaf_status sheaf_combine_axes(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                          uint32_t axes, const sheaf_add_options *options,
                                          sheaf_output *out);

/* The same, into an array from sheaf_cuda_array or sheaf_cl_array that the input does not overlap.
 * After a failure, that may have been partly written. */
SHEAF_API sheaf_status sheaf_combine_axes_to(sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values,
                                             uint32_t axes, const sheaf_add_options *options,
                                             sheaf_view results);

/* A grid has an accumulator for each cell of a shape. Like one, it has one writer or any number of
 * readers.
 *
 * What is added on a device stays there until the grid is read on the host, merged, saved or fed
 * elsewhere. Until then the grid holds that device open, so the context may be freed first. If the
 * device dies, those values are lost: such calls give SHEAF_ERR_DEVICE until the grid is reset. */
typedef struct sheaf_grid sheaf_grid;

/* Empty cells, up to 2^40 of them. The shape is copied; rank 0 is one cell. */
SHEAF_API sheaf_status sheaf_grid_create(const sheaf_fn *fn, size_t rank, const size_t *shape,
                                         sheaf_grid **grid);
SHEAF_API void sheaf_grid_free(sheaf_grid *grid);
SHEAF_API void sheaf_grid_reset(sheaf_grid *grid);

/* Its function and its shape, which live as long as it does. */
SHEAF_API const sheaf_fn *sheaf_grid_fn(const sheaf_grid *grid);
SHEAF_API size_t sheaf_grid_rank(const sheaf_grid *grid);
SHEAF_API const size_t *sheaf_grid_shape(const sheaf_grid *grid);

/* The bytes that it holds, on a device too, not counting the states of a user's function that has
 * no coder. */
SHEAF_API size_t sheaf_grid_memory(const sheaf_grid *grid);

/* As sheaf_combine_axes; what remains must have the grid's shape. With no axes, each cell takes one
 * value, whose index is index_origin: so give the number of the time step there. */
SHEAF_API sheaf_status sheaf_grid_add(sheaf_ctx *ctx, sheaf_grid *grid, sheaf_view values,
                                      uint32_t axes, const sheaf_add_options *options);

/* `cells` is integers in the shape of the values: the number of each one's cell, in C
 * order of the grid. A number out of range is an error, unless its element is dropped. */
SHEAF_API sheaf_status sheaf_grid_scatter(sheaf_ctx *ctx, sheaf_grid *grid, sheaf_view cells,
                                          sheaf_view values, const sheaf_add_options *options);

/* `other` is a different grid. Their functions and shapes must be equal, or this gives
 * SHEAF_ERR_MISMATCH. */
SHEAF_API sheaf_status sheaf_grid_merge(sheaf_grid *grid, const sheaf_grid *other);

/* Merges the box of that shape which begins at `other_origin` into the one which begins at
 * `origin`. Only the grids' functions and ranks must be equal. A null origin is the first cell. */
SHEAF_API sheaf_status sheaf_grid_merge_box(sheaf_grid *grid, const size_t *origin,
                                            const sheaf_grid *other, const size_t *other_origin,
                                            const size_t *shape);

/* The results of all parts, or of one; and how many values each cell has taken. */
SHEAF_API sheaf_status sheaf_grid_extract(sheaf_ctx *ctx, const sheaf_grid *grid,
                                          sheaf_output *out);
SHEAF_API sheaf_status sheaf_grid_extract_part(sheaf_ctx *ctx, const sheaf_grid *grid, size_t part,
                                               sheaf_output *out);
SHEAF_API sheaf_status sheaf_grid_counts(const sheaf_grid *grid, sheaf_output *out);

/* The results of all parts, into device memory, as sheaf_combine_axes_to writes them. */
SHEAF_API sheaf_status sheaf_grid_extract_to(sheaf_ctx *ctx, const sheaf_grid *grid,
                                             sheaf_view results);

/* As sheaf_acc_encode and sheaf_acc_decode. The bytes of another kind give SHEAF_ERR_MISMATCH. */
SHEAF_API sheaf_status sheaf_grid_encode(const sheaf_grid *grid, void *bytes, size_t capacity,
                                         size_t *size);
SHEAF_API sheaf_status sheaf_grid_decode(const sheaf_fn *fn, const void *bytes, size_t size,
                                         sheaf_grid **grid);

#endif
