#include "keyed/index.h"

#include <time.h>

#include "common/hash.h"
#include "core/checksum.h"
#include "keyed/order.h"

/* A slot holds a number. The table is at most half full, and a small one far less. */
#define EMPTY UINT32_MAX
enum { SPARSE_SLOTS = 1 << 16 };

/* What the table tells keys apart by: their words, or else hashes that must be confirmed. */
static buffer *identities_of(key_index *x)
{
    return has_plain_words(x->source->schema) ? &x->keys.words : &x->hashes;
}

void index_release(key_index *x)
{
    keys_release(&x->keys);
    buffer_release(&x->slots);
    buffer_release(&x->hashes);
    buffer_release(&x->order);
}

/* Nobody can choose keys that collide under a seed that they cannot foresee. No result depends on
 * it, since the keys are sorted afterwards. */
sheaf_status index_reset(key_index *x, word_range direct)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    x->seed = scrambled(scrambled((uintptr_t)x) + (uint64_t)now.tv_nsec);
    x->slot_bits = x->keys.count = 0;
    TRY(buffer_reserve(&x->keys.words, direct.count * sizeof(int64_t), 0));
    for (size_t i = 0; i < direct.count; i++)
        ((int64_t *)x->keys.words.bytes)[i] = direct.first + (int64_t)i;
    x->keys.count = direct.count;
    x->direct = direct;
    return SHEAF_OK;
}

INLINE size_t home_of(int64_t identity, uint64_t seed, size_t slot_bits)
{
    const uint64_t once = ((uint64_t)identity ^ seed) * GOLDEN;
    return (once ^ once >> 32) * (seed | 1) >> (64 - slot_bits);
}

/* Makes room for `more` new keys. */
static sheaf_status reserve_slots(key_index *x, size_t more)
{
    buffer *identities = identities_of(x);
    const size_t most = x->keys.count - x->direct.count + more;
    const size_t bits = bits_in(greater(2 * most, lesser(8 * most, SPARSE_SLOTS)) - 1);
    TRY(buffer_reserve(identities, (x->keys.count + more) * sizeof(int64_t),
                       x->keys.count * sizeof(int64_t)));
    if (bits <= x->slot_bits)
        return SHEAF_OK;
    TRY(buffer_reserve(&x->slots, sizeof(uint32_t) << bits, 0));
    uint32_t *slots = memset(x->slots.bytes, 0xFF, sizeof(uint32_t) << bits);
    x->slot_bits = bits;
    for (size_t number = x->direct.count; number < x->keys.count; number++) {
        size_t slot = home_of(((int64_t *)identities->bytes)[number], x->seed, bits);
        while (slots[slot] != EMPTY)
            slot = (slot + 1) & (((size_t)1 << bits) - 1);
        slots[slot] = (uint32_t)number;
    }
    return SHEAF_OK;
}

/* Rows that are being looked up. */
typedef struct probes {
    const int64_t *identities;
    int64_t *numbers;
    size_t count;
    uint16_t rows[ROWS_A_TILE];
    uint16_t firsts[ROWS_A_TILE]; /* the row that brought each new number */
    size_t new_count;
} probes;

/* Each round tries one slot for every row that is left, so that no branch depends on a collision,
 * and the loads of many rows overlap. The new numbers follow those of the index's keys. */
static sheaf_status probe(key_index *x, probes *p)
{
    TRY(reserve_slots(x, p->count));
    uint32_t *restrict slots = (uint32_t *)x->slots.bytes;
    int64_t *restrict known = (int64_t *)identities_of(x)->bytes;
    const int64_t *restrict wanted = p->identities;
    int64_t *restrict numbers = p->numbers;
    const uint64_t seed = x->seed;
    const size_t bits = x->slot_bits;
    const size_t mask = ((size_t)1 << bits) - 1;
    uint32_t places[ROWS_A_TILE];
    for (size_t i = 0; i < p->count; i++) {
        places[i] = (uint32_t)home_of(wanted[p->rows[i]], seed, bits);
        __builtin_prefetch(slots + places[i]);
    }
    p->new_count = 0;
    for (size_t count = p->count, left = 0; count > 0; count = left, left = 0) {
        for (size_t i = 0; i < count; i++) {
            const size_t row = p->rows[i];
            const size_t place = places[i];
            if (slots[place] == EMPTY) {
                slots[place] = (uint32_t)(x->keys.count + p->new_count);
                known[slots[place]] = wanted[row];
                p->firsts[p->new_count++] = (uint16_t)row;
            }
            const size_t number = slots[place];
            numbers[row] = (int64_t)number;
            p->rows[left] = (uint16_t)row;
            places[left] = (uint32_t)((place + 1) & mask);
            left += known[number] != wanted[row];
        }
    }
    return SHEAF_OK;
}

static void list_all_rows(probes *p, size_t count)
{
    p->count = count;
    for (size_t i = 0; i < count; i++)
        p->rows[i] = (uint16_t)i;
}

static sheaf_status index_words(key_index *x, probes *p, size_t count)
{
    const word_range r = x->direct;
    if (r.count == 0)
        list_all_rows(p, count);
    else
        p->count =
            kernels_for(x->source->isa, SHEAF_I64)
                ->number_directly(p->identities, count, r.first, r.count, p->numbers, p->rows);
    x->report.indexed_directly += count - p->count;
    x->report.hashed += p->count;
    if (p->count == 0)
        return SHEAF_OK;
    TRY(probe(x, p));
    x->keys.count += p->new_count;
    return SHEAF_OK;
}

/* It has 32 bits, so that collisions, though rare, are met in ordinary use. */
INLINE int64_t hash_of(const schema *s, entry_key key, uint64_t seed)
{
    const uint64_t hash = s->has_text ? seeded_hash(key.text.bytes, key.text.size, seed)
                                      : scrambled((uint64_t)key.word ^ seed);
    return (uint32_t)(is_timed(s)
                          ? scrambled(hash + (uint64_t)pane_of(&s->windows, key.times.first))
                          : hash);
}

/* Whether a row is of the entry that its hash found. If so, the entry's times take in the row's. */
INLINE bool confirm(key_index *x, entry_key row, size_t number)
{
    const windowing *w = &x->source->schema->windows;
    const entry_key known = key_at(&x->keys, number);
    const int64_t t = row.times.first;
    if (compare_names(row, known) != 0)
        return false;
    if (known.times.first <= t && t <= known.times.last)
        return true;
    if (pane_of(w, t) != pane_of(w, known.times.first))
        return false;
    time_span *times = &times_in(&x->keys)[number];
    *(t < times->first ? &times->first : &times->last) = t;
    return true;
}

/* A row whose hash is another key's is hashed again, with another seed. */
static sheaf_status index_hashes(key_index *x, probes *p, const tile *t, const int64_t *words)
{
    const schema *s = x->source->schema;
    int64_t hashes[ROWS_A_TILE];
    uint16_t pending[ROWS_A_TILE];
    p->identities = hashes;
    list_all_rows(p, t->count);
    for (uint64_t seed = x->seed; p->count > 0; seed = scrambled(seed + GOLDEN)) {
        const size_t count = p->count;
        memcpy(pending, p->rows, count * sizeof *pending);
        for (const uint16_t *row = pending; row < pending + count; row++)
            hashes[*row] = hash_of(s, key_of_row(s, t, words, *row), seed);
        TRY(probe(x, p));
        for (const uint16_t *row = p->firsts; row < p->firsts + p->new_count; row++)
            TRY(keys_append(s, &x->keys, key_of_row(s, t, words, *row)));
        p->count = 0;
        for (const uint16_t *row = pending; row < pending + count; row++)
            if (!confirm(x, key_of_row(s, t, words, *row), (size_t)p->numbers[*row]))
                p->rows[p->count++] = *row;
    }
    x->report.hashed += t->count;
    return SHEAF_OK;
}

sheaf_status index_rows(key_index *x, const tile *t, int64_t *numbers)
{
    const schema *s = x->source->schema;
    int64_t room[ROWS_A_TILE];
    probes p;
    p.identities = words_of_rows(s, t, room);
    p.numbers = numbers;
    return has_plain_words(s) ? index_words(x, &p, t->count) : index_hashes(x, &p, t, p.identities);
}

sheaf_status index_order(key_index *x, const uint64_t *counts, const uint32_t **numbers,
                         size_t *count)
{
    const size_t direct = x->direct.count;
    const size_t hashed = x->keys.count - direct;
    TRY(buffer_reserve(&x->order, hashed * sizeof(int64_t) + (x->keys.count + 1) * sizeof **numbers,
                       0));
    uint32_t *all = (uint32_t *)(x->order.bytes + hashed * sizeof(int64_t));
    uint32_t *others = all + direct;
    for (size_t i = 0; i < hashed; i++)
        others[i] = (uint32_t)(direct + i);
    order_keys(x->source, &x->keys, others, hashed, (int64_t *)x->order.bytes);

    size_t below = 0;
    for (; below < hashed && direct > 0 && key_at(&x->keys, others[below]).word < x->direct.first;
         below++)
        all[below] = others[below];
    size_t listed = below;
    for (size_t i = 0; i < direct; i++) {
        all[listed] = (uint32_t)i;
        listed += counts[i] > 0;
    }
    memmove(all + listed, others + below, (hashed - below) * sizeof *all);
    *numbers = all;
    *count = listed + hashed - below;
    return SHEAF_OK;
}
