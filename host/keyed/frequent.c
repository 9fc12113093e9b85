#include "keyed/frequent.h"

enum {
    SLOTS = 1 << FREQUENT_SLOT_BITS,
    WAITING_PAYLOADS = 32768, /* for all keys together, which keeps them in the cache */
    LEAST_CAPACITY = 32,
    MULTIPLIERS_TRIED = 8
};

INLINE size_t home_of(uint64_t word, uint64_t multiplier)
{
    return word * multiplier >> (64 - FREQUENT_SLOT_BITS);
}

/* Gives how many extra probes the keys need. */
static size_t fill_slots(frequent_keys *f, uint64_t multiplier)
{
    size_t probes = 0;
    f->multiplier = multiplier;
    memset(f->slots, 0, sizeof f->slots);
    for (size_t number = 1; number <= f->count; number++) {
        size_t slot = home_of(f->words[number], multiplier);
        for (; f->slots[slot] != 0; probes++)
            slot = (slot + 1) % SLOTS;
        f->slots[slot] = (uint16_t)number;
    }
    return probes;
}

/* Dense keys index the slots directly. Others get the best of a few hashes, so that no pattern of
 * keys that happens to defeat one of them matters. */
void frequent_index(frequent_keys *f)
{
    uint64_t best = (uint64_t)1 << (64 - FREQUENT_SLOT_BITS);
    uint64_t multiplier = 1;
    size_t fewest = f->words[f->count] - f->words[1] < SLOTS ? 0 : SIZE_MAX;
    for (size_t tried = 0; tried < MULTIPLIERS_TRIED && fewest > 0; tried++) {
        multiplier *= GOLDEN;
        const size_t probes = fill_slots(f, multiplier);
        best = probes < fewest ? multiplier : best;
        fewest = lesser(probes, fewest);
    }
    fill_slots(f, best);
}

shard *shard_create(const frequent_keys *keys, const row_source *source, uint64_t first_row)
{
    shard *s = allocate(sizeof *s);
    if (!s)
        return NULL;
    s->keys = keys;
    s->source = source;
    s->salt = source->in->salt + first_row;
    s->capacity =
        lesser(round_up(WAITING_PAYLOADS / (keys->count + 1), LEAST_CAPACITY), ROWS_A_TILE);
    if (buffer_reserve(&s->waiting, (keys->count + 1) * s->capacity * sizeof(int64_t), 0) ==
        SHEAF_OK)
        return s;
    release(s);
    return NULL;
}

void shard_free(shard *s)
{
    if (!s)
        return;
    for (size_t number = 1; number <= s->keys->count; number++)
        state_free(s->states[number]);
    buffer_release(&s->waiting);
    buffer_release(&s->feeding);
    release(s);
}

static sheaf_status flush(shard *s, size_t number)
{
    const size_t count = s->filled[number];
    if (!s->states[number])
        s->states[number] = state_create(s->source->schema->fn);
    if (!s->states[number])
        return SHEAF_ERR_MEMORY;
    s->filled[number] = 0;
    return feed(s->source, s->states[number], (int64_t *)s->waiting.bytes + number * s->capacity,
                count, s->salt + s->keys->words[number] * GOLDEN, &s->feeding);
}

sheaf_status shard_take(shard *s, const uint64_t *words, const any_i64 *payloads, size_t count,
                        spill *others)
{
    const frequent_keys *f = s->keys;
    const uint64_t multiplier = f->multiplier;
    const size_t capacity = s->capacity;
    int64_t *waiting = (int64_t *)s->waiting.bytes;
    for (size_t i = 0; i < count; i++) {
        size_t slot = home_of(words[i], multiplier);
        size_t number = f->slots[slot];
        for (; number != 0 && f->words[number] != words[i]; number = f->slots[slot])
            slot = (slot + 1) % SLOTS;
        if (number == 0) {
            spill_row(others, words[i], payloads[i]);
            continue;
        }
        const uint32_t place = s->filled[number]++;
        waiting[number * capacity + place] = payloads[i];
        if (place + 1 == capacity)
            TRY(flush(s, number));
    }
    return SHEAF_OK;
}

sheaf_status shard_write(shard *s, writer *w)
{
    for (size_t number = 1; number <= s->keys->count; number++) {
        unsigned char room[sizeof(uint64_t)];
        TRY(flush(s, number));
        state *own = s->states[number];
        s->states[number] = w->state;
        w->state = own;
        TRY(write_state(w, stored_word(w->schema, s->keys->words[number], room),
                        (time_span){0, 0}));
    }
    return SHEAF_OK;
}
