/* Libraries that are opened at run time, so that Sheaf loads where they are not installed. */
#ifndef SHEAF_DEVICE_LIBRARY_H
#define SHEAF_DEVICE_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

/* A table of calls is a struct of pointers, in the order of a list of their names. The vendor's
 * header gives each its type and, through its macros, the name of its current version. */
#define CALL_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
#define CALL_NAME(name) CALL_TEXT(name),
#define CALL_TEXT(name) #name

typedef struct library {
    bool is_loaded;
    char failure[256]; /* if it is not */
} library;

/* Fills the table, leaving null the calls that are not found. The names end with a null. A symbol
 * that the process already has is preferred, as it would be if Sheaf were linked to the library;
 * simulators and tracers rely on that. */
library library_load(const char *file, const char *const *names, void *table);

#endif
