#include "data.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 256 };

typedef struct mapping {
    void *address;
    size_t bytes;
} mapping;

static mapping mappings[MOST_DESCRIPTORS];

static void unmap(void *entry)
{
    mapping *m = entry;
    munmap(m->address, m->bytes);
    close((int)(m - mappings));
    m->address = NULL;
}

void *shared_array(size_t bytes)
{
    const int descriptor = memfd_create("array", 0);
    void *address = MAP_FAILED;
    if (descriptor >= 0 && descriptor < MOST_DESCRIPTORS &&
        ftruncate(descriptor, (off_t)bytes) == 0)
        address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    must(address != MAP_FAILED ? SHEAF_OK : sheaf_fail(SHEAF_ERR_MEMORY, "cannot map an array"));
    mappings[descriptor] = (mapping){address, bytes};
    keep(&mappings[descriptor], unmap);
    return address;
}

int descriptor_of(const void *array)
{
    int descriptor = 0;
    while (mappings[descriptor].address != array)
        descriptor++;
    return descriptor;
}

size_t elements_of(sheaf_view view)
{
    size_t count = 1;
    for (size_t axis = 0; axis < view.rank; axis++)
        count *= view.shape[axis];
    return count;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    static uint64_t state;
    uint64_t z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

static double uniform(void) { return ((double)(random_bits() >> 11) + 0.5) * 0x1p-53; }

sheaf_view normal_values(size_t count)
{
    double *values = shared_array(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
    return sheaf_array(SHEAF_F64, values, count);
}

sheaf_view random_integers(size_t count, uint64_t limit)
{
    int64_t *values = shared_array(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (int64_t)(random_bits() % limit);
    return sheaf_array(SHEAF_I64, values, count);
}

sheaf_view random_flags(size_t count, uint64_t percent_zero)
{
    uint8_t *flags = shared_array(count);
    for (size_t i = 0; i < count; i++)
        flags[i] = random_bits() % 100 >= percent_zero;
    return sheaf_array(SHEAF_U8, flags, count);
}

/* A mixing that is one to one spreads the numbers over all of i64. */
sheaf_view scattered_keys(size_t count, uint64_t distinct, uint64_t percent_hot)
{
    uint64_t *keys = shared_array(count * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const uint64_t once =
            (random_bits() % 100 < percent_hot ? 1 : random_bits() % distinct) * 0xD6E8FEB86659FD93;
        keys[i] = (once ^ once >> 32) * 0xD6E8FEB86659FD93;
    }
    return sheaf_array(SHEAF_I64, keys, count);
}

sheaf_view repeated(sheaf_view values, size_t count)
{
    const uint64_t *some = values.data;
    uint64_t *all = shared_array(count * sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = some[i % values.shape[0]];
    return sheaf_array(values.type, all, count);
}
