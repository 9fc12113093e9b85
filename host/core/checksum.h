#ifndef SHEAF_CORE_CHECKSUM_H
#define SHEAF_CORE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* XXH64, with seed 0. */
uint64_t checksum_of(const void *bytes, size_t size);

#endif
