/* For the inner loop of a solver: exact results, rounded once, with nothing to create or free.
 *
 * They take aligned arrays in host memory, and run on the CPU with the default context's threads
 * and instruction set. Infinities and NaN are as for sums, and no input gives 0. */
#ifndef SHEAF_SOLVER_H
#define SHEAF_SOLVER_H

#include "sheaf/acc.h"

SHEAF_API sheaf_status sheaf_dot_f64(const double *x, const double *y, size_t n, double *dot);
SHEAF_API sheaf_status sheaf_dot_f32(const float *x, const float *y, size_t n, double *dot);

/* dots[i] is the dot product of x with ys[i], for `count` vectors of n values. x is read once. */
SHEAF_API sheaf_status sheaf_dots_f64(const double *x, const double *const *ys, size_t count,
                                      size_t n, double *dots);

/* The same, added to accumulators of weighted_sum of f64, which can then be merged or reduced. */
SHEAF_API sheaf_status sheaf_acc_add_dots_f64(sheaf_acc *const *accs, const double *x,
                                              const double *const *ys, size_t count, size_t n);

/* See sheaf_fn_norm1. arrays.h has the greatest magnitude. */
SHEAF_API sheaf_status sheaf_norm1_f64(const double *x, size_t n, double *norm);
SHEAF_API sheaf_status sheaf_norm1_f32(const float *x, size_t n, double *norm);
SHEAF_API sheaf_status sheaf_norm2_f64(const double *x, size_t n, double *norm);
SHEAF_API sheaf_status sheaf_norm2_f32(const float *x, size_t n, double *norm);

/* Of n complex numbers, each a real part and then an imaginary one, as C, C++ and Fortran store
 * them. The result is two doubles. As in BLAS, dotc conjugates x and dotu does not. The 2-norm of a
 * complex array is that of its 2n parts. */
SHEAF_API sheaf_status sheaf_complex_sum_f64(const double *x, size_t n, double sum[2]);
SHEAF_API sheaf_status sheaf_complex_sum_f32(const float *x, size_t n, double sum[2]);
SHEAF_API sheaf_status sheaf_complex_dotc_f64(const double *x, const double *y, size_t n,
                                              double dot[2]);
SHEAF_API sheaf_status sheaf_complex_dotc_f32(const float *x, const float *y, size_t n,
                                              double dot[2]);
SHEAF_API sheaf_status sheaf_complex_dotu_f64(const double *x, const double *y, size_t n,
                                              double dot[2]);
SHEAF_API sheaf_status sheaf_complex_dotu_f32(const float *x, const float *y, size_t n,
                                              double dot[2]);

/* An exact sum for values that the caller's own loop computes and never stores. All zeros is an
 * empty one, it may be copied, and it holds no memory. Its members are private. These calls cannot
 * fail, and their pointers must not be null. docs/porting.md has an example. */
enum { SHEAF_TOTAL_WAITING = 256, SHEAF_TOTAL_WORDS = 88 };

typedef struct sheaf_total {
    size_t waiting;
    double values[SHEAF_TOTAL_WAITING];
    int64_t words[SHEAF_TOTAL_WORDS];
} sheaf_total;

SHEAF_API void sheaf_total_reset(sheaf_total *total);

/* Sums the values that are waiting. Only sheaf_total_add needs to call it. */
SHEAF_API void sheaf_total_flush(sheaf_total *total);

static inline void sheaf_total_add(sheaf_total *total, double value)
{
    total->values[total->waiting++] = value;
    if (total->waiting == SHEAF_TOTAL_WAITING)
        sheaf_total_flush(total);
}

SHEAF_API void sheaf_total_merge(sheaf_total *total, const sheaf_total *other);
SHEAF_API double sheaf_total_value(const sheaf_total *total);

/* Adds all its values to an accumulator of f64 whose parts are sum, mean or count. */
SHEAF_API sheaf_status sheaf_acc_add_total(sheaf_acc *acc, const sheaf_total *total);

#if defined(_OPENMP) && _OPENMP >= 201307
#pragma omp declare reduction(sheaf_sum:sheaf_total                   \
                              : sheaf_total_merge(&omp_out, &omp_in)) \
    initializer(sheaf_total_reset(&omp_priv))
#endif

#endif
