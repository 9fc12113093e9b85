#include "fns/quantiles/bin_table.h"

#include "common/hash.h"

enum { SLOTS_PER_BIN = 3, FEWEST_SLOT_BITS = 4 };

static bin_slot *slots_of(const bin_table *t) { return (bin_slot *)t->slots.bytes; }
static bin_slot occupied_slot(const bin_table *t, size_t i)
{
    return slots_of(t)[((const uint32_t *)t->taken.bytes)[i]];
}
static size_t slot_count(const bin_table *t)
{
    return t->slot_bits > 0 ? (size_t)1 << t->slot_bits : 0;
}
static uint32_t slot_bits_for(size_t bins)
{
    return (uint32_t)greater(bits_in(SLOTS_PER_BIN * bins), FEWEST_SLOT_BITS);
}

void bin_table_reset(bin_table *t)
{
    sum_rows_reset(&t->weights);
    *t = (bin_table){
        .weights = t->weights, .slots = t->slots, .scratch = t->scratch, .taken = t->taken};
}

void bin_table_release(bin_table *t)
{
    buffer_release(&t->weights.cells);
    buffer_release(&t->slots);
    buffer_release(&t->scratch);
    buffer_release(&t->taken);
}

/* Settling as soon as there is one bin too many would raise the shift one step at a time, with a
 * sort for each step. Waiting for twice as many bins lets one sort find nearly the final shift. */
static size_t most_unsettled(const bin_rules *rules) { return 2 * rules->bins; }

static size_t most_occupied(const bin_rules *rules, uint64_t total)
{
    return lesser(total, most_unsettled(rules) + BIN_BLOCK);
}

sheaf_status bin_table_reserve(const bin_rules *rules, bin_table *t, uint64_t total)
{
    const size_t bins = most_occupied(rules, total);
    TRY(buffer_reserve(&t->scratch, bins * sizeof(bin_slot), 0));
    TRY(sum_rows_reserve_typical(&t->weights, rules->has_weights ? bins + SPECIAL_KINDS : 0));
    TRY(buffer_reserve(&t->taken, bins * sizeof(uint32_t), t->occupied * sizeof(uint32_t)));
    return buffer_reserve(&t->slots, sizeof(bin_slot) << slot_bits_for(bins),
                          slot_count(t) * sizeof(bin_slot));
}

static size_t first_slot(const bin_table *t, int64_t top)
{
    return FIRST_SLOT_OF_BIN((uint64_t)top >> t->shift, t->multiplier, t->slot_bits);
}

static bin_slot *probe(const bin_rules *rules, const bin_table *t, int64_t top)
{
    size_t slot = first_slot(t, top);
    while (slots_of(t)[slot].top != top && slots_of(t)[slot].top != rules->keys.zero)
        slot = next_slot_of_bin(slot, t->slot_bits);
    return &slots_of(t)[slot];
}

/* When two bins collide, the one with the larger count is moved to their first slot, since it is
 * looked up more often. Probing still finds the other, because no slot between the two is empty. */
bin_slot *bin_table_slot(const bin_rules *rules, bin_table *t, int64_t top)
{
    bin_slot *first = &slots_of(t)[first_slot(t, top)];
    bin_slot *found = probe(rules, t, top);
    if (found->top != top) {
        ((uint32_t *)t->taken.bytes)[t->occupied++] = (uint32_t)(found - slots_of(t));
        found->top = top;
        return found;
    }
    t->collisions += found != first;
    if (rules->has_weights || found->amount / 2 <= first->amount)
        return found;
    const bin_slot own = *found;
    *found = *first;
    *first = own;
    return first;
}

static void rebuild(const bin_rules *rules, bin_table *t, uint32_t shift, uint32_t slot_bits)
{
    bin_slot *old = (bin_slot *)t->scratch.bytes;
    size_t count = t->occupied;
    for (size_t i = 0; i < count; i++)
        old[i] = occupied_slot(t, i);
    t->rehashes = shift == t->shift ? t->rehashes : 0;
    t->multiplier = scrambled(t->multiplier + GOLDEN) | 1;
    t->shift = shift;
    t->slot_bits = slot_bits;
    t->occupied = 0;
    memset(slots_of(t), 0, slot_count(t) * sizeof(bin_slot));
    for (size_t slot = 0; rules->keys.zero != 0 && slot < slot_count(t); slot++)
        slots_of(t)[slot].top = rules->keys.zero;
    for (const bin_slot *from = old; count > 0; from++, count--) {
        bin_slot *into = bin_table_slot(rules, t, from->top | low_bits_of_bin(shift));
        if (rules->has_weights && into->amount > 0)
            sum_rows_join(&t->weights, from->amount - 1, into->amount - 1);
        else
            into->amount += from->amount;
    }
    t->collisions = 0;
}

void bin_table_coarsen(const bin_rules *rules, bin_table *t, uint32_t shift)
{
    if (shift > t->shift)
        rebuild(rules, t, shift, slot_bits_for(t->occupied));
}

static void sort_tops(const bin_table *t, int64_t *tops)
{
    for (size_t i = 0; i < t->occupied; i++)
        tops[i] = occupied_slot(t, i).top;
    kernels_for(best_isa(), SHEAF_I64)->select_range(tops, t->occupied, 0, t->occupied);
}

/* Two neighbouring bins become one at the shift that drops the highest bit in which they differ. */
void bin_table_settle(const bin_rules *rules, bin_table *t)
{
    if (t->occupied <= rules->bins)
        return;
    int64_t *tops = (int64_t *)t->scratch.bytes;
    size_t joined_at[65] = {0};
    sort_tops(t, tops);
    for (size_t i = 1; i < t->occupied; i++)
        joined_at[bits_in((uint64_t)(tops[i - 1] ^ tops[i]))]++;
    uint32_t shift = t->shift;
    size_t left = t->occupied;
    while (left > rules->bins)
        left -= joined_at[++shift];
    rebuild(rules, t, shift, slot_bits_for(left));
}

static bool has_room_for(const bin_table *t, uint32_t slot_bits)
{
    return sizeof(bin_slot) << slot_bits <= t->slots.capacity;
}

/* A frequent bin that is not in its first slot costs a mispredicted branch at each lookup. Another
 * multiplier, or more slots, usually fixes that. If rehashing keeps failing, it is tried less and
 * less often. */
static void rehash(const bin_rules *rules, bin_table *t)
{
    const bool grows = t->rehashes > 0 && has_room_for(t, t->slot_bits + 1);
    t->rehashes++;
    rebuild(rules, t, t->shift, t->slot_bits + grows);
}

/* Grows fourfold if the reserved memory allows, since each growth inserts every bin again. */
static void grow(const bin_rules *rules, bin_table *t, size_t bins)
{
    const uint32_t needed = slot_bits_for(bins);
    rebuild(rules, t, t->shift, needed + (t->occupied > 0 && has_room_for(t, needed + 1)));
}

void bin_table_prepare_inserts(const bin_rules *rules, bin_table *t, size_t more)
{
    if (t->occupied > most_unsettled(rules))
        bin_table_settle(rules, t);
    if (SLOTS_PER_BIN * (t->occupied + more) >= slot_count(t))
        grow(rules, t, t->occupied + more);
    else if (t->collisions > slot_count(t) / 4 << t->rehashes / 4)
        rehash(rules, t);
}

void bin_table_extend_extremes(bin_table *t, key_span keys)
{
    t->extremes = t->occupied > 0 ? spanning(t->extremes, keys) : keys;
}

uint64_t *bin_table_amount(const bin_rules *rules, bin_table *t, int64_t key)
{
    bin_table_prepare_inserts(rules, t, 1);
    return &bin_table_slot(rules, t, key | low_bits_of_bin(t->shift))->amount;
}

static void add_amount(const bin_rules *rules, bin_table *t, uint64_t *ours, const bin_table *other,
                       uint64_t theirs)
{
    if (rules->has_weights)
        sum_rows_add_digits(&t->weights, row_for(t, ours),
                            sum_rows_digits(&other->weights, theirs - 1));
    else
        *ours += theirs;
}

void bin_table_merge(const bin_rules *rules, bin_table *t, const bin_table *other)
{
    for (size_t kind = 0; kind < SPECIAL_KINDS; kind++)
        if (other->special[kind] > 0)
            add_amount(rules, t, &t->special[kind], other, other->special[kind]);
    if (other->occupied > 0)
        bin_table_extend_extremes(t, other->extremes);
    bin_table_coarsen(rules, t, other->shift);
    if (other->occupied > 0)
        bin_table_prepare_inserts(rules, t, other->occupied);
    for (size_t i = 0; i < other->occupied; i++) {
        const bin_slot theirs = occupied_slot(other, i);
        add_amount(rules, t,
                   &bin_table_slot(rules, t, theirs.top | low_bits_of_bin(t->shift))->amount, other,
                   theirs.amount);
    }
    sum_rows_count_adds(&t->weights, other->weights.uncarried);
    bin_table_settle(rules, t);
}

/* The tops are sorted in the first half of the room, so the slots are filled in from the last. */
void bin_table_sort(const bin_rules *rules, const bin_table *t, bin_slot *sorted)
{
    int64_t *tops = (int64_t *)sorted;
    sort_tops(t, tops);
    for (size_t i = t->occupied; i-- > 0;)
        sorted[i] = *probe(rules, t, tops[i]);
}

static size_t list_special(const bin_rules *rules, const bin_table *t, uint32_t first, uint32_t end,
                           listed_bin *to)
{
    size_t count = 0;
    for (uint32_t kind = first; kind < end; kind++) {
        const int64_t key = key_of_special(rules->keys, kind);
        if (t->special[kind] > 0)
            to[count++] = (listed_bin){{key, key}, t->special[kind]};
    }
    return count;
}

static listed_bin listed(const bin_table *t, bin_slot slot)
{
    const int64_t bottom = slot.top & ~low_bits_of_bin(t->shift);
    return (listed_bin){{bottom > t->extremes.least ? bottom : t->extremes.least,
                         slot.top < t->extremes.greatest ? slot.top : t->extremes.greatest},
                        slot.amount};
}

sheaf_status bin_table_list(const bin_rules *rules, const bin_table *t, buffer *work, size_t *count)
{
    const size_t most = t->occupied + SPECIAL_KINDS;
    TRY(buffer_reserve(work, most * (sizeof(listed_bin) + sizeof(bin_slot)), 0));
    listed_bin *list = (listed_bin *)work->bytes;
    bin_slot *sorted = (bin_slot *)(list + most);
    size_t next = 0;
    bin_table_sort(rules, t, sorted);
    *count = list_special(rules, t, SPECIAL_MINUS_INFINITY, SPECIAL_MINUS_ZERO, list);
    for (; next < t->occupied && sorted[next].top < rules->keys.zero; next++)
        list[(*count)++] = listed(t, sorted[next]);
    *count += list_special(rules, t, SPECIAL_MINUS_ZERO, SPECIAL_INFINITY, list + *count);
    for (; next < t->occupied; next++)
        list[(*count)++] = listed(t, sorted[next]);
    *count += list_special(rules, t, SPECIAL_INFINITY, SPECIAL_KINDS, list + *count);
    return SHEAF_OK;
}
