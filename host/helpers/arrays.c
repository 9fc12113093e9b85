/* The one-call helpers. */
#include "core/status.h"
#include "sheaf/sheaf.h"

/* Frees the function. */
static sheaf_status combine(sheaf_fn *fn, const void *x, size_t n, sheaf_output out)
{
    const sheaf_status status =
        sheaf_combine(NULL, fn, sheaf_array(sheaf_fn_input_type(fn), x, n), &out);
    sheaf_fn_free(fn);
    return status;
}

static sheaf_status one_result(sheaf_status (*make)(sheaf_type, sheaf_fn **), sheaf_type type,
                               const void *x, size_t n, void *result)
{
    REQUIRE(result);
    sheaf_fn *fn = NULL;
    TRY(make(type, &fn));
    return combine(fn, x, n, (sheaf_output){sheaf_fn_part_type(fn, 0), result, 1, 0});
}

static sheaf_status quantiles(sheaf_type type, const void *x, size_t n, size_t q, void *out)
{
    REQUIRE(out);
    sheaf_fn *fn = NULL;
    TRY(sheaf_fn_quantiles(type, q, NULL, &fn));
    return combine(fn, x, n, (sheaf_output){type, out, q, 0});
}

sheaf_status sheaf_sum_i32(const int32_t *x, size_t n, int64_t *sum)
{
    return one_result(sheaf_fn_sum, SHEAF_I32, x, n, sum);
}

sheaf_status sheaf_sum_i64(const int64_t *x, size_t n, int64_t *sum)
{
    return one_result(sheaf_fn_sum, SHEAF_I64, x, n, sum);
}

sheaf_status sheaf_sum_f32(const float *x, size_t n, double *sum)
{
    return one_result(sheaf_fn_sum, SHEAF_F32, x, n, sum);
}

sheaf_status sheaf_sum_f64(const double *x, size_t n, double *sum)
{
    return one_result(sheaf_fn_sum, SHEAF_F64, x, n, sum);
}

sheaf_status sheaf_min_i32(const int32_t *x, size_t n, int32_t *min)
{
    return one_result(sheaf_fn_min, SHEAF_I32, x, n, min);
}

sheaf_status sheaf_min_i64(const int64_t *x, size_t n, int64_t *min)
{
    return one_result(sheaf_fn_min, SHEAF_I64, x, n, min);
}

sheaf_status sheaf_min_f32(const float *x, size_t n, float *min)
{
    return one_result(sheaf_fn_min, SHEAF_F32, x, n, min);
}

sheaf_status sheaf_min_f64(const double *x, size_t n, double *min)
{
    return one_result(sheaf_fn_min, SHEAF_F64, x, n, min);
}

sheaf_status sheaf_max_i32(const int32_t *x, size_t n, int32_t *max)
{
    return one_result(sheaf_fn_max, SHEAF_I32, x, n, max);
}

sheaf_status sheaf_max_i64(const int64_t *x, size_t n, int64_t *max)
{
    return one_result(sheaf_fn_max, SHEAF_I64, x, n, max);
}

sheaf_status sheaf_max_f32(const float *x, size_t n, float *max)
{
    return one_result(sheaf_fn_max, SHEAF_F32, x, n, max);
}

sheaf_status sheaf_max_f64(const double *x, size_t n, double *max)
{
    return one_result(sheaf_fn_max, SHEAF_F64, x, n, max);
}

sheaf_status sheaf_mean_i32(const int32_t *x, size_t n, double *mean)
{
    return one_result(sheaf_fn_mean, SHEAF_I32, x, n, mean);
}

sheaf_status sheaf_mean_i64(const int64_t *x, size_t n, double *mean)
{
    return one_result(sheaf_fn_mean, SHEAF_I64, x, n, mean);
}

sheaf_status sheaf_mean_f32(const float *x, size_t n, double *mean)
{
    return one_result(sheaf_fn_mean, SHEAF_F32, x, n, mean);
}

sheaf_status sheaf_mean_f64(const double *x, size_t n, double *mean)
{
    return one_result(sheaf_fn_mean, SHEAF_F64, x, n, mean);
}

sheaf_status sheaf_quantiles_i32(const int32_t *x, size_t n, size_t q, int32_t *out)
{
    return quantiles(SHEAF_I32, x, n, q, out);
}

sheaf_status sheaf_quantiles_i64(const int64_t *x, size_t n, size_t q, int64_t *out)
{
    return quantiles(SHEAF_I64, x, n, q, out);
}

sheaf_status sheaf_quantiles_f32(const float *x, size_t n, size_t q, float *out)
{
    return quantiles(SHEAF_F32, x, n, q, out);
}

sheaf_status sheaf_quantiles_f64(const double *x, size_t n, size_t q, double *out)
{
    return quantiles(SHEAF_F64, x, n, q, out);
}
