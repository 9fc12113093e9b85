/* Binned quantiles and histograms, with or without weights; see common/device_bins.h. Integer
 * operations and 32-bit atomics are enough for all of it, so every device gives the same bits. */
#include "device/cell_cache.h"

#define WORD(name) ((uint)header.words[BINS_##name])
#define HEADER PARTIALS(bins_header)
#define TOPS ((__global long *)(PARTIALS(char) + tops_at(WORD(GROUPS))))

/* The wide key of the nearest f64. */
INLINE long key_of_term(term t)
{
    const uint lead = clz(t.magnitude | 1);
    const ulong bits = t.magnitude << lead;
    const ulong kept = bits >> 11;
    const ulong rounded = kept + ((bits & 0x7FF) + (kept & 1) > 0x400);
    const long size = !t.finite ? INFINITY_KEY
                      : t.magnitude == 0
                          ? 0
                          : (long)(((ulong)(t.exponent + 63 - (int)lead + 1022) << 52) + rounded);
    return !t.finite && t.magnitude == 0 ? NAN_KEY : t.negative ? ~size : size;
}

INLINE long key_of_f64(ulong bits)
{
    const long size = (long)bits & NAN_KEY;
    return size > INFINITY_KEY ? NAN_KEY : (long)bits < 0 ? ~size : size;
}

INLINE long wide_key(elem_bits value)
{
    if (!ELEM_FLOAT)
        return (elem_key)value;
    return ELEM_BITS == 64 ? key_of_f64(value) : key_of_term(term_of_float(value, 32));
}

INLINE term weight_at(__global const char *weights, uint kind, size_t i)
{
    const factor f = {weights, (int)kind, 1};
    return kind == 0 ? term_of_unsigned(1) : term_at(f, i);
}

#define WEIGHT(i) weight_at(extra_bytes + header.extra_at, WORD(WEIGHT_KIND), i)

INLINE void add_to_row(const cell_cache *cache, uint row, uint weight_kind, term weight)
{
    if (weight_kind == 0)
        cache_add(cache, row, 0, 1);
    else
        cache_add_weight(cache, row, weight);
}

/* Clears the first header.words[0] 32-bit words of the partials, and the first header.words[1] of
 * the scratch. */
__kernel void clear_words(PASS)
{
    ACROSS_BATCH (i, header.words[0])
        PARTIALS(uint)[i] = 0;
    ACROSS_BATCH (i, header.words[1])
        ((__global uint *)scratch)[i] = 0;
}

/* A slot holds one more than the index of some value in its bin, or 0. */
typedef struct bin_set {
    __global const elem_bits *values;
    __global uint *slots;
    uint slot_bits, shift, limit;
    key_kind keys;
} bin_set;

INLINE bin_set set_of_round(__global const elem_bits *values, __global char *scratch,
                            __global const bins_header *h, const pass_header *header)
{
    const uint round = (uint)header->words[BINS_ROUND];
    const uint bins = (uint)header->words[BINS_WANTED];
    const uint limit =
        round == LISTING_ROUND ? (uint)header->words[BINS_ROWS] - SPECIAL_KINDS : bins;
    const bin_set s = {values,
                       (__global uint *)scratch +
                           table_of_round(round, bins, header->words[BINS_SAMPLE]),
                       slot_bits_within(limit),
                       shift_in_round(h, round, bins),
                       limit,
                       {(long)(header->words[BINS_IS_U64] << 63), ELEM_FLOAT != 0}};
    return s;
}

INLINE bool holds_bin(const bin_set *s, uint slot, long key)
{
    return (ulong)(wide_key(s->values[slot - 1]) ^ key) >> s->shift == 0;
}

INLINE uint first_slot(const bin_set *s, long key, uint slot_bits)
{
    return (uint)FIRST_SLOT_OF_BIN((ulong)key >> s->shift, GOLDEN, slot_bits);
}

INLINE uint next_slot(const bin_set *s, uint slot)
{
    return (uint)next_slot_of_bin(slot, s->slot_bits);
}

/* Returns the claimed slot if the bin is new, and otherwise ~0. Once more bins than the limit are
 * counted the table may fill, so the search stops. The probes are also bounded, because items that
 * run in lockstep with this one may have filled the table without yet adding to the count. */
INLINE uint claim_bin(const bin_set *s, __global uint *occupied, long key, uint index)
{
    uint slot = first_slot(s, key, s->slot_bits);
    for (uint step = 0; step >> s->slot_bits == 0; step++, slot = next_slot(s, slot)) {
        const uint owner = atomic_cmpxchg(&s->slots[slot], 0U, index + 1);
        if (owner == 0)
            return slot;
        if (holds_bin(s, owner, key) || atomic_add(occupied, 0U) > s->limit)
            break;
    }
    return ~0U;
}

/* Each group caches in local memory the bins that it has seen, and so seldom touches the global
 * hash table. */
__kernel void find_bins(PASS)
{
    enum { SEEN_BITS = 12 };
    GROUP_SHARED uint seen[1 << SEEN_BITS];
    const bool lists = WORD(ROUND) == LISTING_ROUND;
    const bin_set s = set_of_round(VALUES, scratch, HEADER, &header);
    const size_t count = lists ? header.count : WORD(SAMPLE);
    const size_t stride = header.count / count;
    __global uint *occupied = &HEADER->occupied[WORD(ROUND)];
    ACROSS_GROUP (i, 1 << SEEN_BITS)
        seen[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_BATCH (k, count) {
        const uint i = (uint)(k * stride + mul_hi((ulong)k * GOLDEN, (ulong)stride));
        const long key = wide_key(VALUES[i]);
        if (is_special(s.keys, key) || WEIGHT(i).magnitude == 0)
            continue;
        const uint owner = atomic_cmpxchg(&seen[first_slot(&s, key, SEEN_BITS)], 0U, i + 1);
        const uint slot =
            owner != 0 && holds_bin(&s, owner, key) ? ~0U : claim_bin(&s, occupied, key, i);
        const uint number = slot != ~0U ? atomic_inc(occupied) : 0;
        if (slot != ~0U && number >= s.limit)
            break;
        if (slot != ~0U && lists) {
            s.slots[(1U << s.slot_bits) + slot] = SPECIAL_KINDS + number;
            TOPS[SPECIAL_KINDS + number] = key | low_bits_of_bin(s.shift);
        }
    }
}

INLINE uint row_of_bin(const bin_set *s, long key)
{
    uint slot = first_slot(s, key, s->slot_bits);
    while (!holds_bin(s, s->slots[slot], key))
        slot = next_slot(s, slot);
    return s->slots[(1U << s->slot_bits) + slot];
}

INLINE uint fault_of(term weight)
{
    if (weight.negative && weight.magnitude != 0)
        return WEIGHT_IS_NEGATIVE;
    return weight.finite ? 0 : weight.magnitude != 0 ? WEIGHT_IS_INFINITE : WEIGHT_IS_NAN;
}

INLINE void put_extremes(key_span own, __local long *least, __local long *greatest,
                         __global key_span *to)
{
    const uint item = get_local_id(0);
    least[item] = own.least;
    greatest[item] = own.greatest;
    for (uint live = get_local_size(0); live > 1;) {
        const uint other = tree_step(&live);
        if (other != 0) {
            least[item] = min(least[item], least[other]);
            greatest[item] = max(greatest[item], greatest[other]);
        }
    }
    if (item == 0) {
        to->least = *least;
        to->greatest = *greatest;
    }
}

__kernel void fill_bins(PASS)
{
    GROUP_SHARED uint owners[CACHED_CELLS];
    GROUP_SHARED uint words[2 * CACHED_CELLS];
    GROUP_SHARED long least[LARGEST_GROUP];
    GROUP_SHARED long greatest[LARGEST_GROUP];
    const cell_cache cache = {
        owners, words, (__global uint *)(PARTIALS(char) + bin_cells_at(WORD(GROUPS), WORD(ROWS))),
        WORD(ROWS)};
    const bin_set s = set_of_round(VALUES, scratch, HEADER, &header);
    const bool has_overflowed = HEADER->occupied[LISTING_ROUND] > s.limit;
    const size_t count = has_overflowed ? 0 : header.count;
    key_span extremes = {NAN_KEY, ~NAN_KEY};
    if (get_global_id(0) == 0)
        HEADER->has_overflowed = has_overflowed;
    cache_begin(&cache);
    ACROSS_BATCH (i, count) {
        const long key = wide_key(VALUES[i]);
        const term weight = WEIGHT(i);
        uint row = special_kind_of(s.keys, key);
        if (fault_of(weight) != 0)
            atomic_max(&HEADER->bad_weight, fault_of(weight));
        if (weight.magnitude == 0)
            continue;
        if (!is_special(s.keys, key)) {
            row = row_of_bin(&s, key);
            extremes.least = min(extremes.least, key);
            extremes.greatest = max(extremes.greatest, key);
        }
        add_to_row(&cache, row, WORD(WEIGHT_KIND), weight);
    }
    cache_end(&cache);
    put_extremes(extremes, least, greatest, (__global key_span *)(HEADER + 1) + get_group_id(0));
}

/* A histogram compares doubles, so its two zeros are equal. */
INLINE long key_among_edges(long key) { return key == -1 ? 0 : key; }

/* The job's table has the edges. See `bin_edges` in cpu/distribution_kernels.h for the places. */
__kernel void fill_histogram(PASS)
{
    GROUP_SHARED uint owners[CACHED_CELLS];
    GROUP_SHARED uint words[2 * CACHED_CELLS];
    const cell_cache cache = {owners, words, PARTIALS(uint), WORD(ROWS)};
    __global const ulong *edges = (__global const ulong *)scratch;
    const uint bins = WORD(WANTED);
    const long last_edge = key_among_edges(key_of_f64(edges[bins]));
    cache_begin(&cache);
    ACROSS_BATCH (i, header.count) {
        const elem_bits value = VALUES[i];
        const long key = key_among_edges(
            ELEM_FLOAT ? wide_key(value)
                       : key_of_term(WORD(IS_U64) ? term_of_unsigned(value)
                                                  : term_of_integer((elem_key)value)));
        uint place = 0;
        for (uint left = bins + 1; left > 1; left -= left / 2)
            place += key >= key_among_edges(key_of_f64(edges[place + left / 2 - 1])) ? left / 2 : 0;
        add_to_row(&cache, key == NAN_KEY ? bins + 2 : place + (key > last_edge), WORD(WEIGHT_KIND),
                   WEIGHT(i));
    }
    cache_end(&cache);
}
