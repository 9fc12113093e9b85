/* What no public call reaches: the sort's way out when its pivots keep failing. */
#include "support/samples.h"

#define SIMD_HEADER "simd/scalar.h"
#define ELEM_BITS 64
#define ELEM_FLOAT 0
#include "cpu/sort.h"

static int ascending(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void it_sorts_however_few_levels_it_is_allowed(void **state)
{
    for (size_t round = 0; round < 200; round++) {
        const size_t count = random_below(3000);
        elem_bits *keys = samples(SHEAF_I64, round % DISTRIBUTIONS, count);
        void *expected = memcpy(scratch(8 * count), keys, 8 * count);
        qsort(expected, count, 8, ascending);
        quicksort(keys, count, 0, count, round % 4);
        assert_memory_equal(keys, expected, 8 * count);
    }
}

RUN_TESTS(TEST(it_sorts_however_few_levels_it_is_allowed))
