/* Reads the values' files one after another, in step with the files that go with them. */
#ifndef SHEAF_CLI_CHUNKS_H
#define SHEAF_CLI_CHUNKS_H

#include "options.h"
#include "source.h"

enum { COLUMN_VALUES, COLUMN_MASK, COLUMN_SECOND, COLUMN_KEYS, COLUMNS };

typedef struct column {
    source *source; /* null if it was not given */
    sheaf_type type;
    void *elements;
    bool transposed;
    sheaf_view view;
} column;

/* Its members point at one another, so it must not move. */
typedef struct chunks {
    char *const *paths;
    size_t path_count, next_path;
    source **kept_open; /* for each path; files are opened again, and pipes cannot be */
    declared said;
    bool skip_nan, keep_keys;
    column columns[COLUMNS];
    size_t length;           /* of the chunk in hand */
    uint64_t earlier_values; /* in the files that are finished */
    int64_t index_strides[SHEAF_MAX_RANK];
    sheaf_add_options options;
} chunks;

/* Looks at every file first, to find the one type that suits them all. */
void chunks_open(chunks *c, const options *o, char *const *paths, size_t path_count);
void chunks_close(chunks *c);

/* Sets the columns' views and the add options; false at the end. */
bool chunks_next(chunks *c);

#endif
