/* The one-call helpers. */
#include "dispatch/context.h"
#include "sheaf/sheaf.h"
#include "simd/float_mode.h"

typedef enum job { SUM, MIN, MAX, MAX_ABS, MEAN, JOBS } job;

/* Each function is made once and never freed, so its memory is the C library's. */
static sheaf_status function_for(job j, sheaf_type type, sheaf_fn **fn)
{
    static sheaf_status (*const makers[JOBS])(sheaf_type, sheaf_fn **) = {
        sheaf_fn_sum, sheaf_fn_min, sheaf_fn_max, sheaf_fn_max_abs, sheaf_fn_mean};
    static sheaf_fn *_Atomic kept[JOBS][SHEAF_F64 + 1];
    *fn = atomic_load_explicit(&kept[j][type], memory_order_acquire);
    if (*fn)
        return SHEAF_OK;
    sheaf_fn *made = NULL;
    const sheaf_allocator callers = current_allocator();
    set_current_allocator((sheaf_allocator){0});
    const sheaf_status status = makers[j](type, &made);
    set_current_allocator(callers);
    TRY(status);
    if (atomic_compare_exchange_strong(&kept[j][type], fn, made))
        *fn = made;
    else
        sheaf_fn_free(made);
    return SHEAF_OK;
}

static sheaf_status one_result(job j, sheaf_type type, const void *x, size_t n, void *result)
{
    REQUIRE(result);
    sheaf_fn *fn = NULL;
    TRY(function_for(j, type, &fn));
    return sheaf_combine(NULL, fn, sheaf_array(type, x, n),
                         &(sheaf_output){sheaf_fn_part_type(fn, 0), result, 1, 0});
}

/* A solver makes millions of these. Its two passes pay while the values fit the first-level
 * cache. */
static sheaf_status sum_of_floats(sheaf_type type, const void *x, size_t n, double *sum)
{
    enum { LONGEST_SHORT_SUM = 4096 };
    sheaf_ctx *ctx = NULL;
    TRY(ctx_resolve(&ctx));
    if (ctx->device_count == 0 && x && sum && n <= LONGEST_SHORT_SUM &&
        is_aligned(type, (uintptr_t)x)) {
        const float_mode callers = float_mode_enter();
        const bool is_done = kernels_for(ctx->isa, type)->short_sum(x, n, sum);
        float_mode_leave(callers);
        if (is_done)
            return SHEAF_OK;
    }
    return one_result(SUM, type, x, n, sum);
}

static sheaf_status quantiles(sheaf_type type, const void *x, size_t n, size_t q, void *out)
{
    REQUIRE(out);
    sheaf_fn *fn = NULL;
    TRY(sheaf_fn_quantiles(type, q, NULL, &fn));
    const sheaf_status status =
        sheaf_combine(NULL, fn, sheaf_array(type, x, n), &(sheaf_output){type, out, q, 0});
    sheaf_fn_free(fn);
    return status;
}

sheaf_status sheaf_sum_i32(const int32_t *x, size_t n, int64_t *sum)
{
    return one_result(SUM, SHEAF_I32, x, n, sum);
}

sheaf_status sheaf_sum_i64(const int64_t *x, size_t n, int64_t *sum)
{
    return one_result(SUM, SHEAF_I64, x, n, sum);
}

sheaf_status sheaf_sum_f32(const float *x, size_t n, double *sum)
{
    return sum_of_floats(SHEAF_F32, x, n, sum);
}

sheaf_status sheaf_sum_f64(const double *x, size_t n, double *sum)
{
    return sum_of_floats(SHEAF_F64, x, n, sum);
}

sheaf_status sheaf_min_i32(const int32_t *x, size_t n, int32_t *min)
{
    return one_result(MIN, SHEAF_I32, x, n, min);
}

sheaf_status sheaf_min_i64(const int64_t *x, size_t n, int64_t *min)
{
    return one_result(MIN, SHEAF_I64, x, n, min);
}

sheaf_status sheaf_min_f32(const float *x, size_t n, float *min)
{
    return one_result(MIN, SHEAF_F32, x, n, min);
}

sheaf_status sheaf_min_f64(const double *x, size_t n, double *min)
{
    return one_result(MIN, SHEAF_F64, x, n, min);
}

sheaf_status sheaf_max_i32(const int32_t *x, size_t n, int32_t *max)
{
    return one_result(MAX, SHEAF_I32, x, n, max);
}

sheaf_status sheaf_max_i64(const int64_t *x, size_t n, int64_t *max)
{
    return one_result(MAX, SHEAF_I64, x, n, max);
}

sheaf_status sheaf_max_f32(const float *x, size_t n, float *max)
{
    return one_result(MAX, SHEAF_F32, x, n, max);
}

sheaf_status sheaf_max_f64(const double *x, size_t n, double *max)
{
    return one_result(MAX, SHEAF_F64, x, n, max);
}

sheaf_status sheaf_max_abs_f32(const float *x, size_t n, float *norm)
{
    return one_result(MAX_ABS, SHEAF_F32, x, n, norm);
}

sheaf_status sheaf_max_abs_f64(const double *x, size_t n, double *norm)
{
    return one_result(MAX_ABS, SHEAF_F64, x, n, norm);
}

sheaf_status sheaf_mean_i32(const int32_t *x, size_t n, double *mean)
{
    return one_result(MEAN, SHEAF_I32, x, n, mean);
}

sheaf_status sheaf_mean_i64(const int64_t *x, size_t n, double *mean)
{
    return one_result(MEAN, SHEAF_I64, x, n, mean);
}

sheaf_status sheaf_mean_f32(const float *x, size_t n, double *mean)
{
    return one_result(MEAN, SHEAF_F32, x, n, mean);
}

sheaf_status sheaf_mean_f64(const double *x, size_t n, double *mean)
{
    return one_result(MEAN, SHEAF_F64, x, n, mean);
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
