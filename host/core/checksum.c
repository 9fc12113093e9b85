#include "core/checksum.h"

#include "core/xxhash_inline.h"

uint64_t checksum_of(const void *bytes, size_t size) { return XXH64(bytes, size, 0); }
