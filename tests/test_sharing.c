/* Many threads share a context and functions, and read one accumulator and one table. */
#include <pthread.h>

#include "support/workload.h"

enum { THREADS = 4, SMALL_STACK = 128 << 10 };

typedef struct job {
    const workload *work;
    uint64_t hash;
} job;

static void *run_job(void *data)
{
    job *j = data;
    j->hash = run_workload(ctx, j->work);
    return NULL;
}

/* A driver's compiler needs a large stack, but only on the first add, which this thread makes. */
static void threads_with_small_stacks_get_the_same_results(void **state)
{
    const workload w = make_workload();
    const uint64_t expected = run_workload(ctx, &w);
    pthread_t threads[THREADS];
    job jobs[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    assert_int_equal(pthread_attr_setstacksize(&small, SMALL_STACK), 0);
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i] = (job){&w};
        assert_int_equal(pthread_create(&threads[i], &small, run_job, &jobs[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_attr_destroy(&small);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(jobs[i].hash, expected);
}

/* Inside a parallel region OpenMP grants one thread, however many are asked for. */
static void so_does_the_callers_parallel_region(void **state)
{
    const workload w = make_workload();
    const uint64_t expected = run_workload(ctx, &w);
    int right = 0;
#pragma omp parallel for num_threads(THREADS) reduction(+ : right)
    for (int i = 0; i < THREADS; i++)
        right += run_workload(ctx, &w) == expected;
    assert_int_equal(right, THREADS);
}

RUN_TESTS(TEST(threads_with_small_stacks_get_the_same_results),
          TEST(so_does_the_callers_parallel_region))
