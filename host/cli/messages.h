/* What the command says on standard error, and how it exits. */
#ifndef SHEAF_CLI_MESSAGES_H
#define SHEAF_CLI_MESSAGES_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sheaf/sheaf.h"

typedef enum exit_code { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2, EXIT_DEVICE = 3 } exit_code;

/* Writes a user's text with \xNN for each byte of a control character or of what is not UTF-8, so
 * that a file cannot drive the terminal or break a row. In JSON, the caller writes the quotes. */
void put_escaped(FILE *to, const char *text, size_t length, bool json);

/* Both escape their text in that way. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void die(exit_code code, const char *format, ...);

/* `die` removes that temporary file, until the matching call to keep it. They nest two deep. */
void remove_on_failure(const char *path);
void keep_on_failure(void);

/* Each dies unless the status is SHEAF_OK: of a call on what the user typed, or on a file's
 * data. */
void must_parse(sheaf_status status);
void must_work(sheaf_status status, const char *file);

/* Shows how far a file has got, on a terminal, once that has taken a second. `total` may be 0. */
void progress(const char *file, uint64_t done, uint64_t total);
void progress_clear(void);

#endif
