/* The reductions of plain arrays on a CPU device. Each group is one item, which cuts its range into
 * tiles, and runs the CPU's own kernels on each tile while it is in the cache.
 *
 * The sums of products are built for f64 alone, and take operands of any kind. */
#define USES_VECTORS
#include "device/input.h"
#include "device/pairs.h"

#if CPU_SHAPE
#include "common/exponent_range.h"
#include "cpu/fold.h"
#include "cpu/locate.h"
#if ELEM_FLOAT
#include "cpu/fast_sum.h"
#include "cpu/float_sum.h"
#include "cpu/scaled_product.h"
#else
#include "cpu/integer_sum.h"
#endif
#define HAS_PRODUCTS (ELEM_FLOAT && ELEM_BITS == 64)
#if HAS_PRODUCTS
#include "cpu/product_sum.h"
#endif

enum { TILE = 2048 };

typedef struct tile {
    factor x, y;
    size_t count;
    __global const long *indices; /* or null */
    long first_index;
} tile;

INLINE elem_bits fold_tile(binary_op op, __global const elem_bits *x, size_t count)
{
    switch (op) {
    case OP_MIN: return fold(OP_MIN, x, count, lookahead_from(x));
    case OP_MAX: return fold(OP_MAX, x, count, lookahead_from(x));
#if !ELEM_FLOAT
    case OP_PRODUCT: return fold(OP_PRODUCT, x, count, lookahead_from(x));
    case OP_AND: return fold(OP_AND, x, count, lookahead_from(x));
    case OP_OR: return fold(OP_OR, x, count, lookahead_from(x));
#endif
    default: return fold(OP_XOR, x, count, lookahead_from(x));
    }
}

static word_pair merged_with_tile(uint r, word_pair so_far, tile t)
{
    __global const elem_bits *x = t.x.array;
#if ELEM_FLOAT
    if (r == REDUCE_FAST_SUM)
        return merged(r, so_far, pair_of(as_ulong(fast_sum(x, t.count, lookahead_from(x))), 0));
    if (is_scaled(r)) {
        const scaled s = scaled_product(x, t.count);
        return merged(r, so_far, pair_of(s.significand, s.exponent));
    }
#endif
    const elem_bits folded = fold_tile(op_of(r), x, t.count);
    word_pair own = encoded(r, pair_of(folded, 0));
    /* The tile is searched for the index only if its extreme is at least as good as the best so
     * far. */
    if (has_index(r) && merged(r, so_far, own).first == own.first)
        own.second = least_index(x, 0, t.count, folded, t.indices, t.first_index, NULL);
    return merged(r, so_far, own);
}

static void sum_tile(uint sum, tile t, __global long *cells, exponent_range *guesses,
                     __global elem_bits *work)
{
    __global const elem_bits *x = t.x.array;
    if (sum == REDUCE_X) {
#if ELEM_FLOAT
        float_sum(x, t.count, cells, F64_ORIGIN, guesses, lookahead_from(x));
#else
        integer_sum(x, t.count, 0, cells, 0, lookahead_from(x));
#endif
        return;
    }
#if HAS_PRODUCTS
    t.x.power = x_power_of(sum);
    t.y.power = y_power_of(sum);
    const monomial m = {t.x, t.y};
    product_sum(m, t.count, cells, guesses, work, lookahead_from(x));
#endif
}

INLINE long offset_at(const batch_layout *layout, uint which, size_t i)
{
    const stream_layout *s = &layout->streams[which];
    return s->origin + (long)i * s->step + (long)(layout->begin + i) * s->strides[0];
}

__kernel void reduce_tiles(INPUT, __global const char *ranges, __global char *partials,
                           __global char *work, const reduce_header header)
{
    const batch_layout *layout = &header.layout;
    const range own = own_range(layout->count, header.has_ranges, ranges + header.ranges_at);
    const uint length = pairs_before(header.wanted, REDUCTIONS, ELEM_FLOAT);
    const size_t longest = popcount(header.wanted) > 1 ? TILE : own.count;
    __global word_pair *partial =
        (__global word_pair *)(partials + header.partials_at) + get_group_id(0) * length;
    exponent_range guesses[REDUCTIONS - FIRST_SUM][PRODUCT_PIECES] = {{{0, 0}}};
    word_pair pairs[FIRST_SUM];
    for (uint r = 0; r < FIRST_SUM; r++)
        pairs[r] = identity_of(r);
    for (uint i = 0; i < length; i++)
        partial[i] = pair_of(i == 0 ? own.count : 0, 0);

    for (size_t i = own.begin; i < own.begin + own.count; i += longest) {
        const long index = offset_at(layout, STREAM_INDEX, i);
        const tile t = {{value_bytes + offset_at(layout, STREAM_VALUES, i),
                         layout->streams[STREAM_VALUES].kind},
                        {second_bytes + offset_at(layout, STREAM_SECOND, i),
                         layout->streams[STREAM_SECOND].kind},
                        lesser(longest, own.begin + own.count - i),
                        layout->streams[STREAM_INDEX].step != 0
                            ? (__global const long *)(index_bytes + index)
                            : NULL,
                        index};
        DO_NOT_UNROLL
        EACH_WANTED (r, header.wanted, FIRST_SUM, REDUCTIONS)
            sum_tile(r, t, (__global long *)(partial + pairs_before(header.wanted, r, ELEM_FLOAT)),
                     guesses[r - FIRST_SUM],
                     (__global elem_bits *)(work + header.work_at) +
                         get_group_id(0) * PRODUCT_WORK);
        DO_NOT_UNROLL
        EACH_WANTED (r, header.wanted, 0, FIRST_SUM)
            pairs[r] = merged_with_tile(r, pairs[r], t);
    }
    EACH_WANTED (r, header.wanted, 0, FIRST_SUM)
        partial[pairs_before(header.wanted, r, ELEM_FLOAT)] = decoded(r, pairs[r]);
}

#endif
