/* Exact sums in fixed point, for scattering. All the cells share one scale, so a term is cut into
 * digits before its cell is known, and adding it there is one addition of integer vectors.
 *
 * A cell is a row of words: its digits, lowest first and with no carries propagated, and then its
 * count. */
#ifndef SHEAF_COMMON_FIXED_H
#define SHEAF_COMMON_FIXED_H

#include "common/cells.h"

enum {
    FIXED_DIGIT_BITS = 40,
    MOST_FIXED_TERMS = 1 << 22, /* this many terms cannot overflow a word */
    MOST_FIXED_WORDS = 8,
    FIXED_CELL_MULTIPLE = 8 /* cells are allocated in multiples of this, for whole vectors */
};

typedef struct fixed_sums {
    sum_kind kind;
    int32_t unit; /* one in the lowest digit is worth 2^unit */
    int64_t *words;
} fixed_sums;

INLINE size_t fixed_digits(sum_kind kind) { return kind == SUM_OF_VALUES ? 3 : 6; }
INLINE size_t fixed_words(sum_kind kind) { return kind == SUM_OF_VALUES ? 4 : MOST_FIXED_WORDS; }

/* Terms to add to cells: term i goes to cells[i]. */
typedef struct scattered_terms {
    enum { TERMS_OF_REALS, TERMS_OF_I64, TERMS_OF_U64 } type; /* integers need a unit of 0 */
    const void *x;
    const double *y; /* for products */
    const int64_t *cells;
    size_t count;
    lookahead ahead;
    uint64_t next_keys; /* the address of the next tile's keys, for prefetching */
    bool prefetches_cells;
} scattered_terms;

#endif
