/* The *reductions*: all that a device can compute together, in one read of a batch.
 *
 * A set of reductions is a mask with a bit for each. A set's partial is an array of word_pair:
 * first the count of the values that were kept, then a pair for each reduction that is not a sum,
 * then the cells of each sum. */
#ifndef SHEAF_COMMON_REDUCTIONS_H
#define SHEAF_COMMON_REDUCTIONS_H

#include "common/cells.h"
#include "common/streams.h"
#include "common/wide.h"

/* The first six have the values of binary_op. */
enum {
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_PRODUCT, /* of floats, a `scaled` */
    REDUCE_AND,
    REDUCE_OR,
    REDUCE_XOR,
    REDUCE_ARGMIN,
    REDUCE_ARGMAX,
    REDUCE_FAST_SUM,
    /* The exact sums, of the values x and the second operand y. */
    REDUCE_X,
    REDUCE_Y,
    REDUCE_XX,
    REDUCE_XY,
    REDUCE_XXY,
    REDUCTIONS,
    FIRST_SUM = REDUCE_X
};

#define ONLY(reduction) ((uint32_t)1 << (reduction))
#define SUMS_WITH_Y (ONLY(REDUCE_Y) | ONLY(REDUCE_XY) | ONLY(REDUCE_XXY))

/* With constant bounds and UNROLL, each reduction gets code and registers of its own. */
#define EACH_WANTED(r, wanted, first, end)          \
    for (uint32_t(r) = (first); (r) < (end); (r)++) \
        if (ONLY(r) & (wanted))

INLINE int32_t x_power_of(uint32_t sum)
{
    return sum == REDUCE_Y ? 0 : sum == REDUCE_XX || sum == REDUCE_XXY ? 2 : 1;
}

INLINE int32_t y_power_of(uint32_t sum) { return (ONLY(sum) & SUMS_WITH_Y) != 0; }
INLINE int32_t degree_of_sum(uint32_t sum) { return x_power_of(sum) + y_power_of(sum); }

/* `sum` must be one that narrow cells can hold, so not REDUCE_XXY. */
INLINE sum_kind kind_of_sum(uint32_t sum)
{
    return sum == REDUCE_XX ? SUM_OF_SQUARES : sum == REDUCE_XY ? SUM_OF_PRODUCTS : SUM_OF_VALUES;
}

/* A reduction that is not a sum has one pair, whose first bytes have the layout of its host
 * state. */
typedef struct word_pair {
    uint64_t first, second;
} word_pair;

INLINE uint32_t pairs_of(uint32_t reduction, bool has_floats)
{
    if (reduction < FIRST_SUM)
        return 1;
    const bool is_short = reduction == REDUCE_X && !has_floats;
    return (uint32_t)((is_short ? INTEGER_CELLS : REAL_CELLS(degree_of_sum(reduction))) + 1) / 2;
}

/* Where a reduction begins in a partial. Passing REDUCTIONS gives the partial's length. */
INLINE uint32_t pairs_before(uint32_t wanted, uint32_t reduction, bool has_floats)
{
    uint32_t pairs = 1;
    UNROLL
    EACH_WANTED (r, wanted & (ONLY(reduction) - 1), 0, REDUCTIONS)
        pairs += pairs_of(r, has_floats);
    return pairs;
}

enum { MOST_PAIRS = 1 + REDUCTIONS + REAL_CELLS(1) + REAL_CELLS(2) + REAL_CELLS(3) / 2 };

/* The sets that have kernels of their own, with few registers and wide loads. */
#define ONLY_EXTREMES (ONLY(REDUCE_MIN) | ONLY(REDUCE_MAX))
#define ONLY_FOLDS (ONLY_EXTREMES | ONLY(REDUCE_AND) | ONLY(REDUCE_OR) | ONLY(REDUCE_XOR))
#define ONLY_SUMS (ONLY(REDUCE_X) | ONLY(REDUCE_FAST_SUM))
#define ONLY_MOMENTS (ONLY(REDUCE_X) | ONLY(REDUCE_XX) | ONLY_EXTREMES)

typedef struct reduce_header {
    batch_layout layout;
    uint32_t wanted;
    /* The operands are aligned arrays that need no widening, and no element is dropped. */
    uint32_t is_plain;
    uint32_t takes_magnitudes; /* in place of x, which is then only summed */
    uint32_t has_ranges;
    uint64_t ranges_at, partials_at, work_at; /* in bytes */
} reduce_header;

typedef struct merge_header {
    uint32_t wanted, partial_count;
    uint64_t merged_at;
} merge_header;

#endif
