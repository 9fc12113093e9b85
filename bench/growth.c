/* How time and memory grow with each size of the work. */
#include "growth.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long held, peak;

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    void *block = NULL;
    const long now = atomic_fetch_add(&held, (long)bytes) + (long)bytes;
    for (long seen = peak; seen < now;)
        atomic_compare_exchange_weak(&peak, &seen, now);
    return posix_memalign(&block, alignment, bytes) == 0 ? block : NULL;
}

static void release(void *user, void *block, size_t bytes)
{
    held -= (long)bytes;
    free(block);
}

/* The greatest number of bytes that one run holds at once. */
static double peak_memory(const timed *one)
{
    const long before = held;
    peak = before;
    must(sheaf_use_allocator(&(sheaf_allocator){sizeof(sheaf_allocator), allocate, release, NULL}));
    one->run(one->data);
    must(sheaf_use_allocator(NULL));
    return (double)(peak - before);
}

/* Sorting and cache misses make times grow faster than the ideal, so a ratio counts as missed only
 * well above it. */
void compare_growth(const char *work, const char *size, bool is_flat, timed *smaller, timed *larger)
{
    const double allowed = is_flat ? 3 : 2.5 * GROWTH;
    shim_measure((timed *[]){smaller, larger}, 2);
    const double ratio = larger->seconds / smaller->seconds;
    printf("| %s | %s | %.3g | %.3g | %.1f | %d%s | %.3g | %.3g |\n", work, size,
           1e3 * smaller->seconds, 1e3 * larger->seconds, ratio, is_flat ? 1 : GROWTH,
           ratio > allowed ? ", missed" : "", peak_memory(smaller) / 0x1p20,
           peak_memory(larger) / 0x1p20);
    (void)fflush(stdout);
}

void suite_growth(void)
{
    printf(
        "\nOne thread, at n and at 10n\n\n| Work | What grows | ms at n | at 10n | Ratio | Ideal | "
        "Peak MiB at n | at 10n |\n|---|---|--:|--:|--:|---|--:|--:|\n");
    growth_of_tables();
    growth_of_sets();
    growth_of_samples();
}
