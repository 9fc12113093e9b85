/* Narrow cells on a device: a column of 64-bit words for the count, one for the flags, and some for
 * each reduction that is wanted. Word w of cell i is words[w * pitch + i]. */
#ifndef SHEAF_COMMON_DEVICE_CELLS_H
#define SHEAF_COMMON_DEVICE_CELLS_H

#include "common/formula.h"
#include "common/reductions.h"

#define CELL_EXTREMES (ONLY_EXTREMES | ONLY(REDUCE_ARGMIN) | ONLY(REDUCE_ARGMAX))
#define CELL_SUMS (ONLY(REDUCE_X) | ONLY(REDUCE_Y) | ONLY(REDUCE_XX) | ONLY(REDUCE_XY))

enum { WORD_OF_COUNT, WORD_OF_FLAGS, FIRST_REDUCTION_WORD };

/* A sum has a word for each limb. An extreme has a word for its extreme key, and argmin and argmax
 * have another for the index. */
INLINE uint32_t words_in_cell(uint32_t reduction)
{
    if (reduction >= FIRST_SUM)
        return (uint32_t)limbs_of(kind_of_sum(reduction));
    return reduction <= REDUCE_MAX ? 1 : 2;
}

/* The first word of a reduction in a cell. Passing REDUCTIONS gives the cell's length in words. */
INLINE uint32_t words_before(uint32_t wanted, uint32_t reduction)
{
    uint32_t words = FIRST_REDUCTION_WORD;
    UNROLL
    EACH_WANTED (r, wanted & (ONLY(reduction) - 1), 0, REDUCTIONS)
        words += words_in_cell(r);
    return words;
}

/* Each sum has these flags. A NaN sets both infinities. */
enum { FLAG_PLUS_INFINITY = 1, FLAG_MINUS_INFINITY = 2, FLAG_SPILLED = 4, FLAGS_PER_SUM = 3 };

INLINE uint32_t flag_shift(uint32_t sum) { return FLAGS_PER_SUM * (sum - FIRST_SUM); }

/* An *extreme key* lets minimum and maximum share one comparison: the value with the lesser key
 * wins, and a NaN has the least key of all. It is made from a double's bits or from an i64. */
#define EXTREME_KEY_OF_NAN (~NO_INDEX)
#define WORST_EXTREME_KEY NO_INDEX

INLINE bool seeks_greatest(uint32_t reduction)
{
    return reduction == REDUCE_MAX || reduction == REDUCE_ARGMAX;
}
INLINE int64_t ordered_bits(int64_t real) { return real ^ (real >> 63 & NO_INDEX); }

INLINE int64_t extreme_key_of(uint32_t reduction, bool is_real, int64_t bits)
{
    const int64_t key = is_real ? ordered_bits(bits) : bits;
    if (is_real && (bits & NO_INDEX) > 0x7FF0000000000000)
        return EXTREME_KEY_OF_NAN;
    return seeks_greatest(reduction) ? ~key : key;
}

INLINE int64_t bits_of_extreme_key(uint32_t reduction, bool is_real, int64_t extreme_key)
{
    const int64_t key = seeks_greatest(reduction) ? ~extreme_key : extreme_key;
    return !is_real                            ? key
           : extreme_key == EXTREME_KEY_OF_NAN ? 0x7FF8000000000000
                                               : ordered_bits(key);
}

/* A term that a cell's limbs could not add exactly. It is sent to the host, which keeps it. */
typedef struct spilled_term {
    uint64_t cell;
    uint64_t low, high; /* of the magnitude */
    int32_t exponent;
    uint16_t sum, is_negative;
} spilled_term;

/* One value spills at most MOST_SPILLS_PER_VALUE terms, including its share of those that merging
 * its piece spills. That holds if a piece has at least LEAST_PIECE values. */
enum { MOST_SPILLS_PER_VALUE = 8, LEAST_PIECE = 16 };

/* What a kernel reports to the host. As many spilled terms as have room follow it in the buffer. */
typedef struct cell_status {
    uint32_t spilled;
    uint32_t has_failed; /* a cell number is out of range, or a result cannot be rounded here */
    uint64_t bad_number; /* the greatest cell number that was out of range */
} cell_status;

/* The cell that is visited i-th has the number origin + i0 * strides[0] + i1 * strides[1] and so
 * on, where i0, i1 and the rest are the coordinates of i in the shape. */
typedef struct cell_order {
    uint64_t rank; /* 0 if that number is i */
    uint64_t shape[MOST_AXES];
    int64_t strides[MOST_AXES];
    uint64_t origin;
} cell_order;

/* For a table, a key's cell number is the slot that the key claims in a hash table. EMPTY_KEY marks
 * an empty slot, so a real key with that value gets an extra cell after the last slot. */
#define EMPTY_KEY ((uint64_t)1 << 63)

typedef struct key_hashing {
    uint64_t seed;        /* see common/key_slots.h */
    uint32_t slot_bits;   /* 0 if the keys are the numbers of the cells */
    uint32_t most_probes; /* a key that needs more fails the feed */
} key_hashing;

/* The batch is `outer` blocks of `rows` by `columns`, and each column goes to one cell. If the
 * cells are too few to fill the device, each is split into *pieces*: partial cells that take
 * interleaved rows and are then merged. A scatter has one block, whose columns are all the
 * cells. */
typedef struct cells_header {
    batch_layout layout;
    cell_order order;
    uint64_t cell_count, first_visited;
    uint32_t outer, rows, columns;
    /* The pieces of each cell: at first, before this kernel, and after it. */
    uint32_t pieces, pieces_before, pieces_after;
    uint32_t wanted;
    uint32_t begins_empty; /* the cells `before` are not to be read */
    uint64_t spill_room;
    key_hashing hashing;
} cells_header;

enum { RESULT_OF_COUNT, RESULT_OF_EXTREME, RESULT_OF_INDEX, RESULT_OF_FORMULA };

/* Tells round_cells how to write the results of one part of a function, for every cell. */
typedef struct round_header {
    uint64_t cell_count;
    uint64_t first_at, stride; /* the first result's offset, and the stride, in bytes */
    uint64_t of_empty_cell;
    int64_t least, greatest; /* the range of an integer output */
    formula rounded_formula;
    uint32_t wanted, result;
    uint64_t takes_empty_cells;
    uint32_t reductions[3], reduction_count;
    uint32_t input_kind, output_kind, width, has_real_output;
} round_header;

#endif
