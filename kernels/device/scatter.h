/* Scatters into the cells `after`, or into their pieces, with atomics. An atomic addition returns
 * the old value, so the item can compute what was rounded off, and add that to the next limb. Part
 * of cells.cl. */
#ifndef SHEAF_DEVICE_SCATTER_H
#define SHEAF_DEVICE_SCATTER_H

#include "common/key_slots.h"

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif

/* Gives what the word held before. */
INLINE double atomic_add_real(__global ulong *word, double value)
{
#ifdef __OPENCL_C_VERSION__
    ulong guess = 0;
    for (ulong held;
         (held = atom_cmpxchg(word, guess, as_ulong(as_double(guess) + value))) != guess;)
        guess = held;
    return as_double(guess);
#else
    return atomicAdd((double *)word, value);
#endif
}

/* Added to any finite limb, a term below this cannot overflow it. */
#define LARGEST_SCATTERED 0x1p900

/* Gives the flags that the cell must set. */
INLINE ulong scatter_term(__global ulong *limb, size_t pitch, uint sum, const element *e,
                          spill_log log)
{
    const sum_kind kind = kind_of_sum(sum);
    const double x = real_of(sum == REDUCE_Y ? e->y : e->x);
    const double factor = kind == SUM_OF_VALUES ? 1 : kind == SUM_OF_SQUARES ? x : real_of(e->y);
    const double nearest = x * factor;
    const bool is_too_small =
        kind != SUM_OF_VALUES && fabs(nearest) < LEAST_PRODUCT && x != 0 && factor != 0;
    if (!(fabs(nearest) < LARGEST_SCATTERED) || is_too_small)
        return spill(log, sum, product_for(sum, e->x, e->y));

    ulong flags = 0;
    DO_NOT_UNROLL
    for (uint first = 0; first < (kind == SUM_OF_VALUES ? 1 : 2); first++) {
        double rest = first == 0 ? nearest : product_error(x, factor, nearest);
        DO_NOT_UNROLL
        for (uint j = first; j < words_in_cell(sum) && rest != 0; j++) {
            double held = atomic_add_real(limb + j * pitch, rest);
            rest = two_sum(&held, rest);
        }
        flags |= spill_real(log, sum, rest);
    }
    return flags;
}

/* A value that beats an extreme resets its index to NO_INDEX. scatter_indices then finds the new
 * index in a second pass. */
INLINE void scatter_element(__global ulong *words, size_t pitch, uint wanted, const element *e,
                            spill_log log)
{
    ulong flags = 0;
    atom_add(words + WORD_OF_COUNT * pitch, (ulong)1);
    UNROLL
    EACH_WANTED (r, wanted, 0, FIRST_SUM) {
        __global long *best = (__global long *)words + words_before(wanted, r) * pitch;
        const long extreme_key = extreme_key_of_operand(r, e->x);
        if (atom_min(best, extreme_key) > extreme_key && words_in_cell(r) > 1)
            atom_xchg(best + pitch, NO_INDEX);
    }
    UNROLL
    EACH_WANTED (r, wanted, FIRST_SUM, REDUCTIONS)
        flags |= scatter_term(words + words_before(wanted, r) * pitch, pitch, r, e, log);
    if (flags != 0)
        atom_or(words + WORD_OF_FLAGS * pitch, flags);
}

__kernel void clear_key_slots(CELLS)
{
    ACROSS_BATCH (slot, header.cell_count)
        key_slots[slot] = EMPTY_KEY;
}

/* The number is out of range if the key finds no slot. */
INLINE ulong cell_number_for(ulong key, const cells_header *h, __global ulong *slots)
{
    const ulong slot_count = (ulong)1 << h->hashing.slot_bits;
    if (h->hashing.slot_bits == 0 || key == EMPTY_KEY)
        return h->hashing.slot_bits == 0 ? key : slot_count;
    ulong mixed = key;
    const ulong first = FIRST_SLOT(mixed, h->hashing);
    DO_NOT_UNROLL
    for (uint probe = 0; probe < h->hashing.most_probes; probe++) {
        const ulong slot = (first + probe) & (slot_count - 1);
        const ulong held = atom_cmpxchg(slots + slot, EMPTY_KEY, key);
        if (held == EMPTY_KEY || held == key)
            return slot;
    }
    return ~(ulong)0;
}

/* Items add to different pieces, so that few of them contend for the same word. */
INLINE __global ulong *own_cells(const cells_header *h, __global ulong *pieces,
                                 __global ulong *after)
{
    return h->pieces > 1 ? pieces + get_global_id(0) % h->pieces * h->cell_count : after;
}

__kernel void scatter(CELLS)
{
    const input_buffers in = INPUT_BUFFERS;
    __global ulong *cells = own_cells(&header, pieces, after);
    ACROSS_BATCH (i, header.layout.count) {
        const element e = element_at(&header.layout, &in, i);
        if (!e.is_kept)
            continue;
        const ulong number = cell_number_for(
            operand_at(&header.layout, &in, &e.where, STREAM_KEY).bits, &header, key_slots);
        if (number >= header.cell_count) {
            atomic_max(&status->has_failed, 1U);
            atom_max(&status->bad_number, number);
            if (header.hashing.slot_bits > 0)
                break;
            continue;
        }
        const spill_log log = {status, header.spill_room, number};
        scatter_element(cells + number, header.pieces * header.cell_count, wanted_by(&header), &e,
                        log);
    }
}

__kernel void scatter_indices(CELLS)
{
    const input_buffers in = INPUT_BUFFERS;
    const size_t pitch = header.pieces * header.cell_count;
    __global long *cells = (__global long *)own_cells(&header, pieces, after);
    ACROSS_BATCH (i, header.layout.count) {
        const element e = element_at(&header.layout, &in, i);
        if (!e.is_kept)
            continue;
        const ulong number = cell_number_for(
            operand_at(&header.layout, &in, &e.where, STREAM_KEY).bits, &header, key_slots);
        if (number >= header.cell_count)
            break;
        UNROLL
        EACH_WANTED (r, wanted_by(&header), REDUCE_ARGMIN, REDUCE_ARGMAX + 1) {
            __global long *best = cells + words_before(wanted_by(&header), r) * pitch + number;
            if (*best == extreme_key_of_operand(r, e.x))
                atom_min(best + pitch, index_of(&header.layout, &in, &e));
        }
    }
}

#endif
