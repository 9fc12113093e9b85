/* The "101,epsilon=0.001" of a function's or a context's spec, whatever the locale.
 *
 * A getter leaves its value alone if the key is absent or bad. The first fault is kept, and
 * arguments_finish reports it, or else any key that no getter asked for. */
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

/* A copy of a spec for the parsers to cut up, which the caller releases. */
sheaf_status spec_copy(const char *spec, char **copy);

/* Cuts white space from both ends, in place. */
char *trimmed(char *text);

/* Cuts up `text`, which must outlive the arguments. */
arguments arguments_split(const char *owner, char *text);

/* Says which key a first argument without one has. */
void arguments_name_first(arguments *args, const char *key);

const char *argument_text(arguments *args, const char *key);
/* From `least` to below `limit`. */
void argument_real(arguments *args, const char *key, double least, double limit, double *value);
void argument_finite(arguments *args, const char *key, double *value);
/* Takes 1e9 as well as 1000000000. */
void argument_whole(arguments *args, const char *key, uint64_t least, uint64_t most,
                    uint64_t *value);
/* The first argument, by position or by key, which must be given. */
uint64_t argument_how_many(arguments *args, const char *key, uint64_t least, uint64_t most);
/* Numbers with colons between them, which may be infinite. Gives their count, or 0 if there are
 * none. The caller releases the list. */
size_t argument_list(arguments *args, const char *key, buffer *list);
/* The choices end with a null. */
void argument_choice(arguments *args, const char *key, const char *const *choices, size_t *chosen);
sheaf_status arguments_finish(const arguments *args);

/* The getters' checks, for a constructor's arguments. */
sheaf_status require_real_range(const char *owner, const char *key, double value, double least,
                                double limit);
sheaf_status require_range(const char *owner, const char *key, uint64_t value, uint64_t least,
                           uint64_t most);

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
