/* Writes one part's result for each cell. If the device cannot round some result, it sets
 * has_failed in the status, and the host computes them all instead. Part of cells.cl. */
#ifndef SHEAF_DEVICE_ROUND_CELLS_H
#define SHEAF_DEVICE_ROUND_CELLS_H

#include "common/estimate.h"

#define UNSURE as_double(~(ulong)0)

INLINE limbs source_of(const round_header *h, __global const ulong *words, uint number)
{
    const uint sum = h->reductions[number];
    const uint first = words_before(h->wanted, sum);
    limbs l;
    UNROLL
    for (uint j = 0; j < MOST_LIMBS; j++)
        l.limb[j] = j < words_in_cell(sum) ? as_double(words[(first + j) * h->cell_count]) : 0;
    return l;
}

INLINE estimate estimate_of(limbs l) { return estimate_of_limbs(SUM_OF_PRODUCTS, l); }

/* n Sxy - Sx Sy with nothing rounded. It is needed where the two terms nearly cancel, as when a
 * cell's values are almost equal. */
INLINE estimate exact_comoment(limbs xy, limbs x, limbs y, double n)
{
    limbs l = {{0}};
    ulong faults = 0;
    UNROLL
    for (uint j = 0; j < MOST_LIMBS; j++) {
        faults |= limbs_add(SUM_OF_PRODUCTS, &l, xy.limb[j], n);
        faults |= limbs_add(SUM_OF_PRODUCTS, &l, -x.limb[j / 2], y.limb[j % 2]);
        l = renormalised(SUM_OF_PRODUCTS, l);
    }
    return faults != 0 ? exact_estimate(UNSURE) : estimate_of(l);
}

INLINE double rounded_variance(const round_header *h, estimate dividend, double n)
{
    const estimate ratio =
        estimate_quotient(dividend, variance_divisor(h->rounded_formula, n), false);
    return round_estimate(h->rounded_formula.kind == FORMULA_STDDEV ? estimate_sqrt(ratio) : ratio,
                          h->output_kind == KIND_F32);
}

INLINE double rounded_formula(const round_header *h, __global const ulong *words, double n)
{
    const uint kind = h->rounded_formula.kind;
    const bool is_for_narrower = h->output_kind == KIND_F32;
    const limbs first = source_of(h, words, 0);
    if (kind == FORMULA_SUM)
        return round_estimate(estimate_of(first), is_for_narrower);
    if (kind == FORMULA_MEAN)
        return round_estimate(estimate_quotient(estimate_of(first), exact_estimate(n), true),
                              is_for_narrower);
    const limbs x = source_of(h, words, 1);
    if (kind == FORMULA_WEIGHTED_MEAN)
        return round_estimate(estimate_quotient(estimate_of(first), estimate_of(x), false),
                              is_for_narrower);
    const limbs y = kind == FORMULA_COVARIANCE ? source_of(h, words, 2) : x;
    const double result = rounded_variance(
        h,
        estimate_difference(estimate_product(estimate_of(first), exact_estimate(n)),
                            estimate_product(estimate_of(x), estimate_of(y))),
        n);
    return result == result ? result : rounded_variance(h, exact_comoment(first, x, y, n), n);
}

INLINE bool put_real(const round_header *h, double value, ulong *bits)
{
    if (h->output_kind == KIND_F32)
        *bits = value == value ? as_uint((float)value) : 0x7FC00000;
    else
        *bits = value == value ? as_ulong(value) : QUIET_NAN_BITS;
    return true;
}

INLINE bool put_integer(const round_header *h, operand value, ulong *bits)
{
    const long as_signed = value.bits;
    *bits = value.bits;
    if (h->has_real_output)
        return real_of(value) == real_of(value) && put_real(h, real_of(value), bits);
    if (value.kind == KIND_U64 && as_signed < 0)
        return h->output_kind == KIND_U64;
    return as_signed >= h->least && as_signed <= h->greatest;
}

INLINE bool put_formula(const round_header *h, __global const ulong *words, double n, ulong *bits)
{
    const uint both_infinities = FLAG_PLUS_INFINITY | FLAG_MINUS_INFINITY;
    const uint kind = h->rounded_formula.kind;
    const bool is_second_moment =
        kind == FORMULA_VARIANCE || kind == FORMULA_STDDEV || kind == FORMULA_COVARIANCE;
    bool is_nan = is_second_moment && n <= (double)h->rounded_formula.ddof;
    uint any_flags = 0;
    UNROLL
    for (uint i = 0; i < 3; i++) {
        const uint flags = i < h->reduction_count ? words[WORD_OF_FLAGS * h->cell_count] >>
                                                            flag_shift(h->reductions[i]) &
                                                        (ONLY(FLAGS_PER_SUM) - 1)
                                                  : 0;
        is_nan |= (flags & both_infinities) == both_infinities;
        any_flags |= flags;
    }
    if (is_nan)
        return put_real(h, UNSURE, bits);
    const double result = any_flags != 0 ? UNSURE : rounded_formula(h, words, n);
    if (h->has_real_output)
        return result == result && put_real(h, result, bits);
    return fabs(result) < 0x1p53 && put_integer(h, operand_of((long)result, KIND_I64), bits);
}

INLINE bool put_result(const round_header *h, __global const ulong *words, ulong *bits)
{
    const operand count = {words[WORD_OF_COUNT * h->cell_count], KIND_I64};
    *bits = h->of_empty_cell;
    if (count.bits == 0)
        return h->takes_empty_cells;
    if (h->result == RESULT_OF_FORMULA)
        return put_formula(h, words, real_of(count), bits);
    if (h->result == RESULT_OF_COUNT)
        return put_integer(h, count, bits);
    __global const ulong *best = words + words_before(h->wanted, h->reductions[0]) * h->cell_count;
    if (h->result == RESULT_OF_INDEX)
        return put_integer(h, operand_of(best[h->cell_count], KIND_I64), bits);
    const bool is_u64 = h->input_kind == KIND_U64;
    const ulong value = bits_of_extreme_key(h->reductions[0], is_float_kind(h->input_kind), *best);
    return is_float_kind(h->input_kind)
               ? put_real(h, as_double(value), bits)
               : put_integer(h,
                             operand_of(value ^ (ulong)is_u64 << 63, is_u64 ? KIND_U64 : KIND_I64),
                             bits);
}

__kernel void round_cells(__global const ulong *cells, __global char *results,
                          __global cell_status *status, const round_header header)
{
    ACROSS_BATCH (i, header.cell_count) {
        __global char *to = results + header.first_at + i * header.stride;
        ulong bits = 0;
        if (!put_result(&header, cells + i, &bits))
            atomic_max(&status->has_failed, 1U);
        else if (header.width == 8)
            *(__global ulong *)to = bits;
        else if (header.width == 4)
            *(__global uint *)to = (uint)bits;
        else if (header.width == 2)
            *(__global ushort *)to = (ushort)bits;
        else
            *to = (char)bits;
    }
}

#endif
