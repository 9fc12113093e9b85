#include "widen.h"

#include <string.h>

#define WIDEN(from, to)                                                         \
    _Pragma("omp simd") for (size_t i = 0; i < count; i++)((to *)elements)[i] = \
        (to)((const from *)stored)[i]

/* In an f32's place, the bits of a finite f16 give 2^-112 of its value. Those of a small one would
 * be subnormal there, which is slow, so it is scaled as an integer. */
static void widen_halves(const uint16_t *stored, size_t count, uint32_t *elements)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        const int32_t size = stored[i] & 0x7FFF;
        const float small = (float)size * 0x1p-24F;
        const uint32_t usual = (uint32_t)(size << 13) + (size >= 0x7C00 ? 224U << 23 : 112U << 23);
        const uint32_t is_small = size < 1024 ? UINT32_MAX : 0;
        uint32_t small_bits = 0;
        memcpy(&small_bits, &small, sizeof small);
        elements[i] =
            (small_bits & is_small) | (usual & ~is_small) | (uint32_t)(stored[i] >> 15) << 31;
    }
}

static bool copy_if_signless(const uint64_t *stored, size_t count, uint64_t *elements)
{
    uint64_t all = 0;
#pragma omp simd reduction(| : all)
    for (size_t i = 0; i < count; i++)
        all |= elements[i] = stored[i];
    return all <= INT64_MAX;
}

bool widen(dtype d, const void *stored, size_t count, sheaf_type type, void *elements)
{
    if (d.swapped || type != natural_type(d) || (d.kind == 'f' && d.size != 2))
        return false;
    if (d.size == 8)
        return copy_if_signless(stored, count, elements);
    if (d.kind == 'f') {
        widen_halves(stored, count, elements);
    } else if (d.size == 4) { // NOLINT(bugprone-branch-clone): the types differ
        WIDEN(uint32_t, int64_t);
    } else if (d.kind == 'i' && d.size == 2) {
        WIDEN(int16_t, int32_t);
    } else if (d.kind == 'i') {
        WIDEN(int8_t, int32_t);
    } else if (d.size == 2) {
        WIDEN(uint16_t, int32_t);
    } else {
        WIDEN(uint8_t, int32_t);
    }
    return true;
}
