/* Numbers to and from decimal text, through C++'s <charconv>. It is as exact as strtod and printf,
 * and many times as fast. */
#ifndef SHEAF_CLI_CHARCONV_H
#define SHEAF_CLI_CHARCONV_H

#include <stdbool.h>

#include "sheaf/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/* False unless the type is i32, i64, f32 or f64, and the whole text is a number in its range. */
bool from_chars(const char *text, size_t length, sheaf_type type, void *element);

/* Writes an i64, a u64, or the shortest digits of an f32 or f64 with an exponent. Gives the end. */
char *to_chars(char *text, size_t room, sheaf_type type, const void *element);

#ifdef __cplusplus
}
#endif

#endif
