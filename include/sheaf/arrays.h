/* The commonest jobs in one call, on the default context. builtin.h and quantiles.h describe the
 * results. */
#ifndef SHEAF_ARRAYS_H
#define SHEAF_ARRAYS_H

#include "sheaf/status.h"

SHEAF_API sheaf_status sheaf_sum_i32(const int32_t *x, size_t n, int64_t *sum);
SHEAF_API sheaf_status sheaf_sum_i64(const int64_t *x, size_t n, int64_t *sum);
SHEAF_API sheaf_status sheaf_sum_f32(const float *x, size_t n, double *sum);
SHEAF_API sheaf_status sheaf_sum_f64(const double *x, size_t n, double *sum);

SHEAF_API sheaf_status sheaf_min_i32(const int32_t *x, size_t n, int32_t *min);
SHEAF_API sheaf_status sheaf_min_i64(const int64_t *x, size_t n, int64_t *min);
SHEAF_API sheaf_status sheaf_min_f32(const float *x, size_t n, float *min);
SHEAF_API sheaf_status sheaf_min_f64(const double *x, size_t n, double *min);

SHEAF_API sheaf_status sheaf_max_i32(const int32_t *x, size_t n, int32_t *max);
SHEAF_API sheaf_status sheaf_max_i64(const int64_t *x, size_t n, int64_t *max);
SHEAF_API sheaf_status sheaf_max_f32(const float *x, size_t n, float *max);
SHEAF_API sheaf_status sheaf_max_f64(const double *x, size_t n, double *max);

SHEAF_API sheaf_status sheaf_max_abs_f64(const double *x, size_t n, double *norm);
SHEAF_API sheaf_status sheaf_max_abs_f32(const float *x, size_t n, float *norm);

SHEAF_API sheaf_status sheaf_mean_i32(const int32_t *x, size_t n, double *mean);
SHEAF_API sheaf_status sheaf_mean_i64(const int64_t *x, size_t n, double *mean);
SHEAF_API sheaf_status sheaf_mean_f32(const float *x, size_t n, double *mean);
SHEAF_API sheaf_status sheaf_mean_f64(const double *x, size_t n, double *mean);

/* With the default epsilon. `out` has room for q values, and gets the lesser of q and n. */
SHEAF_API sheaf_status sheaf_quantiles_i32(const int32_t *x, size_t n, size_t q, int32_t *out);
SHEAF_API sheaf_status sheaf_quantiles_i64(const int64_t *x, size_t n, size_t q, int64_t *out);
SHEAF_API sheaf_status sheaf_quantiles_f32(const float *x, size_t n, size_t q, float *out);
SHEAF_API sheaf_status sheaf_quantiles_f64(const double *x, size_t n, size_t q, double *out);

#endif
