#include "samples.h"

#include <float.h>
#include <sys/mman.h>

static uint64_t generator;

uint64_t test_seed(void)
{
    const char *given = getenv("SHEAF_SEED");
    return given ? strtoull(given, NULL, 10) : 1;
}

void restart_random(void) { generator = test_seed(); }

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t z = generator += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

size_t random_below(size_t limit) { return random_bits() % limit; }

static number signed_fraction(void) { return (number)(int64_t)random_bits() / 0x1p63L; }

static number any_finite(sheaf_type type)
{
    for (;;) {
        const union {
            uint64_t bits;
            uint32_t u32;
            uint16_t u16;
            double f64;
            float f32;
        } any = {random_bits()};
        const number value = element(type, &any, 0);
        if (isfinite(value))
            return value;
    }
}

/* Any number of the type below 2^this is finite, and has no sign bit. */
static int top_scale(sheaf_type type)
{
    return type == SHEAF_F64 ? 1023 : type == SHEAF_F32 ? 127 : 8 * (int)sheaf_type_size(type) - 1;
}

static number far_end(sheaf_type type)
{
    static const number ends[][6] = {
        [SHEAF_F16] = {-65504, 65504, 0x1p-14, -0x1p-24, 0, 0x1p-24},
        [SHEAF_F32] = {-FLT_MAX, FLT_MAX, FLT_MIN, -FLT_TRUE_MIN, 0, FLT_TRUE_MIN},
        [SHEAF_F64] = {-DBL_MAX, DBL_MAX, DBL_MIN, -DBL_TRUE_MIN, 0, DBL_TRUE_MIN},
    };
    if (is_float(type))
        return ends[type][random_below(6)];
    const number top = ldexpl(1, top_scale(type));
    return (number[]){-top, top - 1, 1 - top, -1, 0, 1}[random_below(6)];
}

static number draw(sheaf_type type, distribution d, int scale)
{
    static const number specials[] = {INFINITY, -INFINITY, INFINITY, 0.0, -0.0, NAN, -NAN, 1};
    switch (d) {
    case FEW_VALUES: return (number)random_below(5) - 2;
    case DRIFTING: return ldexpl(signed_fraction(), scale);
    case ANY_FINITE: return any_finite(type);
    case FAR_ENDS: return far_end(type);
    case SPECIALS: return is_float(type) ? specials[random_below(COUNT(specials))] : far_end(type);
    default: return signed_fraction() * (type == SHEAF_F16 ? 1e3L : 1e6L);
    }
}

void fill(sheaf_type type, distribution d, void *data, size_t count)
{
    static const int least_scale[] = {[SHEAF_F16] = -25, [SHEAF_F32] = -150, [SHEAF_F64] = -1080};
    int scale = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || random_below(1500) == 0)
            scale = least_scale[type] + (int)random_below(top_scale(type) - least_scale[type]);
        set_element(type, data, i, draw(type, d, scale));
    }
    for (size_t i = 0; d == CANCELLING && i < count / 3; i++) {
        const number large = is_float(type) ? any_finite(type) : truncl(any_finite(type) / 2);
        set_element(type, data, i, large);
        set_element(type, data, count - 1 - i, -large);
    }
}

void *samples(sheaf_type type, distribution d, size_t count)
{
    void *data = scratch(count * sheaf_type_size(type));
    fill(type, d, data, count);
    return data;
}

sheaf_view random_view(sheaf_type type, distribution d, size_t count)
{
    return sheaf_array(type, samples(type, d, count), count);
}

void *guarded(size_t bytes, bool at_end)
{
    static char *room;
    if (!room) {
        char *all =
            mmap(NULL, 3 * (size_t)GUARDED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(all != MAP_FAILED);
        room = all + GUARDED_BYTES;
        assert_int_equal(mprotect(room, GUARDED_BYTES, PROT_READ | PROT_WRITE), 0);
    }
    assert_in_range(bytes, 0, GUARDED_BYTES);
    return at_end ? room + GUARDED_BYTES - bytes : room;
}
