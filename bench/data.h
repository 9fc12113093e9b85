/* Seeded arrays, in memory that the Python peers map too. They live until the suite ends. */
#ifndef SHEAF_BENCH_DATA_H
#define SHEAF_BENCH_DATA_H

#include "bench.h"

void *shared_array(size_t bytes);

/* The file descriptor behind a shared array. */
int descriptor_of(const void *array);

uint64_t random_bits(void);
sheaf_view normal_values(size_t count);
sheaf_view random_integers(size_t count, uint64_t limit);
sheaf_view scattered_keys(size_t count, uint64_t distinct, uint64_t percent_hot);

#endif
