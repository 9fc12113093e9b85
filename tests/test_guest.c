/* Sheaf inside someone else's program: their floating-point mode, their locale, their forks. */
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/samples.h"
#include "support/workload.h"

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

/* The bits for flushing, which <fenv.h> has no call to set. */
#ifdef __x86_64__
#define FLUSH_BITS(environment) (environment).__mxcsr
enum { FLUSHING = 0x8040 };
#else
#define FLUSH_BITS(environment) (environment).__fpcr
enum { FLUSHING = 1 << 24 };
#endif

static void start_flushing(void)
{
    fenv_t environment;
    fegetenv(&environment);
    FLUSH_BITS(environment) |= FLUSHING;
    fesetenv(&environment);
}

/* Says whether it was on. */
static bool stop_flushing(void)
{
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    return (FLUSH_BITS(environment) & FLUSHING) == FLUSHING;
}

static void flush_to_zero_has_no_effect_and_is_kept(void **state)
{
    const sheaf_fn *fn = parsed("sum,min,max", SHEAF_F64);
    double *tiny = scratch(LENGTH * sizeof *tiny);
    double results[3];
    for (size_t i = 0; i < LENGTH; i++)
        tiny[i] = (double[]){3, 1, 2}[i % 3] * DBL_TRUE_MIN;
    for (size_t count = 3; count <= LENGTH; count += LENGTH - 3) {
        start_flushing();
        const sheaf_status status = sheaf_combine(ctx, fn, sheaf_array(SHEAF_F64, tiny, count),
                                                  &(sheaf_output){SHEAF_F64, results, 3, 0});
        assert_true(stop_flushing());
        OK(status);
        SAME(results[0], 2 * (double)count * DBL_TRUE_MIN);
        SAME(results[1], DBL_TRUE_MIN);
        SAME(results[2], 3 * DBL_TRUE_MIN);
    }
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

static void nor_have_they_on_any_other_call(void **state)
{
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const workload w = make_workload();
    const uint64_t expected = run_workload(ctx, &w);
    for (size_t m = 0; m < COUNT(modes); m++) {
        feclearexcept(FE_ALL_EXCEPT);
        fesetround(modes[m]);
        feenableexcept(FE_ALL_EXCEPT);
        start_flushing();
        const uint64_t hash = run_workload(ctx, &w);
        const bool is_kept = fegetround() == modes[m] && fetestexcept(FE_ALL_EXCEPT) == 0;
        assert_true(stop_flushing() && is_kept);
        assert_int_equal(hash, expected);
    }
}

static void decimal_commas_have_no_effect(void **state)
{
    const workload w = make_workload();
    const uint64_t expected = run_workload(ctx, &w);
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        skip();
    const uint64_t hash = run_workload(ctx, &w);
    const sheaf_fn *fn = parsed("frequencies(epsilon=0.25)", SHEAF_F64);
    const char point = *localeconv()->decimal_point;
    assert_non_null(setlocale(LC_ALL, "C"));
    assert_int_equal(point, ',');
    assert_int_equal(hash, expected);
    assert_string_equal(sheaf_fn_describe(fn), "frequencies(epsilon=0.25,confidence=0.999)");
}

static void count_threads(void *most, void *into, const void *other)
{
    if (omp_get_thread_num() == 0 && omp_get_num_threads() > *(int *)most)
        *(int *)most = omp_get_num_threads();
}

static void the_default_thread_count_follows_openmp(void **state)
{
    const int before = omp_get_max_threads();
    for (int threads = 1; threads <= 4; threads += 3) {
        sheaf_fn *fn = NULL;
        int most = 0;
        omp_set_num_threads(threads);
        OK(sheaf_fn_binary("threads", SHEAF_F64, count_threads, &most, NULL, &fn));
        OK(sheaf_acc_add(NULL, empty_acc(kept_fn(fn)), counting()));
        assert_int_equal(most, threads);
        assert_int_equal(sheaf_cpu_threads(), threads);
    }
    omp_set_num_threads(before);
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
          TEST(rounding_modes_and_traps_have_no_effect), TEST(nor_have_they_on_any_other_call),
          TEST(decimal_commas_have_no_effect), TEST(the_default_thread_count_follows_openmp),
          TEST(a_forked_child_does_not_hang))
