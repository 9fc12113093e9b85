/* Reads the values' files one after another, in step with their companions. A chunk is one box of
 * all of them, ready for an add. */
#ifndef SHEAF_CLI_CHUNKS_H
#define SHEAF_CLI_CHUNKS_H

#include "companion.h"

/* Its members point at one another, so it must not move. */
typedef struct chunks {
    value_files *files;
    bool has_region;
    box region;
    bool quiet;

    size_t next_file;
    source *file;
    size_t first_row, earlier_values; /* of the files before it */
    tiling boxes;
    companion companions[ROLES]; /* that of the values is unused */
    size_t missing[ROLES];
    blank_lines blank_lines;

    /* The chunk in hand. With --axis its box is in the joined array, and its views have that shape.
     */
    box box;
    block values;
    buffer kept;
    sheaf_view views[ROLES];
    int64_t index_strides[SHEAF_MAX_RANK];
    sheaf_add_options options;
} chunks;

/* Keeps the pipes that will be opened more than once, or dies of them. Call it before any is read.
 */
void prepare_pipes(const options *o);

/* Reads all the files or, with --axis, only a region of them if that is not null. Only the first
 * reading, which is not `quiet`, gives notes. */
void chunks_open(chunks *c, value_files *files, const box *region, bool quiet);
void chunks_close(chunks *c);

/* Sets the views and the add options; false at the end. */
bool chunks_next(chunks *c);

/* The flags of the chunk's elements that are neither missing nor masked out; null if all are. */
static inline const uint8_t *kept_flags(const chunks *c)
{
    return c->options.mask ? c->kept.bytes : NULL;
}

/* Masks out the elements whose second operand is NaN, for a call that will not be given that. */
void drop_nan_seconds(chunks *c);

/* Says how many elements of each file were missing. */
void note_missing(const value_files *files, const size_t missing[ROLES], size_t value_count);

#endif
