/* The build gives this file -O3 -march=native. */
#include "native.h"

#include <math.h>

#include "sheaf/sheaf.h"

double native_min(void *view)
{
    const double *x = ((const sheaf_view *)view)->data;
    const size_t count = ((const sheaf_view *)view)->shape[0];
    double least = INFINITY;
#pragma omp simd reduction(min : least)
    for (size_t i = 0; i < count; i++)
        least = x[i] < least ? x[i] : least;
    return least;
}

double native_max(void *view)
{
    const double *x = ((const sheaf_view *)view)->data;
    const size_t count = ((const sheaf_view *)view)->shape[0];
    double greatest = -INFINITY;
#pragma omp simd reduction(max : greatest)
    for (size_t i = 0; i < count; i++)
        greatest = x[i] > greatest ? x[i] : greatest;
    return greatest;
}

double native_sum(void *view)
{
    const double *x = ((const sheaf_view *)view)->data;
    const size_t count = ((const sheaf_view *)view)->shape[0];
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < count; i++)
        total += x[i];
    return total;
}

double native_integer_sum(void *view)
{
    const int64_t *x = ((const sheaf_view *)view)->data;
    const size_t count = ((const sheaf_view *)view)->shape[0];
    int64_t total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < count; i++)
        total += x[i];
    return (double)total;
}

double native_dot(void *views)
{
    const double *x = ((const sheaf_view *)views)[0].data;
    const double *y = ((const sheaf_view *)views)[1].data;
    const size_t count = ((const sheaf_view *)views)->shape[0];
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < count; i++)
        total += x[i] * y[i];
    return total;
}
