/* The files of the values, and the one array that they make. */
#ifndef SHEAF_CLI_VALUE_FILES_H
#define SHEAF_CLI_VALUE_FILES_H

#include "source.h"

typedef struct value_files {
    const options *options;
    char *const *arguments;
    size_t count;
    source **kept_open; /* for each file; files are opened again, and pipes cannot be */
    char *name;         /* of the first */
    sheaf_type type;    /* the one that suits them all */
    size_t value_count; /* may be UNKNOWN_LENGTH */
    /* The files joined along their first axis or, if they do not join, end to end as one axis. */
    bool are_joined;
    layout layout;
    axis_set combined;                       /* those of --axis */
    coordinates coordinates[SHEAF_MAX_RANK]; /* only where they are needed */
    char units[LONGEST_NAME + 1];
} value_files;

/* Looks at every file. They are the operands after the first, or else standard input. */
void value_files_open(value_files *v, const options *o);
void value_files_close(value_files *v);

/* The caller closes it. A file can be taken again, and so can a pipe that is kept. */
source *value_files_take(value_files *v, size_t file);

/* Dies if both have coordinates in the same units, and they differ by more than a rounding. */
void check_coordinates(const coordinates *a, const char *a_name, const coordinates *b,
                       const char *b_name, const char *axis, size_t length);

#endif
