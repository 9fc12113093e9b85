#include "keyed/survey.h"

#include <stdlib.h>

enum {
    STRETCH = 8, /* rows in a row, which cost little more than one */
    MOST_STRETCHES = 1024,
    ROWS_FOR_A_STRETCH = 256,
    FREQUENT_SIGHTINGS = 4
};

_Static_assert(MOST_STRETCHES *STRETCH / FREQUENT_SIGHTINGS <= MOST_FREQUENT, "they all fit");

static sheaf_status take_sample(const row_source *source, span rows, size_t stretches,
                                buffer *tiles, uint64_t *words, size_t *count)
{
    for (size_t i = 0; i < stretches; i++) {
        /* The unevenness keeps the sample out of step with keys that repeat. */
        const uint64_t apart = rows.count / stretches;
        const uint64_t skipped = i * apart + mul_hi(i * GOLDEN, apart);
        tile_walk w;
        TRY(tile_walk_begin(&w, source->isa, source->schema->fn, source->in,
                            (span){rows.begin + skipped, rows.count - skipped}, tiles));
        const tile t = tile_walk_next(&w, lesser(STRETCH, (i + 1) * apart - skipped));
        TRY(first_words(source, &t, words + *count));
        *count += t.count;
    }
    return SHEAF_OK;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void read_sample(const row_source *source, uint64_t rows, uint64_t *words, size_t count,
                        survey *found)
{
    const schema *s = source->schema;
    found->looks_sorted = count > 0 && is_number(s->key) && !is_timed(s);
    for (size_t i = 1; i < count; i++)
        found->looks_sorted &= words[i - 1] <= words[i];
    qsort(words, count, sizeof *words, ascending);

    frequent_keys *f = &found->frequent;
    size_t others = 0;
    f->count = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && words[end] == words[begin])
            end++;
        if (end - begin >= FREQUENT_SIGHTINGS && is_last_word(s, words[begin]) && !is_timed(s) &&
            source->in->fanout != 1)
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

sheaf_status survey_keys(const row_source *source, span rows, survey *found)
{
    const size_t stretches =
        lesser(rows.count / ROWS_FOR_A_STRETCH + (source->in->fanout > 1), MOST_STRETCHES);
    uint64_t *words = allocate(stretches * STRETCH * sizeof *words);
    buffer tiles = {0};
    size_t count = 0;
    const sheaf_status status =
        words ? take_sample(source, rows, stretches, &tiles, words, &count) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        read_sample(source, rows.count, words, count, found);
    buffer_release(&tiles);
    release(words);
    return status;
}
