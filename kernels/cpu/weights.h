/* Kernels that check, sum and split f64 weights, and that filter and partition weighted keys. */
#ifndef SHEAF_CPU_WEIGHTS_H
#define SHEAF_CPU_WEIGHTS_H

#include "common/wide.h"
#include "cpu/distribution_kernels.h"
#include "cpu/key_bounds.h"
#include "cpu/partition.h"

INLINE vec_bits load_padded(const void *array, size_t i, size_t count, elem_bits padding)
{
    const elem_bits *first = (const elem_bits *)array + i;
    return i + LANES <= count ? vec_load(first) : vec_load_some(first, count - i, padding);
}

/* As term_of_float and wide_share_of, in lanes. False if some weight is not finite. */
INLINE bool split_all_weights(const double *weights, size_t count, split_weights *to)
{
    key_bounds used = EMPTY_BOUNDS;
    vec_bits not_finite = ZERO_VECTOR;
    for (size_t i = 0; i < count; i += LANES) {
        const vec_bits bits = load_padded(weights, i, count, 0);
        const vec_bits size = bits & ~SIGN_BIT;
        const vec_bits position =
            AS(vec_bits, vec_max(AS(vec_key, size >> MANTISSA_BITS), row_of(1))) - 1;
        const vec_bits magnitude = size - (position << MANTISSA_BITS);
        const vec_bits flip = 0 - (bits >> 63);
        const vec_bits upper = magnitude >> (DIGIT_BITS - position % DIGIT_BITS);
        const vec_bits digit = position / DIGIT_BITS;
        const vec_bits shares[] = {magnitude << position % DIGIT_BITS & UINT32_MAX,
                                   upper & UINT32_MAX, upper >> DIGIT_BITS};
        prefetch_stream((const elem_bits *)weights + i, LANES);
        not_finite |= INFINITY_BITS - 1 - size;
        used.least = vec_min(used.least, AS(vec_key, digit | (size - 1) >> 63 << 62));
        used.greatest = vec_max(used.greatest, AS(vec_key, digit));
        vec_store((elem_bits *)to->digits + i, digit);
        UNROLL
        for (size_t k = 0; k < 3; k++)
            vec_store((elem_bits *)to->shares[k] + i, (shares[k] ^ flip) - flip);
    }
    to->used = span_of(used);
    return wide_sign_bits(not_finite) == 0;
}

/* Whether all are finite and not negative. Adding zero turns -0 into +0. */
INLINE bool are_weights(const double *weights, size_t count, bool *has_zero)
{
    vec_bits zeros = ZERO_VECTOR;
    vec_bits faults = ZERO_VECTOR;
    for (size_t i = 0; i < count; i += LANES) {
        const vec_bits bits =
            AS(vec_bits, AS(vec_real, load_padded(weights, i, count, ONE_BITS)) + 0.0);
        prefetch_stream((const elem_bits *)weights + i, LANES);
        faults |= bits | (INFINITY_BITS - 1 - bits);
        zeros |= bits - 1;
    }
    *has_zero = wide_sign_bits(zeros) != 0;
    return wide_sign_bits(faults) == 0;
}

/* An approximate total: the additions round, and their order is unspecified. */
INLINE double add_weights(const double *weights, size_t count)
{
    vec_real sums[2] = {ZERO_VECTOR, ZERO_VECTOR};
    double sum = 0;
    size_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        sums[0] += AS(vec_real, vec_load((const elem_bits *)weights + i));
        sums[1] += AS(vec_real, vec_load((const elem_bits *)weights + i + LANES));
    }
    sums[0] += sums[1];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[0][lane];
    for (; i < count; i++)
        sum += weights[i];
    return sum;
}

INLINE size_t put_lanes(weighted_keys to, size_t at, vec_key keys, vec_bits weights, uint32_t lanes)
{
    vec_store((elem_bits *)to.keys + at, vec_compress(AS(vec_bits, keys), lanes));
    if (to.weights)
        vec_store((elem_bits *)to.weights + at, vec_compress(weights, lanes));
    return at + count_lanes(lanes);
}

/* Keeps the keys in the span whose weights, if there are any, are not zero. The span becomes that
 * of the keys kept. `to` may be `from` or lack weights, and has room for whole vectors. */
INLINE size_t keep_within(weighted_keys from, size_t count, key_span *span, weighted_keys to)
{
    const vec_key least = row_of(span->least);
    const vec_key greatest = row_of(span->greatest);
    size_t kept = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const vec_key keys = AS(vec_key, load_padded(from.keys, i, count, 0));
        const vec_bits weights =
            from.weights ? load_padded(from.weights, i, count, 0) : vec_splat(ONE_BITS);
        const uint32_t dropped = vec_less_bits(keys, least) | vec_less_bits(greatest, keys) |
                                 vec_equal_bits(AS(vec_key, weights << 1), row_of(0));
        kept = put_lanes(to, kept, keys, weights, ~dropped & low_bits(lesser(count - i, LANES)));
    }
    key_bounds bounds = EMPTY_BOUNDS;
    for (size_t i = 0; i < kept; i += LANES)
        include_keys(&bounds, AS(vec_key, load_padded(to.keys, i, kept, (elem_bits)*to.keys)));
    *span = span_of(bounds);
    return kept;
}

/* Puts the keys below the pivot first, with their weights, and counts them. `spare` has room for a
 * vector more than all of them. */
INLINE size_t partition_weighted(weighted_keys in_place, size_t count, int64_t pivot,
                                 weighted_keys spare)
{
    size_t below = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const vec_key keys = load_row((const elem_bits *)in_place.keys + i);
        const vec_bits weights = vec_load((const elem_bits *)in_place.weights + i);
        const uint32_t lanes = vec_less_bits(keys, row_of(pivot));
        put_lanes(spare, i - below, keys, weights, ~lanes & low_bits(LANES));
        below = put_lanes(in_place, below, keys, weights, lanes);
    }
    for (; i < count; i++) {
        const int64_t key = in_place.keys[i];
        in_place.keys[below] = spare.keys[i - below] = key;
        in_place.weights[below] = spare.weights[i - below] = in_place.weights[i];
        below += key < pivot;
    }
    memcpy(in_place.keys + below, spare.keys, (count - below) * sizeof *spare.keys);
    memcpy(in_place.weights + below, spare.weights, (count - below) * sizeof *spare.weights);
    return below;
}

#endif
