#include "block.h"

#include <math.h>

// NOLINTBEGIN(bugprone-branch-clone,bugprone-macro-parentheses): the branches differ in their types

/* Runs LOOP(type) for the C type of a dtype, or OTHERWISE if there is none. */
#define WITH_C_TYPE(d, LOOP, OTHERWISE)                                \
    switch (((d).kind == 'b' ? 'u' : (d).kind) * 32 + (int)(d).size) { \
    case 'i' * 32 + 1: LOOP(int8_t); break;                            \
    case 'i' * 32 + 2: LOOP(int16_t); break;                           \
    case 'i' * 32 + 4: LOOP(int32_t); break;                           \
    case 'i' * 32 + 8: LOOP(int64_t); break;                           \
    case 'u' * 32 + 1: LOOP(uint8_t); break;                           \
    case 'u' * 32 + 2: LOOP(uint16_t); break;                          \
    case 'u' * 32 + 4: LOOP(uint32_t); break;                          \
    case 'u' * 32 + 8: LOOP(uint64_t); break;                          \
    case 'f' * 32 + 4: LOOP(float); break;                             \
    case 'f' * 32 + 8: LOOP(double); break;                            \
    default: OTHERWISE;                                                \
    }

#define FOR_EACH_ELEMENT _Pragma("omp simd") for (size_t i = 0; i < count; i++)
#define ELEMENT(type) ((const type *)elements)[i]

void block_free(block *b)
{
    free(b->elements.bytes);
    free(b->text.bytes);
    free(b->flags.bytes);
}

uint8_t *block_flags(block *b, size_t capacity)
{
    if (!b->has_flags)
        memset(reserve(&b->flags, capacity), 1, capacity);
    b->has_flags = true;
    return b->flags.bytes;
}

sheaf_view view_of_strings(const block *b)
{
    const size_t *offsets = b->elements.bytes;
    return sheaf_strings(b->text.bytes, offsets[b->count],
                         sheaf_array(SHEAF_I64, offsets, b->count + 1));
}

size_t count_missing(const block *b)
{
    size_t present = 0;
    if (!b->has_flags)
        return 0;
    /* Bytes are summed fastest in a byte, so each sum is kept below 256. */
    for (size_t first = 0; first < b->count; first += 240) {
        const uint8_t *flags = flags_of(b) + first;
        const size_t count = lesser(240, b->count - first);
        uint8_t sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < count; i++)
            sum = (uint8_t)(sum + flags[i]);
        present += sum;
    }
    return b->count - present;
}

static void append_present_strings(block *to, const block *from)
{
    const size_t *theirs = from->elements.bytes;
    size_t *ours = reserve(&to->elements, (to->count + from->count + 1) * sizeof *ours);
    ours[0] = 0;
    char *text = reserve(&to->text, ours[to->count] + theirs[from->count]);
    for (size_t i = 0; i < from->count; i++) {
        if (from->has_flags && !flags_of(from)[i])
            continue;
        memcpy(text + ours[to->count], (char *)from->text.bytes + theirs[i],
               theirs[i + 1] - theirs[i]);
        ours[to->count + 1] = ours[to->count] + theirs[i + 1] - theirs[i];
        to->count++;
    }
}

void append_present(block *to, const block *from, sheaf_type type)
{
    if (type == SHEAF_STRING) {
        append_present_strings(to, from);
        return;
    }
    const size_t size = sheaf_type_size(type);
    char *elements = reserve(&to->elements, (to->count + from->count) * size);
    for (size_t first = 0; first < from->count;) {
        const uint8_t *missing =
            from->has_flags ? memchr(flags_of(from) + first, 0, from->count - first) : NULL;
        const size_t end = missing ? (size_t)(missing - flags_of(from)) : from->count;
        memcpy(elements + to->count * size, (char *)from->elements.bytes + first * size,
               (end - first) * size);
        to->count += end - first;
        first = end + 1;
    }
}

static void mark_one_by_one(block *b, dtype d, comparison c, number limit)
{
    uint8_t *flags = b->flags.bytes;
    for (size_t i = 0; i < b->count; i++) {
        const number n = number_load(d, (char *)b->elements.bytes + i * d.size);
        if (c == IF_BELOW   ? n < limit
            : c == IF_ABOVE ? n > limit
                            : n == limit || (isnan(n) && isnan(limit)))
            flags[i] = 0;
    }
}

#define MARK(type)                                                          \
    do {                                                                    \
        const type bound = (type)limit;                                     \
        if (c == IF_BELOW)                                                  \
            FOR_EACH_ELEMENT flags[i] &= !(ELEMENT(type) < bound);          \
        else if (c == IF_ABOVE)                                             \
            FOR_EACH_ELEMENT flags[i] &= !(ELEMENT(type) > bound);          \
        else if (isnan(limit))                                              \
            FOR_EACH_ELEMENT flags[i] &= (double)ELEMENT(type) <= INFINITY; \
        else                                                                \
            FOR_EACH_ELEMENT flags[i] &= ELEMENT(type) != bound;            \
    } while (0)

void mark_missing(block *b, dtype d, comparison c, number limit)
{
    const size_t count = b->count;
    const void *elements = b->elements.bytes;
    uint8_t *flags = block_flags(b, count);
    WITH_C_TYPE(d, MARK, mark_one_by_one(b, d, c, limit))
}

void swap_bytes(block *b, size_t element_size)
{
    const size_t count = b->count;
    void *elements = b->elements.bytes;
    if (element_size == 2) {
        FOR_EACH_ELEMENT((uint16_t *)elements)[i] = __builtin_bswap16(ELEMENT(uint16_t));
    } else if (element_size == 4) {
        FOR_EACH_ELEMENT((uint32_t *)elements)[i] = __builtin_bswap32(ELEMENT(uint32_t));
    } else if (element_size == 8) {
        FOR_EACH_ELEMENT((uint64_t *)elements)[i] = __builtin_bswap64(ELEMENT(uint64_t));
    } else if (element_size == 16) {
        for (uint64_t *pair = elements; pair < (uint64_t *)elements + 2 * count; pair += 2) {
            const uint64_t first = pair[0];
            pair[0] = __builtin_bswap64(pair[1]);
            pair[1] = __builtin_bswap64(first);
        }
    }
}

/* In an f32's place, the bits of a finite f16 give 2^-112 of its value. Those of a small one would
 * be subnormal there, which is slow, so it is scaled as an integer. */
static void widen_halves(const uint16_t *halves, size_t count, uint32_t *to)
{
    FOR_EACH_ELEMENT
    {
        const int32_t size = halves[i] & 0x7FFF;
        const float small = (float)size * 0x1p-24F;
        const uint32_t usual = (uint32_t)(size << 13) + (size >= 0x7C00 ? 224U << 23 : 112U << 23);
        const uint32_t is_small = size < 1024 ? UINT32_MAX : 0;
        uint32_t small_bits = 0;
        memcpy(&small_bits, &small, sizeof small);
        to[i] = (small_bits & is_small) | (usual & ~is_small) | (uint32_t)(halves[i] >> 15) << 31;
    }
}

static bool copy_if_signless(const uint64_t *elements, size_t count, uint64_t *to)
{
    uint64_t all = 0;
#pragma omp simd reduction(| : all)
    for (size_t i = 0; i < count; i++)
        all |= to[i] = elements[i];
    return all <= INT64_MAX;
}

#define TO_I32(type) FOR_EACH_ELEMENT((int32_t *)to)[i] = (int32_t)ELEMENT(type)
#define TO_I64(type) FOR_EACH_ELEMENT((int64_t *)to)[i] = (int64_t)ELEMENT(type)
#define TO_F32(type) FOR_EACH_ELEMENT((float *)to)[i] = (float)ELEMENT(type)
#define TO_F64(type) FOR_EACH_ELEMENT((double *)to)[i] = (double)ELEMENT(type)
#define TO_FLAGS(type) \
    FOR_EACH_ELEMENT((uint8_t *)to)[i] = (ELEMENT(type) != 0) & ((double)ELEMENT(type) <= INFINITY)

/* Converts a vector at a time. False for the conversions that must check each element. */
static bool widen(const block *b, dtype d, sheaf_type type, conversion how, void *to)
{
    const size_t count = b->count;
    const void *elements = b->elements.bytes;
    if (how == TO_FLAG) {
        WITH_C_TYPE(d, TO_FLAGS, return false)
    } else if (type == SHEAF_I64 && d.kind == 'u' && d.size == 8) {
        return copy_if_signless(elements, count, to);
    } else if (type == SHEAF_F32 && d.kind == 'f' && d.size == 2) {
        widen_halves(elements, count, to);
    } else if (type == SHEAF_F64 && (d.size < 8 || how == MAY_ROUND)) {
        WITH_C_TYPE(d, TO_F64, return false)
    } else if (d.kind == 'f' || d.size >= sheaf_type_size(type)) {
        return false;
    } else if (type == SHEAF_F32) {
        WITH_C_TYPE(d, TO_F32, return false)
    } else if (type == SHEAF_I32) {
        WITH_C_TYPE(d, TO_I32, return false)
    } else {
        if (type != SHEAF_I64)
            return false;
        WITH_C_TYPE(d, TO_I64, return false)
    }
    return true;
}

// NOLINTEND(bugprone-branch-clone,bugprone-macro-parentheses)

size_t convert_block(const block *b, dtype d, sheaf_type type, conversion how, void *to)
{
    const size_t size = sheaf_type_size(type);
    if (widen(b, d, type, how, to))
        return b->count;
    for (size_t i = 0; i < b->count; i++) {
        const bool is_missing = b->has_flags && !flags_of(b)[i];
        const number n = is_missing ? 0 : number_load(d, (char *)b->elements.bytes + i * d.size);
        if (!number_store(n, type, how, (char *)to + i * size))
            return i;
    }
    return b->count;
}
