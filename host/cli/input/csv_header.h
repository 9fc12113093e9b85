/* Finds a table's separator, its header and the wanted column, from its first lines. */
#ifndef SHEAF_CLI_CSV_HEADER_H
#define SHEAF_CLI_CSV_HEADER_H

#include "source.h"

typedef struct csv_shape {
    unsigned char separator;
    size_t column;                 /* from 0 */
    size_t header_width;           /* a row's cells past these must be empty */
    size_t row_width;              /* every row has this many cells */
    size_t first_byte, first_line; /* of the data */
    bool has_hash_cells;           /* a full row that begins with # is known to be data */
} csv_shape;

/* Reads from the start of the stream. */
csv_shape find_csv_shape(source *s);

#endif
