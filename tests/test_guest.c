/* Sheaf inside someone else's program: their floating-point mode, their threads, their forks. */
#include <fenv.h>
#include <float.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support/samples.h"

enum { LENGTH = 300000 };

static sheaf_view counting(void)
{
    double *values = scratch(LENGTH * sizeof *values);
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = (double)(i + 1);
    return sheaf_array(SHEAF_F64, values, LENGTH);
}

static bool sums_right(sheaf_ctx *on, const sheaf_fn *sum, sheaf_view values)
{
    double total = 0;
    return sheaf_combine(on, sum, values, &(sheaf_output){SHEAF_F64, &total, 1, 0}) == SHEAF_OK &&
           total == (double)LENGTH * (LENGTH + 1) / 2;
}

static void flush_to_zero_has_no_effect_and_is_kept(void **state)
{
#ifdef __x86_64__
    const unsigned plain = _mm_getcsr();
    const unsigned flushing = 0x1F80 | 0x8040;
    const sheaf_fn *fn = parsed("sum,min,max", SHEAF_F64);
    double *tiny = scratch(LENGTH * sizeof *tiny);
    double results[3];
    for (size_t i = 0; i < LENGTH; i++)
        tiny[i] = (double[]){3, 1, 2}[i % 3] * DBL_TRUE_MIN;
    for (size_t count = 3; count <= LENGTH; count += LENGTH - 3) {
        _mm_setcsr(flushing);
        const sheaf_status status = sheaf_combine(ctx, fn, sheaf_array(SHEAF_F64, tiny, count),
                                                  &(sheaf_output){SHEAF_F64, results, 3, 0});
        const unsigned after = _mm_getcsr();
        _mm_setcsr(plain);
        OK(status);
        assert_int_equal(after, flushing);
        SAME(results[0], 2 * (double)count * DBL_TRUE_MIN);
        SAME(results[1], DBL_TRUE_MIN);
        SAME(results[2], 3 * DBL_TRUE_MIN);
    }
#else
    skip();
#endif
}

static void rounding_modes_and_traps_have_no_effect(void **state)
{
    static const char spec[] = "sum,mean,stddev,min,quantiles(3,epsilon=0.007)";
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const sheaf_view x = sheaf_array(SHEAF_F64, samples(SHEAF_F64, d, 1000), 1000);
        float results[COUNT(modes)][7];
        for (size_t m = 0; m < COUNT(modes); m++) {
            feclearexcept(FE_ALL_EXCEPT);
            fesetround(modes[m]);
            feenableexcept(m > 0 ? FE_ALL_EXCEPT : 0);
            const sheaf_fn *fn = parsed(spec, SHEAF_F64);
            const sheaf_status status =
                sheaf_combine(ctx, fn, x, &(sheaf_output){SHEAF_F32, results[m], 7, 0});
            const int mode = fegetround();
            const int raised = fetestexcept(FE_ALL_EXCEPT);
            fesetenv(FE_DFL_ENV);
            OK(status);
            assert_int_equal(mode, modes[m]);
            assert_int_equal(raised, 0);
            assert_memory_equal(results[m], results[0], sizeof results[0]);
            assert_non_null(strstr(sheaf_fn_describe(fn), "epsilon=0.007,"));
        }
    }
}

/* Inside a parallel region OpenMP grants one thread, so this also tests getting fewer than asked.
 */
static void threads_share_a_function_and_a_context(void **state)
{
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    const sheaf_view values = counting();
    int right = 0;
#pragma omp parallel for num_threads(4) reduction(+ : right)
    for (int i = 0; i < 12; i++)
        right += sums_right(ctx, sum, values);
    assert_int_equal(right, 12);
}

static void a_forked_child_does_not_hang(void **state)
{
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    const sheaf_view values = counting();
    int status = 0;
    assert_true(sums_right(ctx, sum, values));
    const pid_t child = fork();
    if (child == 0) {
        alarm(30);
        const bool right = sums_right(ctx, sum, values);
        _exit(has_cpu() ? !right : right || !strstr(sheaf_last_error(), "forked"));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

RUN_TESTS(TEST(flush_to_zero_has_no_effect_and_is_kept),
          TEST(rounding_modes_and_traps_have_no_effect),
          TEST(threads_share_a_function_and_a_context), TEST(a_forked_child_does_not_hang))
