/* What the command says on standard error, and how it exits. */
#ifndef SHEAF_CLI_MESSAGES_H
#define SHEAF_CLI_MESSAGES_H

#include <stdbool.h>
#include <stdio.h>

#include "sheaf/sheaf.h"

typedef enum exit_code { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2, EXIT_DEVICE = 3 } exit_code;

/* Control characters in these are shown as escapes, so that a file cannot drive the terminal. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void die(exit_code code, const char *format, ...);

/* Each dies unless the status is SHEAF_OK: of a call on what the user typed, or on a file's
 * data. */
void must_parse(sheaf_status status);
void must_work(sheaf_status status, const char *file);

/* Like calloc and realloc, but they die if there is no memory. */
void *zeroed(size_t count, size_t size);
void *resized(void *block, size_t size);

/* Shows how far a file has got, on a terminal, once that has taken a second. `total` may be 0. */
void progress(const char *file, uint64_t done, uint64_t total);
void progress_clear(void);

#endif
