/* Definitions that the host and device/bins.cl share.
 *
 * A job's partials end in *cells*, which are 64-bit sums. Each bin, or each place of a histogram,
 * has a *row* of them: one count, or the cells of a wide sum of weights. Cell c of row r is at c *
 * rows + r. */
#ifndef SHEAF_COMMON_DEVICE_BINS_H
#define SHEAF_COMMON_DEVICE_BINS_H

#include "common/bins.h"
#include "common/wide.h"

/* Indices into pass_header.words. */
enum {
    BINS_ROWS,
    BINS_WEIGHT_KIND, /* 0 for none */
    BINS_IS_U64,
    BINS_WANTED, /* the function's `bins` */
    BINS_ROUND,
    BINS_SAMPLE, /* how many values a round of the search reads, or 0 if there is no search */
    BINS_GROUPS  /* of the pass that fills the bins */
};

/* The cells of a wide sum that adding one weight can change. */
enum { WEIGHT_CELLS = REAL_CELLS(1) - 4 };

INLINE size_t cells_per_row(uint64_t weight_kind) { return weight_kind != 0 ? WEIGHT_CELLS : 1; }

/* Rounds 0 to 5 are a binary search for the shift. The last round lists the bins of the whole
 * batch. */
enum { LISTING_ROUND = 6 };

/* The partials of quantiles begin with this header. Then come each group's extremes, the top of
 * each row that is a bin, and the cells. The first rows count the special values. */
typedef struct bins_header {
    /* The bins that each round found; a round stops soon after it passes its limit. */
    uint32_t occupied[LISTING_ROUND + 1];
    uint32_t has_overflowed;
    uint32_t bad_weight; /* 0, or one of the kinds below */
    uint32_t padding;
} bins_header;

enum { WEIGHT_IS_NEGATIVE = 1, WEIGHT_IS_INFINITE, WEIGHT_IS_NAN };

INLINE size_t tops_at(size_t groups) { return sizeof(bins_header) + groups * sizeof(key_span); }
INLINE size_t bin_cells_at(size_t groups, size_t rows)
{
    return tops_at(groups) + rows * sizeof(int64_t);
}

/* The shift that a round tries. Each earlier round that found too many bins has set one bit of
 * it. */
INLINE uint32_t shift_in_round(GLOBAL const bins_header *h, uint32_t round, size_t bins)
{
    uint32_t shift = 0;
    for (uint32_t earlier = 0; earlier < round; earlier++)
        shift += h->occupied[earlier] > bins ? 32U >> earlier : 0;
    return round == LISTING_ROUND ? shift : shift + (32U >> round) - 1;
}

/* Each round has a hash table of 32-bit slots in the scratch, which is at most half full with
 * `limit` bins. After the last table comes an array with the row number for each of its slots. */
INLINE uint32_t slot_bits_within(size_t limit)
{
    return 65 - (uint32_t)clz((uint64_t)(limit | 4) - 1);
}

INLINE size_t table_of_round(uint32_t round, size_t bins, size_t sample)
{
    return sample > 0 ? (size_t)round << slot_bits_within(bins) : 0;
}

#endif
