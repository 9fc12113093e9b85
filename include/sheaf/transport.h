/* What sheaf/mpi.h is built on, for those who carry state between processes in some other way. */
#ifndef SHEAF_TRANSPORT_H
#define SHEAF_TRANSPORT_H

#include "sheaf/table.h"

enum { SHEAF_IMAGE_ALIGNMENT = 16 };

/* An *image* is a state as a fixed number of bytes, which merge with no allocation. The built-in
 * functions with one result have them, but for the hashed ones. It is not checked as saved state
 * is, and means something only to an equal function in the same version of Sheaf.
 *
 * This gives its size, a multiple of the alignment that it needs; or 0 if the function has none. */
SHEAF_API size_t sheaf_image_size(const sheaf_fn *fn);
SHEAF_API sheaf_status sheaf_image_of(const sheaf_acc *acc, void *image);
SHEAF_API sheaf_status sheaf_image_merge(const sheaf_fn *fn, void *image, const void *other);
/* Replaces the accumulator's state. */
SHEAF_API sheaf_status sheaf_image_restore(sheaf_acc *acc, const void *image);

/* Each exchanges the contents of two that could be merged. Given such a pair it cannot fail, so a
 * result can be built aside and then put in place. */
SHEAF_API sheaf_status sheaf_acc_swap(sheaf_acc *a, sheaf_acc *b);
SHEAF_API sheaf_status sheaf_table_swap(sheaf_table *a, sheaf_table *b);

/* Copies a table into `count` new ones, from 1 to 2^31 - 1. A key goes, with all its windows, to a
 * piece that depends only on it and the count. */
SHEAF_API sheaf_status sheaf_table_split(const sheaf_table *table, size_t count,
                                         sheaf_table **pieces);

#endif
