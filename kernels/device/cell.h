/* One narrow cell in a work-item's registers. See common/device_cells.h. */
#ifndef SHEAF_DEVICE_CELL_H
#define SHEAF_DEVICE_CELL_H

#include "common/device_cells.h"
#include "common/limbs.h"
#include "device/input.h"

typedef struct cell {
    ulong count, flags;
    ulong words[REDUCTIONS][MOST_LIMBS];
} cell;

/* Where a cell's spilled terms go. */
typedef struct spill_log {
    __global cell_status *status;
    ulong room;
    ulong cell_number;
} spill_log;

INLINE cell empty_cell(void)
{
    cell c = {0};
    UNROLL
    EACH_WANTED (r, CELL_EXTREMES, 0, FIRST_SUM) {
        c.words[r][0] = WORST_EXTREME_KEY;
        c.words[r][1] = NO_INDEX;
    }
    return c;
}

INLINE cell load_cell(uint wanted, __global const ulong *word, size_t pitch)
{
    cell c = empty_cell();
    c.count = word[WORD_OF_COUNT * pitch];
    c.flags = word[WORD_OF_FLAGS * pitch];
    word += FIRST_REDUCTION_WORD * pitch;
    UNROLL
    EACH_WANTED (r, wanted, 0, REDUCTIONS) {
        UNROLL
        for (uint j = 0; j < words_in_cell(r); j++, word += pitch)
            c.words[r][j] = *word;
    }
    return c;
}

INLINE void store_cell(uint wanted, __global ulong *word, size_t pitch, const cell *c)
{
    word[WORD_OF_COUNT * pitch] = c->count;
    word[WORD_OF_FLAGS * pitch] = c->flags;
    word += FIRST_REDUCTION_WORD * pitch;
    UNROLL
    EACH_WANTED (r, wanted, 0, REDUCTIONS) {
        UNROLL
        for (uint j = 0; j < words_in_cell(r); j++, word += pitch)
            *word = c->words[r][j];
    }
}

INLINE limbs limbs_in(const cell *c, uint sum)
{
    limbs l;
    UNROLL
    for (uint j = 0; j < MOST_LIMBS; j++)
        l.limb[j] = as_double(c->words[sum][j]);
    return l;
}

INLINE void set_limbs(cell *c, uint sum, limbs l)
{
    UNROLL
    for (uint j = 0; j < words_in_cell(sum); j++)
        c->words[sum][j] = as_ulong(l.limb[j]);
}

/* Logs a term that the limbs could not add, and returns the flags that the cell must set. */
INLINE ulong spill(spill_log log, uint sum, product p)
{
    const term first = word_of(p, 0);
    if (!p.finite)
        return (counts_as_plus_infinity(first) * FLAG_PLUS_INFINITY |
                counts_as_minus_infinity(first) * FLAG_MINUS_INFINITY)
               << flag_shift(sum);
    if ((p.words[0] | p.words[1]) == 0)
        return 0;
    const uint slot = atomic_inc(&log.status->spilled);
    const spilled_term t = {log.cell_number, p.words[0],  p.words[1],
                            p.exponent,      (ushort)sum, p.negative};
    if (slot < log.room)
        ((__global spilled_term *)(log.status + 1))[slot] = t;
    return FLAG_SPILLED << flag_shift(sum);
}

/* Spills a double. The trailing zeros of its magnitude are dropped first, because the host's sum of
 * integers has no positions below its origin. */
INLINE ulong spill_real(spill_log log, uint sum, double value)
{
    term t = term_of_float(as_ulong(value), 64);
    const uint zeros = popcount(~t.magnitude & (t.magnitude - 1)) % 64;
    t.magnitude >>= zeros;
    t.exponent += zeros;
    return spill(log, sum, product_of(t, false, false, t));
}

INLINE long extreme_key_of_operand(uint r, operand x)
{
    const bool is_real = is_float_kind(x.kind);
    return extreme_key_of(
        r, is_real, is_real ? as_long(real_of(x)) : x.bits ^ (ulong)(x.kind == KIND_U64) << 63);
}

INLINE void update_extreme(cell *c, uint r, long extreme_key, long index)
{
    const long best = c->words[r][0];
    if (extreme_key < best || (extreme_key == best && index < (long)c->words[r][1])) {
        c->words[r][0] = extreme_key;
        c->words[r][1] = index;
    }
}

INLINE void add_to_sum(cell *c, uint sum, const element *e, spill_log log)
{
    const sum_kind kind = kind_of_sum(sum);
    DO_NOT_UNROLL
    for (uint attempt = 0; attempt < 2; attempt++) {
        limbs tried = limbs_in(c, sum);
        if (attempt > 0)
            tried = renormalised(kind, tried);
        if (limbs_add(kind, &tried, real_of(sum == REDUCE_Y ? e->y : e->x), real_of(e->y)) == 0) {
            set_limbs(c, sum, tried);
            return;
        }
    }
    c->flags |= spill(log, sum, product_for(sum, e->x, e->y));
}

INLINE void add_element(cell *c, uint wanted, const element *e, long index, spill_log log)
{
    c->count++;
    UNROLL
    EACH_WANTED (r, wanted, 0, FIRST_SUM)
        update_extreme(c, r, extreme_key_of_operand(r, e->x), index);
    UNROLL
    EACH_WANTED (r, wanted, FIRST_SUM, REDUCTIONS)
        add_to_sum(c, r, e, log);
}

INLINE void merge_cell(cell *c, uint wanted, const cell *other, spill_log log)
{
    c->count += other->count;
    c->flags |= other->flags;
    UNROLL
    EACH_WANTED (r, wanted, 0, FIRST_SUM)
        update_extreme(c, r, other->words[r][0], other->words[r][1]);
    UNROLL
    EACH_WANTED (r, wanted, FIRST_SUM, REDUCTIONS) {
        limbs tried = renormalised(kind_of_sum(r), limbs_in(c, r));
        limbs theirs = limbs_in(other, r);
        if (limbs_add_pieces(&tried, words_in_cell(r), theirs.limb, words_in_cell(r), 1) == 0) {
            set_limbs(c, r, tried);
            continue;
        }
        UNROLL
        for (uint j = 0; j < words_in_cell(r); j++)
            c->flags |= spill_real(log, r, as_double(other->words[r][j]));
    }
}

#endif
