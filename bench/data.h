/* Seeded arrays, in memory that the Python peers map too. They live until the suite ends. */
#ifndef SHEAF_BENCH_DATA_H
#define SHEAF_BENCH_DATA_H

#include "bench.h"

void *shared_array(size_t bytes);

/* The file descriptor behind a shared array. */
int descriptor_of(const void *array);

size_t physical_memory(void);
size_t elements_of(sheaf_view view);

uint64_t random_bits(void);
sheaf_view normal_values(size_t count);
/* Normal values of f32 or f64, passed through the function unless it is null. One column gives a
 * view of rank 1. */
sheaf_view random_field(sheaf_type type, size_t rows, size_t columns,
                        double (*from_normal)(double normal));
double log_normal_of_sigma_4(double normal);
sheaf_view random_integers(size_t count, uint64_t limit);
/* Copies of an array of 8-byte values, end to end. Copying is quicker than drawing new values. */
sheaf_view repeated(sheaf_view values, size_t count);
/* Bytes that are 0 or 1. */
sheaf_view random_flags(size_t count, uint64_t percent_zero);
/* Drawn from `distinct` keys spread over all of i64. One key has `percent_hot` of the rows. */
sheaf_view scattered_keys(size_t count, uint64_t distinct, uint64_t percent_hot);

#endif
