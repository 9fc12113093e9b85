/* Right answers, found without Sheaf: by MPFR, qsort and plain loops. Views are plain arrays. */
#ifndef SHEAF_TESTS_ORACLE_H
#define SHEAF_TESTS_ORACLE_H

#include "harness.h"

/* -inf < -0 < +0 < +inf < NaN. */
int compare_numbers(number a, number b);

/* Ascending, with every NaN positive. */
number *sorted_numbers(sheaf_view x);

/* Of "min", "max", "argmin", "argmax", "and", "or", "xor", or "product" for integers. */
number oracle_fold(const char *name, sheaf_view x);

/* Of "sum", "mean" and the other moments, rounded to a float type; y is the second operand. */
number oracle_moment(const char *name, sheaf_view x, sheaf_view y, uint64_t ddof, sheaf_type type);

/* Rounded to f64. The name is "norm1", "norm2" or "max_abs". */
number oracle_norm(const char *name, sheaf_view x);
number oracle_correlation(sheaf_view x, sheaf_view y);

/* How many ranks the value lies from the index `aim`. It must be among the sorted numbers. */
uint64_t rank_distance(const number *sorted, size_t count, number value, size_t aim);

/* Checks every output of a sketch against its reported bound, and returns the worst distance. */
uint64_t check_quantiles(const sheaf_acc *acc, size_t part, const number *sorted, double epsilon);

/* Pearson's test, which counts of equal chance fail about once in a million times. */
void assert_uniform(const size_t *counts, size_t bins);

#endif
