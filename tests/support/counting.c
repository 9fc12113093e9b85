#include "counting.h"

memory_counts counted;

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    void *block = NULL;
    if (++counted.allocations == counted.failing || posix_memalign(&block, alignment, bytes) != 0)
        return NULL;
    const long held = atomic_fetch_add(&counted.bytes, (long)bytes) + (long)bytes;
    for (long most = counted.most_bytes; most < held;)
        atomic_compare_exchange_weak(&counted.most_bytes, &most, held);
    return block;
}

static void release(void *user, void *block, size_t bytes)
{
    counted.bytes -= (long)bytes;
    free(block);
}

void count_allocations(long failing)
{
    assert_int_equal(
        sheaf_use_allocator(&(sheaf_allocator){sizeof(sheaf_allocator), allocate, release, NULL}),
        SHEAF_OK);
    counted.allocations = 0;
    counted.most_bytes = counted.bytes;
    counted.failing = failing;
}
