#include "keyed/totals.h"

#include "common/fixed.h"
#include "common/hash.h"

enum { MOST_PROBES = 16, STEP = 64 };

sheaf_status totals_begin(totals *t, totals_plan plan)
{
    *t = (totals){allocate((plan.slots + MOST_PROBES) * sizeof *t->list)};
    return t->list ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

/* A key's home is a pair of slots, which is one cache line. */
INLINE size_t home_of(totals_plan plan, uint64_t hash) { return hash & (plan.slots - 2); }

/* The key's slot, or a free one that it now has; null if there is neither. */
INLINE key_total *slot_for(key_total *home, uint64_t word)
{
    key_total *slot = home + (home[1].word == word);
    if (__builtin_expect(slot->word == word && slot->is_taken, true))
        return slot;
    for (slot = home; slot < home + MOST_PROBES; slot++) {
        if (slot->word == word || !slot->is_taken) {
            slot->word = word;
            slot->is_taken = true;
            return slot;
        }
    }
    return NULL;
}

typedef struct step {
    _Alignas(BLOCK_ALIGNMENT) uint64_t lowers[STEP];
    uint64_t uppers[STEP];
    uint64_t homes[2][STEP]; /* those of the next step are found early, and their lines fetched */
    key_total *found[STEP];
    key_total spilled;
} step;

static void find_homes(totals_plan plan, isa set, const uint64_t *words, size_t count,
                       uint64_t *homes)
{
    if (plan.is_dense)
        memcpy(homes, words, count * sizeof *words);
    else
        kernels_for(set, SHEAF_I64)->hash_keys(words, count, homes);
    for (size_t i = 0; i < STEP; i++)
        homes[i] = home_of(plan, homes[i]);
}

void totals_take(totals *t, totals_plan plan, const row_source *source, const tile *rows,
                 const uint64_t *words, const any_i64 *payloads, spill *others)
{
    key_total *const slots = t->list;
    const sheaf_type type = source->schema->fn->input;
    step s = {0};
    find_homes(plan, rows->isa, words, lesser(STEP, rows->count), s.homes[0]);
    for (size_t done = 0; done < rows->count; done += STEP) {
        const size_t count = lesser(STEP, rows->count - done);
        const uint64_t *homes = s.homes[done / STEP % 2];
        uint64_t *next = s.homes[1 - done / STEP % 2];
        find_homes(plan, rows->isa, words + done + count, lesser(STEP, rows->count - done - count),
                   next);
        prefetch_rows(source, rows, done, STEP);
        kernels_for(rows->isa, type)
            ->to_fixed((const char *)rows->values + done * width_of(type), count,
                       (uint64_t)plan.unit, s.lowers, s.uppers);
        /* In one loop, each search would wait to learn where the add before it goes. */
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&slots[next[i]], 1);
            s.found[i] = s.uppers[i] != MISFIT ? slot_for(&slots[homes[i]], words[done + i]) : NULL;
            if (!s.found[i]) {
                spill_row(others, words[done + i], payloads[done + i]);
                s.found[i] = &s.spilled;
            }
        }
        for (size_t i = 0; i < count; i++) {
            s.found[i]->count++;
            s.found[i]->total += (uint128)s.uppers[i] << 64 | s.lowers[i];
        }
    }
}

sheaf_status totals_sort(totals *t, totals_plan plan, isa set)
{
    for (size_t i = 0; i < plan.slots + MOST_PROBES; i++)
        t->count += t->list[i].count > 0;
    key_total *sorted = allocate(t->count * sizeof *sorted + (t->count + 1) * sizeof(int64_t));
    if (!sorted)
        return SHEAF_ERR_MEMORY;
    int64_t *keys = (int64_t *)(sorted + t->count);
    for (size_t i = 0, found = 0; i<plan.slots + MOST_PROBES; found += t->list[i++].count> 0)
        keys[found] = integer_of_word(t->list[i].word);
    kernels_for(set, SHEAF_I64)->select_range(keys, t->count, 0, t->count);
    for (size_t i = 0; i < t->count; i++) {
        const uint64_t word = word_of_integer(keys[i]);
        uint64_t hash = word;
        sorted[i] = *slot_for(&t->list[home_of(plan, plan.is_dense ? word : HASH_KEY(hash))], word);
    }
    release(t->list);
    t->list = sorted;
    return SHEAF_OK;
}

/* The ranges are even shares of the first share's keys. */
static size_t range_begin(const totals *first, const totals *t, size_t range, size_t ranges)
{
    if (range == 0 || range == ranges || first->count == 0)
        return range == 0 ? 0 : t->count;
    const uint64_t word = first->list[first->count * range / ranges].word;
    size_t low = 0;
    for (size_t high = t->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (t->list[middle].word < word)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static sheaf_status write_total(key_total k, int32_t unit, writer *w)
{
    unsigned char room[sizeof k.word];
    EACH_STATEFUL (p, w->schema->fn)
        p->combiner->add_total(p->combiner, state_of(w->state, p), (int128)k.total, unit);
    w->state->count = k.count;
    return write_state(w, stored_word(w->schema, k.word, room), (time_span){0, 0});
}

sheaf_status totals_write(const totals *shares, size_t share_count, int32_t unit, size_t range,
                          size_t ranges, writer *w)
{
    size_t next[MOST_FANOUT];
    size_t ends[MOST_FANOUT];
    for (size_t s = 0; s < share_count; s++) {
        next[s] = range_begin(shares, &shares[s], range, ranges);
        ends[s] = range_begin(shares, &shares[s], range + 1, ranges);
    }
    for (;;) {
        key_total k = {UINT64_MAX};
        for (size_t s = 0; s < share_count; s++)
            k.word = next[s] < ends[s] ? lesser(k.word, shares[s].list[next[s]].word) : k.word;
        for (size_t s = 0; s < share_count; s++) {
            if (next[s] < ends[s] && shares[s].list[next[s]].word == k.word) {
                const key_total more = shares[s].list[next[s]++];
                k.count += more.count;
                k.total += more.total;
            }
        }
        if (k.count == 0)
            return SHEAF_OK;
        TRY(write_total(k, unit, w));
    }
}
