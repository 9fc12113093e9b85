/* Any set of reductions, in one read of a batch. Each group takes a range, and leaves a partial. */
#include "device/item_sum.h"
#include "device/pairs.h"

#define REDUCE                                                                        \
    INPUT, __global const char *ranges, __global char *partials, __global char *work, \
        const reduce_header header

/* A work-item's running results. The compiler removes the entries that a kernel never wants, so
 * they take no registers. */
typedef struct totals {
    uint count;
    word_pair pairs[FIRST_SUM];
    item_sum sums[REDUCTIONS - FIRST_SUM];
} totals;

/* What the items of a group share: their partial in 32-bit words, and room for a tree reduction. */
typedef struct group {
    uint wanted;
    uint x_kind;
    bool takes_magnitudes;
    __local uint *words;
    __local word_pair *results;
} group;

enum { WORDS_PER_PAIR = 4 };

INLINE __local uint *words_of(group g, uint r)
{
    return g.words + WORDS_PER_PAIR * pairs_before(g.wanted, r, ELEM_FLOAT);
}

INLINE word_pair pair_for(uint r, operand x, long index)
{
#if HAS_WIDE_REAL
    if (r == REDUCE_FAST_SUM)
        return pair_of(as_ulong(real_of(x)), 0);
#endif
    if (is_scaled(r)) {
        const scaled s = scaled_of((elem_bits)x.bits, 0);
        return pair_of(s.significand, s.exponent);
    }
    const ulong flip = is_ordered(r) && x.kind == KIND_U64 ? (ulong)1 << 63 : 0;
    return encoded(r, pair_of((elem_bits)(x.bits ^ flip), index));
}

INLINE operand magnitude_of(operand x)
{
    const operand magnitude = {ELEM_FLOAT ? x.bits & ~(ulong)SIGN_BIT
                                          : (ulong)with_sign(x.bits, (long)x.bits < 0),
                               ELEM_FLOAT ? x.kind : KIND_U64};
    return magnitude;
}

INLINE void add_values(totals *t, group g, operand *x, uint count, operand y, long index)
{
    t->count += count;
    UNROLL
    for (uint i = 0; i < count; i++)
        if (g.takes_magnitudes)
            x[i] = magnitude_of(x[i]);
    UNROLL
    EACH_WANTED (r, g.wanted, 0, FIRST_SUM) {
        UNROLL
        for (uint i = 0; i < count; i++)
            t->pairs[r] = merged(r, t->pairs[r], pair_for(r, x[i], index));
    }
    UNROLL
    EACH_WANTED (r, g.wanted, FIRST_SUM, REDUCTIONS)
        item_sum_add(&t->sums[r - FIRST_SUM], r, words_of(g, r), x, count, y);
}

/* 16 bytes is the widest load that neighbouring items coalesce. A step is two of them. */
enum { LOAD_BYTES = 16, STEP_VALUES = 2 * LOAD_BYTES / sizeof(elem_bits) };

/* The next step's loads are under way while this one is added. */
INLINE void add_steps(totals *t, group g, __global const ulong2 *loads, uint steps)
{
    if (get_local_id(0) >= steps)
        return;
    ulong2 front = loads[get_local_id(0)];
    ulong2 back = loads[steps + get_local_id(0)];
    ACROSS_GROUP (step, steps) {
        const ulong words[] = {front.x, front.y, back.x, back.y};
        const uint next = step + get_local_size(0);
        if (next < steps) {
            front = loads[next];
            back = loads[steps + next];
        }
        operand x[STEP_VALUES];
        UNROLL
        for (uint i = 0; i < STEP_VALUES; i++) {
            const elem_bits bits = words[i * ELEM_BITS / 64] >> i * ELEM_BITS % 64;
            x[i].bits = ELEM_FLOAT ? (ulong)bits : (ulong)(long)(elem_key)bits;
            x[i].kind = g.x_kind;
        }
        add_values(t, g, x, STEP_VALUES, x[0], 0);
    }
}

INLINE void begin_group(totals *t, group g)
{
    const totals zeros = {0};
    *t = zeros;
    UNROLL
    for (uint r = 0; r < FIRST_SUM; r++)
        t->pairs[r] = identity_of(r);
    ACROSS_GROUP (i, WORDS_PER_PAIR * pairs_before(g.wanted, REDUCTIONS, ELEM_FLOAT))
        g.words[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void end_group(totals *t, group g, __global word_pair *partials)
{
    const uint length = pairs_before(g.wanted, REDUCTIONS, ELEM_FLOAT);
    __global word_pair *partial = partials + get_group_id(0) * length;
    uint next = 1;
    if (t->count > 0)
        atomic_add(g.words, t->count);
    UNROLL
    EACH_WANTED (r, g.wanted, FIRST_SUM, REDUCTIONS)
        item_sum_flush(&t->sums[r - FIRST_SUM], r, words_of(g, r));
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint rest = g.wanted & (ONLY(FIRST_SUM) - 1); rest != 0; rest &= rest - 1, next++) {
        const uint first = popcount((ulong)(~rest & (rest - 1)));
        word_pair own = t->pairs[0];
        UNROLL
        EACH_WANTED (r, g.wanted, 1, FIRST_SUM)
            own = r == first ? t->pairs[r] : own;
        own = merged_in_group(first, own, g.results);
        if (get_local_id(0) == 0)
            partial[next] = decoded(first, own);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    ACROSS_GROUP (i, length) {
        __local const uint *w = g.words + WORDS_PER_PAIR * i;
        if (i == 0 || i >= next)
            partial[i] = pair_of((ulong)w[1] << 32 | w[0], (ulong)w[3] << 32 | w[2]);
    }
}

/* A plain array is read in steps of wide loads, if `has_steps`. Its unaligned ends, and any other
 * input, are read one element at a time. */
INLINE void add_range(totals *t, group g, const reduce_header *h, const input_buffers *in,
                      range own, bool has_steps)
{
    uint head = 0;
    uint stepped = 0;
    if (has_steps && h->is_plain) {
        __global const elem_bits *values =
            (__global const elem_bits *)(in->of[STREAM_VALUES] +
                                         place_of(&h->layout, own.begin).offsets[STREAM_VALUES]);
        head = lesser((0 - (size_t)values) % LOAD_BYTES / sizeof(elem_bits), own.count);
        stepped = (own.count - head) / STEP_VALUES * STEP_VALUES;
        add_steps(t, g, (__global const ulong2 *)(values + head), stepped / STEP_VALUES);
    }
    ACROSS_GROUP (i, own.count - stepped) {
        element e = element_at(&h->layout, in, own.begin + i + (i < head ? 0 : stepped));
        e.x.kind = g.x_kind;
        if (e.is_kept)
            add_values(t, g, &e.x, 1, e.y, index_of(&h->layout, in, &e));
    }
}

INLINE uint x_kind_of(const batch_layout *layout)
{
    if (ELEM_FLOAT)
        return ELEM_BITS == 32 ? KIND_F32 : KIND_F64;
    return ELEM_BITS == 64 && layout->streams[STREAM_VALUES].kind == KIND_U64 ? KIND_U64 : KIND_I64;
}

#define NOT_FOR_TYPE (ELEM_FLOAT ? ONLY_FOLDS & ~ONLY_EXTREMES : ONLY(REDUCE_FAST_SUM))

#define REDUCE_KERNEL(name, possible, has_steps)                                                \
    __kernel void name(REDUCE)                                                                  \
    {                                                                                           \
        GROUP_SHARED uint words[WORDS_PER_PAIR * MOST_PAIRS];                                   \
        GROUP_SHARED word_pair results[CPU_SHAPE ? 1 : LARGEST_GROUP];                          \
        const input_buffers in = INPUT_BUFFERS;                                                 \
        const group g = {header.wanted & (possible) & ~NOT_FOR_TYPE, x_kind_of(&header.layout), \
                         (possible)&ONLY(REDUCE_X) && header.takes_magnitudes, words, results}; \
        totals t;                                                                               \
        begin_group(&t, g);                                                                     \
        add_range(&t, g, &header, &in,                                                          \
                  own_range(header.layout.count, header.has_ranges, ranges + header.ranges_at), \
                  has_steps);                                                                   \
        end_group(&t, g, (__global word_pair *)(partials + header.partials_at));                \
    }

REDUCE_KERNEL(reduce_folds, ONLY_FOLDS, !CPU_SHAPE)
REDUCE_KERNEL(reduce_sums, ONLY_SUMS, !CPU_SHAPE)
REDUCE_KERNEL(reduce_moments, ONLY_MOMENTS, !CPU_SHAPE && uses_limbs(REDUCE_XX))
REDUCE_KERNEL(reduce_any, ONLY(REDUCTIONS) - 1, false)
