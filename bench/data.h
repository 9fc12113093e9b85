/* Seeded arrays, in memory that the Python peers map too. They live until the suite ends. */
#ifndef SHEAF_BENCH_DATA_H
#define SHEAF_BENCH_DATA_H

#include "bench.h"

void *shared_array(size_t bytes);

/* The file descriptor behind a shared array. */
int descriptor_of(const void *array);

size_t elements_of(sheaf_view view);

uint64_t random_bits(void);
sheaf_view normal_values(size_t count);
sheaf_view random_integers(size_t count, uint64_t limit);
/* Of values of 8 bytes, to make a long array quickly. */
sheaf_view repeated(sheaf_view values, size_t count);
/* Bytes, of which that many in a hundred are zero. */
sheaf_view random_flags(size_t count, uint64_t percent_zero);
sheaf_view scattered_keys(size_t count, uint64_t distinct, uint64_t percent_hot);

#endif
