/* Wide sums: fixed-point numbers long enough that adding never rounds.
 *
 * A wide sum is an array of int64_t cells. The first two count infinities of either sign, a NaN
 * being one of each. The rest are digits of 32 bits, lowest first, whose spare upper bits let
 * carrying be put off. Merging two sums is therefore adding them cell by cell. A *position* is a
 * bit's number in the digits, and a sum's *origin* is the position worth 1. */
#ifndef SHEAF_COMMON_WIDE_H
#define SHEAF_COMMON_WIDE_H

#include "base/portable.h"

enum { CELL_PLUS_INFINITY, CELL_MINUS_INFINITY, CELL_DIGITS };

enum {
    DIGIT_BITS = 32,
    F64_ORIGIN = 1074,           /* the least double is 2^-1074 */
    F64_SPAN = F64_ORIGIN + 1024 /* and the greatest is below 2^1024 */
};

/* The cells needed for up to 2^64 terms of that many bits. The last three are there because
 * wide_add always writes three cells. */
#define WIDE_CELLS(bits) (CELL_DIGITS + ((bits) + 64) / DIGIT_BITS + 3)

/* The cells of a sum of products of `degree` doubles, and of a plain sum of integers. */
#define REAL_CELLS(degree) WIDE_CELLS((degree)*F64_SPAN)
#define INTEGER_CELLS WIDE_CELLS(64)

/* What adding a 64-bit integer at some position adds to three cells in a row. */
typedef struct wide_share {
    size_t cell;
    int64_t low, middle, high;
} wide_share;

INLINE wide_share wide_share_of(int64_t value, int32_t position)
{
    const uint32_t shift = (uint32_t)position % DIGIT_BITS;
    const int64_t upper = value >> (DIGIT_BITS - shift);
    const wide_share share = {CELL_DIGITS + (uint32_t)position / DIGIT_BITS,
                              (uint32_t)((uint64_t)value << shift), (uint32_t)upper,
                              upper >> DIGIT_BITS};
    return share;
}

INLINE void wide_add(GLOBAL int64_t *cells, int64_t value, int32_t position)
{
    const wide_share share = wide_share_of(value, position);
    cells[share.cell] += share.low;
    cells[share.cell + 1] += share.middle;
    cells[share.cell + 2] += share.high;
}

#endif
