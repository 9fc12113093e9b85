#include "keyed/index.h"

#include <time.h>

#include "common/hash.h"
#include "core/xxhash_inline.h"
#include "keyed/order.h"

/* The hash table is at most a quarter full, and a small one far less. */
enum { SPARSE_SLOTS = 1 << 16 };

/* The values that the hash table compares: the keys' words, or else hashes, whose matches must be
 * confirmed. */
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
uint64_t unpredictable_seed(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return scrambled(scrambled((uintptr_t)&now) + (uint64_t)now.tv_nsec) | 1;
}

sheaf_status index_reset(key_index *x, word_range direct)
{
    x->seed = unpredictable_seed();
    x->slot_bits = x->keys.count = 0;
    TRY(buffer_reserve(&x->keys.words, direct.count * sizeof(int64_t), 0));
    for (size_t i = 0; i < direct.count; i++)
        ((int64_t *)x->keys.words.bytes)[i] = direct.first + (int64_t)i;
    x->keys.count = direct.count;
    x->direct = direct;
    return SHEAF_OK;
}

static key_slots table_of(key_index *x)
{
    return (key_slots){(uint32_t *)x->slots.bytes, x->slot_bits, x->seed,
                       (int64_t *)identities_of(x)->bytes, x->keys.count};
}

INLINE size_t first_slot(key_slots table, int64_t identity)
{
    uint64_t key = (uint64_t)identity;
    return FIRST_SLOT(key, table);
}

/* Makes room for `more` new keys. */
static sheaf_status reserve_slots(key_index *x, size_t more)
{
    buffer *identities = identities_of(x);
    const size_t most = x->keys.count - x->direct.count + more;
    const size_t bits = bits_in(greater(4 * most, lesser(8 * most, SPARSE_SLOTS)) - 1);
    TRY(buffer_reserve(identities, (x->keys.count + more) * sizeof(int64_t),
                       x->keys.count * sizeof(int64_t)));
    if (bits <= x->slot_bits)
        return SHEAF_OK;
    TRY(buffer_reserve(&x->slots, sizeof(uint32_t) << bits, 0));
    uint32_t *slots = memset(x->slots.bytes, 0xFF, sizeof(uint32_t) << bits);
    x->slot_bits = bits;
    const key_slots table = table_of(x);
    for (size_t number = x->direct.count; number < x->keys.count; number++) {
        size_t slot = first_slot(table, table.known[number]);
        while (slots[slot] != EMPTY_SLOT)
            slot = (slot + 1) & (((size_t)1 << bits) - 1);
        slots[slot] = (uint32_t)number;
    }
    return SHEAF_OK;
}

/* Rows that are being looked up. */
typedef struct probes {
    const int64_t *identities; /* their words, or else hashes that must be confirmed */
    int64_t *numbers;
    size_t count;
    uint16_t rows[ROWS_PER_TILE];
    uint16_t firsts[ROWS_PER_TILE]; /* the row that brought each new number */
    size_t new_count;
    int64_t hashes[ROWS_PER_TILE];
} probes;

/* Each round tries one slot for every row that is left, so that no branch depends on a collision,
 * and the loads of many rows overlap. The new numbers follow those of the index's keys. */
static sheaf_status probe(key_index *x, probes *p)
{
    TRY(reserve_slots(x, p->count));
    const key_slots table = table_of(x);
    uint32_t *restrict slots = table.slots;
    int64_t *restrict known = table.known;
    const int64_t *restrict wanted = p->identities;
    int64_t *restrict numbers = p->numbers;
    const size_t mask = ((size_t)1 << table.slot_bits) - 1;
    uint32_t places[ROWS_PER_TILE];
    size_t count = p->count;
    for (size_t i = 0; i < count; i++) {
        places[i] = (uint32_t)first_slot(table, wanted[p->rows[i]]);
        __builtin_prefetch(slots + places[i]);
    }
    p->new_count = 0;
    for (size_t left = 0; count > 0; count = left, left = 0) {
        for (size_t i = 0; i < count; i++) {
            const size_t row = p->rows[i];
            const size_t place = places[i]; // NOLINT(*.Assign): `left` never passes i
            if (slots[place] == EMPTY_SLOT) {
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

/* Numbers the rows whose key is in its first slot, and lists the others in `p` for probing. */
static void try_first_slots(key_index *x, probes *p, size_t count)
{
    if (x->slot_bits > 0)
        p->count =
            kernels_for(x->source->isa, SHEAF_I64)
                ->number_by_first_slot(table_of(x), p->identities, count, p->numbers, p->rows);
    else
        for (p->count = 0; p->count < count; p->count++)
            p->rows[p->count] = (uint16_t)p->count;
    x->report.hashed += count;
}

static sheaf_status index_words(key_index *x, probes *p, size_t count)
{
    const word_range r = x->direct;
    if (r.count == 0) {
        try_first_slots(x, p, count);
    } else {
        p->count =
            kernels_for(x->source->isa, SHEAF_I64)
                ->number_directly(p->identities, count, r.first, r.count, p->numbers, p->rows);
        x->report.indexed_directly += count - p->count;
        x->report.hashed += p->count;
    }
    if (p->count == 0)
        return SHEAF_OK;
    TRY(probe(x, p));
    x->keys.count += p->new_count;
    return SHEAF_OK;
}

/* The hash has only 32 bits, so that the code for collisions also runs in ordinary use. */
INLINE int64_t hash_of(const schema *s, entry_key key, uint64_t seed)
{
    const uint64_t hash = s->has_text ? XXH3_64bits_withSeed(key.text.bytes, key.text.size, seed)
                                      : scrambled((uint64_t)key.word ^ seed);
    return (uint32_t)(is_timed(s)
                          ? scrambled(hash + (uint64_t)pane_of(&s->windows, key.times.first))
                          : hash);
}

/* Two overlapping words cover a short key, and cost less than a call. */
INLINE bool is_same_text(string_ref a, string_ref b)
{
    const size_t n = a.size;
    if (n != b.size || n < 8 || n > 16)
        return n == b.size && compare_texts(a, b) == 0;
    return ((load_bits(a.bytes, 8) ^ load_bits(b.bytes, 8)) |
            (load_bits(a.bytes + n - 8, 8) ^ load_bits(b.bytes + n - 8, 8))) == 0;
}

/* Whether a row belongs to the entry that its hash found. If so, this extends the entry's times to
 * include the row's. */
INLINE bool confirm(const schema *s, key_list *keys, entry_key row, size_t number)
{
    const windowing *w = &s->windows;
    const entry_key known = key_at(keys, number);
    const int64_t t = row.times.first;
    if (s->has_text ? !is_same_text(row.text, known.text) : row.word != known.word)
        return false;
    if (!is_timed(s) || (known.times.first <= t && t <= known.times.last))
        return true;
    if (pane_of(w, t) != pane_of(w, known.times.first))
        return false;
    time_span *times = &times_in(keys)[number];
    *(t < times->first ? &times->first : &times->last) = t;
    return true;
}

static sheaf_status probe_hashes(key_index *x, probes *p, const tile *t, const int64_t *words)
{
    const schema *s = x->source->schema;
    TRY(probe(x, p));
    for (const uint16_t *row = p->firsts; row < p->firsts + p->new_count; row++)
        TRY(keys_append(s, &x->keys, key_of_row(s, t, words, *row)));
    return SHEAF_OK;
}

/* A row whose hash is another key's is hashed again, with another seed. */
INLINE sheaf_status index_hashes(key_index *x, const schema s, probes *p, const tile t)
{
    const int64_t *words = p->identities;
    int64_t *hashes = p->hashes;
    for (size_t i = 0; i < t.count; i++)
        hashes[i] = hash_of(&s, key_of_row(&s, &t, words, i), x->seed);
    p->identities = hashes;
    try_first_slots(x, p, t.count);
    TRY(probe_hashes(x, p, &t, words));
    for (size_t i = 0; i < t.count; i++) {
        const entry_key key = key_of_row(&s, &t, words, i);
        for (uint64_t seed = x->seed; !confirm(&s, &x->keys, key, (size_t)p->numbers[i]);) {
            hashes[i] = hash_of(&s, key, next_random(&seed));
            p->rows[0] = (uint16_t)i;
            p->count = 1;
            TRY(probe_hashes(x, p, &t, words));
        }
    }
    return SHEAF_OK;
}

sheaf_status index_rows(key_index *x, const tile *t, int64_t *numbers)
{
    const schema *s = x->source->schema;
    int64_t room[ROWS_PER_TILE];
    probes p;
    p.identities = words_of_rows(s, t, room);
    p.numbers = numbers;
    if (has_plain_words(s))
        return index_words(x, &p, t->count);
    /* A constant schema lets the compiler specialise the loops for strings. */
    return s->key == SHEAF_STRING && !is_timed(s)
               ? index_hashes(x, (schema){NULL, SHEAF_STRING, true}, &p, *t)
               : index_hashes(x, *s, &p, *t);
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
