/* An array in a file of any format, read a box at a time. */
#ifndef SHEAF_CLI_SOURCE_H
#define SHEAF_CLI_SOURCE_H

#include "block.h"
#include "decimal.h"
#include "layout.h"
#include "options.h"
#include "stream.h"

/* Sketches and fast sums depend on where the input is cut, so this stays as it is. */
enum { CHUNK_VALUES = 1 << 21 };

typedef enum role { ROLE_VALUES, ROLE_MASK, ROLE_SECOND, ROLE_KEYS, ROLES } role;

/* The positions along one axis, such as latitudes. */
typedef struct coordinates {
    double *values; /* null if there are none */
    bool is_f32;
    uint64_t fingerprint; /* of coordinates that are strings, or else 0 */
    char units[LONGEST_NAME + 1];
} coordinates;

/* Where a file of text has blank lines among its numbers. */
typedef struct blank_lines {
    uint64_t all;
    uint64_t inner;       /* those that a number follows */
    uint64_t fingerprint; /* of the places of the inner ones */
} blank_lines;

typedef struct source source;

/* What a format provides. Its opener sets the source's reader, layout, dtype and type. */
typedef struct reader {
    /* Fills the block with the box's elements, dense and in the layout's order, and sets its count.
     * It has room for them. Only an array of unknown length gives fewer, at its end. */
    void (*read)(source *s, const box *b, block *to);
    void (*close)(source *s);
    /* Null if the format has none. */
    coordinates (*coordinates)(const source *s, size_t axis);
    /* The elements lie one after another, so a layout in C order can be replaced by any other. */
    bool is_flat;
    /* It parses its elements straight into the source's type. */
    bool is_text;
} reader;

struct source {
    const options *options;
    role role;
    bool quiet;            /* it has been opened before, so its notes are not repeated */
    char *path, *variable; /* the variable or column may be null */
    char *name;            /* for messages */
    stream stream;
    const reader *reader;
    void *state; /* the reader's */

    layout layout;
    size_t count;       /* may be UNKNOWN_LENGTH */
    bool is_sequential; /* each box must follow the last in storage */
    dtype stored;       /* what the reader gives */
    bool is_swapped;
    char units[LONGEST_NAME + 1];

    sheaf_type
        type; /* what source_read gives: at first the declared type, or else the one that suits */
    conversion how;
    size_t first_element; /* in storage, of the layout that source_reshape set */
    size_t delivered;
    size_t earlier_values; /* in the files before this one */
    blank_lines blank_lines;
    block unconverted;
};

/* The length of FILE in an argument that is FILE or FILE:NAME. */
size_t path_length(const char *argument);

source *source_open(const char *argument, const options *o, role role, bool quiet);
void source_close(source *s);

/* As the reader's `read`, in the source's type, and with --fill applied to the values. */
void source_read(source *s, const box *b, block *to);

/* Reads the tiling's next box, which is cut short where the source ends. False if there is none. */
bool source_read_next(source *s, tiling *boxes, box *b, block *to);

/* The caller frees the values. */
coordinates source_coordinates(const source *s, size_t axis);

static inline bool is_flat_in_c_order(const source *s)
{
    return s->reader->is_flat && !s->layout.fortran_order;
}

/* For a flat source: its elements from `first` on become an array of that shape in C order. */
void source_reshape(source *s, size_t first, size_t rank, const size_t *shape);

/* Copies the rest of a source of numbers to a temporary file. It is then flat, its count is known,
 * and boxes may come in any order. */
void source_spool(source *s);

/* For the formats: the rules for parsing text, and a survey to find its type. */
number_rules rules_of(const source *s);
type_survey survey_for(const source *s);

#endif
