/* A file of --mask, --with or --by, which gives an element for each value. */
#ifndef SHEAF_CLI_COMPANION_H
#define SHEAF_CLI_COMPANION_H

#include "value_files.h"

enum { BROADCAST = -1 };

typedef struct companion {
    source *source; /* null if it was not given */
    /* Either it has the values' elements in C order, whatever its shape; or each axis of the values
     * is one of its own, or is BROADCAST. */
    bool is_flat;
    int axis_for[MAX_AXES];
    box last_read;
    block read, spread;
    const block *elements; /* one of those two */
} companion;

/* Dies unless its shape goes with that of the values. */
void companion_open(companion *c, const char *argument, role role, const value_files *values,
                    bool quiet);
void companion_close(companion *c);

/* Before each file of values. `is_in_order` says that its boxes will follow C order with no gap. */
void companion_begin_file(companion *c, const source *values, bool is_in_order);

/* Sets `elements` to those for a box of that file, in the box's own order. The file begins at
 * `first_row` of the joined array. */
void companion_read(companion *c, const source *values, const box *b, size_t first_row);

/* Dies if it has more elements than the values. */
void companion_check_end(companion *c, size_t value_count);

#endif
