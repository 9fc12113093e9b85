/* Rounds the formulas of narrow cells, a cell in each lane. Each formula is computed to about 100
 * bits, with a bound on the error. If every value within the bound rounds to the same double, so
 * does the exact result. Otherwise the lane is NaN, and the host computes that cell in wide
 * integers.
 *
 * The bound is zero where no step rounded, so that exact ties are decided here too. They are
 * common: the mean of 16 values has only a few bits more than a double. */
#ifndef SHEAF_COMMON_ESTIMATE_H
#define SHEAF_COMMON_ESTIMATE_H

#include "common/formula.h"
#include "common/limbs.h"

/* The value lies within `error` of high + low, and low is at most a few units in high's last
 * place. */
typedef struct estimate {
    wide_real high, low, error;
} estimate;

/* A bound on the relative rounding error of one operation on estimates. */
#define STEP_ERROR 0x1p-98

INLINE wide_bits is_nonzero(wide_real v) { return MASK(wide_bits, v != 0); }

/* Outside 2^-400 to 2^400, an operation might overflow, or its rounding error might underflow. */
INLINE wide_bits is_tiny(wide_real v)
{
    return is_nonzero(v) & MASK(wide_bits, wide_abs(v) < 0x1p-400);
}
INLINE wide_bits is_out_of_range(wide_real v)
{
    return is_tiny(v) | MASK(wide_bits, wide_abs(v) > 0x1p400);
}

INLINE wide_real nan_where(wide_bits is_unsure, wide_real v)
{
    return AS(wide_real, AS(wide_bits, v) | is_unsure);
}

INLINE wide_real step_error(wide_bits is_inexact, wide_real result)
{
    return AS(wide_real, AS(wide_bits, wide_abs(result) * STEP_ERROR) & is_inexact);
}

INLINE estimate estimate_of_limbs(sum_kind kind, limbs l)
{
    l = renormalised(kind, l);
    if (kind != SUM_OF_VALUES)
        l = renormalised(kind, l);
    return (estimate){nan_where(is_out_of_range(l.limb[0]), l.limb[0]), l.limb[1],
                      wide_abs(l.limb[2]) + wide_abs(l.limb[3])};
}

INLINE estimate exact_estimate(wide_real v) { return (estimate){v, wide_of(0), wide_of(0)}; }

/* b must have no error. */
INLINE estimate estimate_product(estimate a, estimate b)
{
    const wide_real high = a.high * b.high;
    const wide_real low = product_error(a.high, b.high, high) + (a.high * b.low + a.low * b.high);
    return (estimate){high, low,
                      step_error(is_nonzero(a.low) | is_nonzero(b.low), high) +
                          a.error * wide_abs(b.high)};
}

INLINE estimate estimate_difference(estimate a, estimate b)
{
    const wide_real from_highs = two_sum(&a.high, -b.high);
    const wide_real from_lows = two_sum(&a.low, -b.low);
    const wide_real from_both = two_sum(&a.low, from_highs);
    const wide_real low = two_sum(&a.high, a.low);
    return (estimate){nan_where(is_out_of_range(a.high), a.high), low,
                      a.error + b.error + wide_abs(from_lows) + wide_abs(from_both)};
}

/* b must have no error. The remainder of the first division is exactly a double. With `is_mean`, a
 * has no error either and b is a count, so the terms for those errors are skipped. */
INLINE estimate estimate_quotient(estimate a, estimate b, bool is_mean)
{
    const wide_real high = a.high / b.high;
    const wide_real back = high * b.high;
    wide_real rest = (a.high - back) - product_error(high, b.high, back);
    wide_bits is_inexact = checked_sum(&rest, a.low);
    wide_real inherited = ZERO_VECTOR;
    if (!is_mean) {
        rest -= high * b.low;
        is_inexact |= is_nonzero(b.low) | is_nonzero(a.error);
        inherited =
            nan_where(is_nonzero(a.error) & ~is_nonzero(a.high), a.error / wide_abs(b.high));
    }
    const wide_real low = rest / b.high;
    is_inexact |= is_tiny(rest) | MASK(wide_bits, low * b.high != rest) |
                  is_nonzero(product_error(low, b.high, rest));
    return (estimate){high, low,
                      is_mean ? step_error(is_inexact, high)
                              : step_error(is_inexact, high) + inherited};
}

INLINE estimate estimate_sqrt(estimate a)
{
    const wide_real high = wide_sqrt(a.high);
    const wide_real square = high * high;
    const wide_real rest = (a.high - square) - product_error(high, high, square) + a.low;
    const wide_real inverse = 1 / wide_select(is_nonzero(high), high, wide_of(1));
    return (estimate){high, 0.5 * rest * inverse, high * STEP_ERROR + a.error * inverse};
}

/* The divisor of a variance or a covariance. */
INLINE estimate variance_divisor(formula f, wide_real n)
{
    const wide_real freedom = nan_where(MASK(wide_bits, n <= (double)f.ddof), n - (double)f.ddof);
    return estimate_product(exact_estimate(n), exact_estimate(freedom));
}

/* The nearest double, or NaN if the error bound leaves that in doubt. `is_for_narrower` says that
 * the caller will round it again, to a narrower type. That is wrong only for an inexact double that
 * lies halfway between two narrower values, so an inexact double whose low bits are zeros also
 * becomes NaN. */
INLINE wide_real round_estimate(estimate e, bool is_for_narrower)
{
    const wide_real slack = 2 * e.error + step_error(is_nonzero(e.error), e.high);
    const wide_real result = e.high + (e.low + slack);
    wide_bits is_unsure = MASK(wide_bits, result != e.high + (e.low - slack));
    if (is_for_narrower) {
        const wide_bits is_inexact = is_nonzero(e.error) | checked_sum(&e.high, e.low);
        is_unsure |= is_inexact & MASK(wide_bits, AS(wide_bits, result) << 36 == 0);
    }
    return nan_where(is_unsure, result + 0.0); /* an exact zero is +0 */
}

#endif
