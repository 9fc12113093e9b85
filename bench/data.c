#include "data.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 256 };

typedef struct mapping {
    void *address;
    size_t bytes;
} mapping;

static mapping mappings[MAX_DESCRIPTORS];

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
    if (descriptor >= 0 && descriptor < MAX_DESCRIPTORS && ftruncate(descriptor, (off_t)bytes) == 0)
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

size_t physical_memory(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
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

/* Marsaglia's polar method, which gives two values for one logarithm. */
static double random_normal(void)
{
    static double spare;
    static bool has_spare;
    has_spare = !has_spare;
    if (!has_spare)
        return spare;
    for (;;) {
        const double x = 2 * uniform() - 1;
        const double y = 2 * uniform() - 1;
        const double square = x * x + y * y;
        if (square > 0 && square < 1) {
            const double scale = sqrt(-2 * log(square) / square);
            spare = y * scale;
            return x * scale;
        }
    }
}

sheaf_view random_field(sheaf_type type, size_t rows, size_t columns,
                        double (*from_normal)(double normal))
{
    void *values = shared_array(rows * columns * sheaf_type_size(type));
    for (size_t i = 0; i < rows * columns; i++) {
        const double value = from_normal ? from_normal(random_normal()) : random_normal();
        if (type == SHEAF_F32)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    }
    return sheaf_strided(type, values, columns > 1 ? 2 : 1, (size_t[]){rows, columns}, NULL);
}

sheaf_view normal_values(size_t count) { return random_field(SHEAF_F64, count, 1, NULL); }

double log_normal_of_sigma_4(double normal) { return exp(4 * normal); }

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

/* The multiplications and the shift are one to one, so distinct numbers give distinct keys. */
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
    uint64_t *all = shared_array(count * sizeof *all);
    for (size_t i = 0; i < count; i += values.shape[0])
        memcpy(all + i, values.data,
               (count - i < values.shape[0] ? count - i : values.shape[0]) * sizeof *all);
    return sheaf_array(values.type, all, count);
}
