#include "keyed/survey.h"

#include "common/hash.h"
#include "core/tile_walk.h"
#include "keyed/order.h"

enum { FEWEST_SURVEYED = 4096, MOST_SAMPLED = 4096 };

/* Takes one pseudo-random row from each of `count` equal spans, so that periodic keys do not bias
 * the sample. */
static sheaf_status take_sample(const keyed_input *source, survey *s, size_t count,
                                uint64_t *counts, buffer *tiles)
{
    const input *in = source->in;
    const uint64_t apart = in->count / count;
    tile_walk w;
    int64_t previous = 0;
    TRY(tile_walk_begin(&w, source->isa, source->schema->fn, in, (span){0, in->count}, tiles));
    s->looks_sorted = true;
    for (size_t i = 0; i < count; i++) {
        int64_t number = 0;
        tile_reader_seek(&w.reader, i * apart + scrambled(i) % apart);
        const tile t = read_tile(&w.reader, 1);
        if (t.count == 0)
            continue;
        TRY(check_rows(source, &t));
        TRY(index_rows(&s->sample, &t, &number));
        s->looks_sorted &= compare_keys(key_at(&s->sample.keys, (size_t)previous),
                                        key_at(&s->sample.keys, (size_t)number)) <= 0;
        previous = number;
        counts[number]++;
    }
    return SHEAF_OK;
}

/* Chao's estimate (1984), from the keys that were seen once and twice. */
static size_t estimate_distinct(const uint64_t *counts, size_t seen)
{
    size_t once = 0;
    size_t twice = 0;
    for (size_t i = 0; i < seen; i++) {
        once += counts[i] == 1;
        twice += counts[i] == 2;
    }
    return seen + once * once / (2 * twice + 2);
}

/* A few keys at either end are left out, in case they are outliers. */
static word_range usual_words(const key_list *keys, const uint32_t *order, size_t count)
{
    const int128 low = key_at(keys, order[count / 32]).word;
    const int128 high = key_at(keys, order[count - 1 - count / 32]).word;
    const int128 margin = (high - low) / 20 + 2;
    const int64_t first = clamped(low - margin);
    return (word_range){first,
                        high - low > INT32_MAX ? 0 : (size_t)(clamped(high + margin) - first) + 1};
}

static sheaf_status study_sample(const keyed_input *source, survey *s, const uint64_t *counts,
                                 size_t most_rows)
{
    const schema *of = source->schema;
    const key_list *keys = &s->sample.keys;
    const uint32_t *order = NULL;
    size_t seen = 0;
    TRY(index_order(&s->sample, counts, &order, &seen));
    if (seen == 0)
        return SHEAF_OK;
    s->distinct = lesser(estimate_distinct(counts, seen), source->in->count);
    if (has_plain_words(of))
        s->usual = usual_words(keys, order, seen);
    s->prefix = common_prefix(keys, order, seen);
    TRY(buffer_reserve(&s->abbreviations, most_rows * sizeof(int64_t), 0));
    for (const uint32_t *number = order; number < order + seen; number++)
        for (size_t i = 0; i < counts[*number]; i++)
            ((int64_t *)s->abbreviations.bytes)[s->abbreviation_count++] =
                abbreviate_key(of, key_at(keys, *number), s->prefix);
    return SHEAF_OK;
}

/* A sample of 2 * sqrt(rows) is enough to tell whether the keys are nearly all distinct. */
sheaf_status survey_keys(const keyed_input *source, survey *s)
{
    if (source->in->count < FEWEST_SURVEYED)
        return SHEAF_OK;
    const size_t count = lesser(2 * (size_t)sqrt((double)source->in->count), MOST_SAMPLED);
    uint64_t *counts = allocate(count * sizeof *counts);
    buffer tiles = {0};
    s->sample.source = source;
    sheaf_status status = counts ? index_reset(&s->sample, (word_range){0}) : SHEAF_ERR_MEMORY;
    if (status == SHEAF_OK)
        status = take_sample(source, s, count, counts, &tiles);
    if (status == SHEAF_OK)
        status = study_sample(source, s, counts, count);
    buffer_release(&tiles);
    release(counts);
    return status;
}

void survey_release(survey *s)
{
    index_release(&s->sample);
    buffer_release(&s->abbreviations);
}
