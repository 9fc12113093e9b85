/* Parses the arguments of a function's or a context's spec, such as "101,epsilon=0.001". The locale
 * has no effect.
 *
 * A getter leaves its value unchanged if the key is absent or invalid. arguments_finish reports the
 * first error, or else any key that no getter asked for. */
#ifndef SHEAF_CORE_ARGUMENTS_H
#define SHEAF_CORE_ARGUMENTS_H

#include <stdbool.h>

#include "core/memory.h"

enum { MOST_ARGUMENTS = 12, LONGEST_SPEC = 65536 };

typedef struct argument {
    const char *key; /* null for the first, if it is given by position */
    const char *value;
    bool used;
} argument;

typedef struct arguments {
    const char *owner;
    argument items[MOST_ARGUMENTS];
    size_t count;
    char known[160]; /* the keys asked for, to list in a message */
    sheaf_status status;
} arguments;

/* Copies a spec, since the parsers split it in place. The caller releases the copy. */
sheaf_status spec_copy(const char *spec, char **copy);

/* Cuts white space from both ends, in place. */
char *trimmed(char *text);

/* Splits `text` in place, so it must outlive the arguments. */
arguments arguments_split(const char *owner, char *text);

/* Gives this key to the first argument, if that was given by position. */
void arguments_name_first(arguments *args, const char *key);

const char *argument_text(arguments *args, const char *key);
/* Reads a number that is at least `minimum` and is below `limit`. */
void argument_real(arguments *args, const char *key, double minimum, double limit, double *value);
void argument_finite(arguments *args, const char *key, double *value);
/* Reads an integer, which may be written as 1e9 or as 1000000000. */
void argument_whole(arguments *args, const char *key, uint64_t minimum, uint64_t maximum,
                    uint64_t *value);
/* Reads a required count: the first argument, given by position or by key. */
uint64_t argument_required_count(arguments *args, const char *key, uint64_t minimum,
                                 uint64_t maximum);
/* Reads numbers that are separated by colons, and may be infinite. Returns their count, or 0 if
 * there are none. The caller releases the list. */
size_t argument_list(arguments *args, const char *key, buffer *list);
/* The choices end with a null. */
void argument_choice(arguments *args, const char *key, const char *const *choices, size_t *chosen);
sheaf_status arguments_finish(const arguments *args);

/* The same range checks as the getters make, for the arguments of a constructor. */
sheaf_status require_real_range(const char *owner, const char *key, double value, double minimum,
                                double limit);
sheaf_status require_range(const char *owner, const char *key, uint64_t value, uint64_t minimum,
                           uint64_t maximum);

/* Text that argument_real reads back to the same value. */
typedef struct real_text {
    char text[32];
} real_text;

real_text text_of_real(double value);

/* Makes "KEY=1:2.5", and then `rest`, for the caller to release. */
sheaf_status text_of_list(const char *key, const double *list, size_t count, const char *rest,
                          buffer *text);

/* Appends to a list with commas between, cutting it short if it does not fit. */
void list_append(char *list, size_t size, const char *item);

#endif
