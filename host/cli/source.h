/* A file of numbers, in any of the formats, read a chunk at a time. */
#ifndef SHEAF_CLI_SOURCE_H
#define SHEAF_CLI_SOURCE_H

#include "npy.h"
#include "text.h"

typedef enum format { FORMAT_NPY, FORMAT_RAW, FORMAT_TEXT } format;

/* What the user has said of the files. A type of 0 leaves it to them. */
typedef struct declared {
    sheaf_type type;
    bool raw, quiet;
} declared;

typedef struct source {
    stream stream;
    format format;
    sheaf_type type; /* the one that suits it, unless one was declared */
    conversion how;
    npy_header layout; /* of other formats, just the dtype and, where it is known, the count */
    text_reader *text;
    uint64_t delivered;
    const unsigned char *mapped; /* the whole file, once it has been read out of order */
} source;

source *source_open(const char *path, declared said);
void source_close(source *s);

/* Up to `count` elements in the file's own order; fewer only at its end. */
size_t source_read(source *s, sheaf_type type, void *elements, size_t count);

/* The same, in the order of an .npy file of this shape that is stored the other way round. */
size_t source_read_transposed(source *s, sheaf_type type, void *elements, size_t count);

#endif
