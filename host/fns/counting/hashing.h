/* What the functions that count by hashes share. */
#ifndef SHEAF_FNS_COUNTING_HASHING_H
#define SHEAF_FNS_COUNTING_HASHING_H

#include "core/fn.h"

enum { HASH_BLOCK = 512 };

/* Hashes up to HASH_BLOCK of the tile's values from index `first` on, and returns how many. */
size_t hash_block(sheaf_type type, const tile *t, size_t first, uint64_t *hashes);

/* Puts the nearest i64. */
sheaf_status put_estimate(results *out, double estimate);

/* A job of counting.cl: it clears the cells, and then runs the entry. */
device_job counting_job(const char *entry, sheaf_type type, const device_batch *batch,
                        const uint64_t words[PASS_WORDS]);

#endif
