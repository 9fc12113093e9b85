/* Public structs begin with their own size and grow at the end, so that old programs keep
 * working. */
#ifndef SHEAF_CORE_SIZED_H
#define SHEAF_CORE_SIZED_H

#include "core/status.h"

/* Copies the caller's struct, which may be null, into ours. What it lacks becomes zero. */
sheaf_status sized_read(void *ours, size_t our_size, const void *callers, const char *type_name);

/* Fills as much of the caller's struct as it has room for. */
sheaf_status sized_write(void *callers, const void *ours, size_t our_size, const char *type_name);

#endif
