/* Narrow numbers into their natural types, a vector at a time. */
#ifndef SHEAF_CLI_WIDEN_H
#define SHEAF_CLI_WIDEN_H

#include "number.h"

/* For numbers that are not stored in that type already. False if it is not the natural one, the
 * bytes are swapped, or a number does not fit. The caller then converts them one by one. */
bool widen(dtype d, const void *stored, size_t count, sheaf_type type, void *elements);

#endif
