#include "keyed/survey.h"

#include <math.h>
#include <stdlib.h>

#include "common/fixed.h"
#include "common/wide.h"

enum {
    STRETCH = 8, /* rows in a row, which cost little more than one */
    MOST_STRETCHES = 1024,
    ROWS_FOR_A_STRETCH = 256,
    FREQUENT_SIGHTINGS = 4
};

_Static_assert(MOST_STRETCHES *STRETCH / FREQUENT_SIGHTINGS <= MOST_FREQUENT, "they all fit");

typedef struct sample {
    uint64_t *words;
    size_t count;
    int32_t lowest, highest; /* positions of the last bits of float values, as doubles */
} sample;

static void note_values(sample *s, sheaf_type type, const tile *t)
{
    for (size_t i = 0; i < t->count && is_float(type); i++) {
        const double value = real_value(type, (const char *)t->values + i * width_of(type));
        const int32_t position =
            isfinite(value) && value != 0 ? ilogb(value) - 52 + F64_ORIGIN : F64_SPAN;
        s->lowest = position < s->lowest ? position : s->lowest;
        s->highest = position > s->highest && value != 0 ? position : s->highest;
    }
}

static sheaf_status take_sample(const row_source *source, span rows, size_t stretches,
                                buffer *tiles, sample *s)
{
    for (size_t i = 0; i < stretches; i++) {
        /* The unevenness keeps the sample out of step with keys that repeat. */
        const uint64_t apart = rows.count / stretches;
        const uint64_t skipped = i * apart + mul_hi(i * GOLDEN, apart);
        tile_walk w;
        TRY(tile_walk_begin(&w, source->isa, source->schema->fn, source->in,
                            (span){rows.begin + skipped, rows.count - skipped}, tiles));
        const tile t = tile_walk_next(&w, lesser(STRETCH, (i + 1) * apart - skipped));
        TRY(first_words(source, &t, s->words + s->count));
        note_values(s, source->schema->fn->input, &t);
        s->count += t.count;
    }
    return SHEAF_OK;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Chao's estimate, from the keys of a sorted sample that were seen once and twice. */
static size_t distinct_keys(const sample *s)
{
    size_t seen[4] = {0};
    for (size_t begin = 0, end = 0; begin < s->count; begin = end) {
        while (end < s->count && s->words[end] == s->words[begin])
            end++;
        seen[lesser(end - begin, 3)]++;
    }
    return seen[1] + seen[2] + seen[3] + seen[1] * seen[1] / (2 * seen[2] + 2);
}

static totals_plan plan_totals(const row_source *source, const sample *s, uint64_t rows_a_share)
{
    enum { LEAST_SLOTS = 4096, MOST_KEYS = 400000, LEAST_ROWS_A_KEY = 16, LEAST_SLACK = 4 };
    const size_t keys = distinct_keys(s);
    const int32_t slack = FIXED_REACH - (s->highest - s->lowest);
    /* Small values stray further from the sample than large ones. Zeros alone suit any unit. */
    const int32_t unit = s->highest < s->lowest ? F64_ORIGIN - 80 : s->lowest - slack * 3 / 4;
    if (source->stashes || source->schema->fn->lacks_add_total || source->in->fanout != 0 ||
        keys == 0 || keys > MOST_KEYS || greater(keys, 1024) * LEAST_ROWS_A_KEY > rows_a_share ||
        slack < LEAST_SLACK || unit < 0 || unit + FIXED_REACH >= F64_SPAN - 53)
        return (totals_plan){0};
    const size_t slots = greater((size_t)4 << bits_in(keys / 2), LEAST_SLOTS);
    return (totals_plan){slots, s->words[s->count - 1] - s->words[0] < slots, unit};
}

static void read_sample(const row_source *source, uint64_t rows, size_t shares, const sample *taken,
                        survey *found)
{
    uint64_t *words = taken->words;
    const size_t count = taken->count;
    const schema *s = source->schema;
    found->looks_sorted = count > 0 && is_number(s->key) && !is_timed(s);
    for (size_t i = 1; i < count; i++)
        found->looks_sorted &= words[i - 1] <= words[i];
    qsort(words, count, sizeof *words, ascending);

    found->totals = plan_totals(source, taken, rows / shares);
    frequent_keys *f = &found->frequent;
    size_t others = 0;
    f->count = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && words[end] == words[begin])
            end++;
        if (end - begin >= FREQUENT_SIGHTINGS && is_last_word(s, words[begin]) && !is_timed(s) &&
            source->in->fanout != 1 && found->totals.slots == 0)
            f->words[++f->count] = words[begin];
        else
            others += end - begin;
    }
    if (f->count > 0)
        frequent_index(f);
    /* A few stray keys must not squeeze the rest into one partition. */
    const size_t strays = count / 1024;
    found->partitioning = count == 0 ? partitioning_for(0, 0, 0)
                                     : partitioning_for(rows * others / count, words[strays],
                                                        words[count - 1 - strays]);
}

sheaf_status survey_keys(const row_source *source, span rows, size_t shares, survey *found)
{
    const size_t stretches =
        lesser(rows.count / ROWS_FOR_A_STRETCH + (source->in->fanout > 1), MOST_STRETCHES);
    sample s = {allocate(stretches * STRETCH * sizeof *s.words), 0, F64_SPAN, -F64_SPAN};
    buffer tiles = {0};
    const sheaf_status status =
        s.words ? take_sample(source, rows, stretches, &tiles, &s) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        read_sample(source, rows.count, shares, &s, found);
    buffer_release(&tiles);
    release(s.words);
    return status;
}
