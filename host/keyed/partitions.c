#include "keyed/partitions.h"

enum {
    PARTITION_ROWS = 16384, /* with their spare copy, half of a second-level cache */
    MOST_PARTITIONS = 1024,
    MOST_DIGIT_BITS = 13,
    FEWEST_FOR_DIGITS = 24
};

/* The depth of a pane's word, which follows all the words of the key. */
#define PANE_DEPTH SIZE_MAX

partitioning partitioning_for(uint64_t rows, uint64_t least, uint64_t greatest)
{
    const unsigned wanted = bits_in(lesser(rows / PARTITION_ROWS, MOST_PARTITIONS - 1));
    const unsigned spanned = bits_in(greatest - least);
    const unsigned shift = (unsigned)lesser(spanned - lesser(wanted, spanned), 63);
    return (partitioning){wanted == 0 ? 1 : ((greatest - least) >> shift) + 1, least, shift};
}

sheaf_status spill_begin(spill *s, partitioning by, size_t most_rows)
{
    const size_t blocks = most_rows / BLOCK_ROWS + by.count + 1;
    const size_t row_bytes = blocks * BLOCK_ROWS * sizeof(row);
    TRY(buffer_reserve(&s->memory, row_bytes + (by.count + blocks) * sizeof(uint32_t), 0));
    s->by = by;
    s->rows = (row *)s->memory.bytes;
    s->ends = (uint32_t *)(s->memory.bytes + row_bytes);
    s->previous = s->ends + by.count;
    s->blocks_used = by.count;
    for (size_t partition = 0; partition < by.count; partition++)
        s->ends[partition] = (uint32_t)partition * BLOCK_ROWS;
    return SHEAF_OK;
}

/* A partition's first block has its own number. */
size_t spill_collect(const spill *s, size_t partition, row *to)
{
    size_t block = s->ends[partition] / BLOCK_ROWS;
    size_t length = s->ends[partition] % BLOCK_ROWS;
    for (size_t total = 0;; block = s->previous[block], length = BLOCK_ROWS) {
        if (to)
            memcpy(to + total, s->rows + block * BLOCK_ROWS, length * sizeof *to);
        total += length;
        if (block == partition)
            return total;
    }
}

static time_span span_of(const row_source *source, const row *rows, size_t count)
{
    time_span span = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        const int64_t time = time_at(source, rows[i].payload);
        span.first = time < span.first ? time : span.first;
        span.last = time > span.last ? time : span.last;
    }
    return span;
}

static sheaf_status write_rows(sorter *s, const row *rows, size_t count)
{
    const schema *of = s->source->schema;
    int64_t *payloads = s->payloads;
    for (size_t done = 0; done < count; done += ROWS_A_TILE) {
        const size_t length = lesser(ROWS_A_TILE, count - done);
        for (size_t i = 0; i < length; i++)
            payloads[i] = rows[done + i].payload;
        TRY(feed(s->source, s->writer.state, payloads, length,
                 s->source->in->salt + rows->word * GOLDEN + (uint64_t)*payloads, &s->feeding));
    }

    unsigned char room[sizeof rows->word];
    bytes key = stored_word(of, rows->word, room);
    const time_span span = is_timed(of) ? span_of(s->source, rows, count) : (time_span){0, 0};
    if (s->source->stashes)
        TRY(stored_key(of, key_at(s->source, rows->payload), integer_of_word(rows->word), &s->key,
                       &key));
    return write_state(&s->writer, key, span);
}

static sheaf_status sort_rows(sorter *s, row *rows, row *spare, size_t count, size_t depth);

/* The rows agree in all their words up to `depth`. */
static sheaf_status go_deeper(sorter *s, row *rows, row *spare, size_t count, size_t depth)
{
    const schema *of = s->source->schema;
    while (depth != PANE_DEPTH && !is_last_word(of, rows->word)) {
        uint64_t differences = 0;
        depth++;
        for (size_t i = 0; i < count; i++) {
            rows[i].word = word_of_bytes(key_at(s->source, rows[i].payload), depth);
            differences |= rows[i].word ^ rows->word;
        }
        if (differences != 0)
            return sort_rows(s, rows, spare, count, depth);
    }
    if (depth == PANE_DEPTH || !is_timed(of))
        return write_rows(s, rows, count);
    for (size_t i = 0; i < count; i++)
        rows[i].word = word_of_integer(pane_of(&of->windows, time_at(s->source, rows[i].payload)));
    return sort_rows(s, rows, spare, count, PANE_DEPTH);
}

static sheaf_status sort_few(sorter *s, row *rows, row *spare, size_t count, size_t depth)
{
    for (size_t i = 1; i < count; i++) {
        const row next = rows[i];
        size_t place = i;
        for (; place > 0 && rows[place - 1].word > next.word; place--)
            rows[place] = rows[place - 1];
        rows[place] = next;
    }
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && rows[end].word == rows[begin].word)
            end++;
        TRY(go_deeper(s, rows + begin, spare + begin, end - begin, depth));
    }
    return SHEAF_OK;
}

/* A counting sort by the digit (word - least) >> shift. */
static void sort_by_digit(uint32_t *counts, const row *rows, size_t count, uint64_t least,
                          unsigned shift, size_t digits, row *sorted)
{
    memset(counts, 0, digits * sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[(rows[i].word - least) >> shift]++;
    for (uint32_t digit = 0, before = 0; digit < digits; digit++) {
        before += counts[digit];
        counts[digit] = before - counts[digit];
    }
    for (size_t i = 0; i < count; i++)
        sorted[counts[(rows[i].word - least) >> shift]++] = rows[i];
}

static sheaf_status sort_rows(sorter *s, row *rows, row *spare, size_t count, size_t depth)
{
    if (count < FEWEST_FOR_DIGITS)
        return sort_few(s, rows, spare, count, depth);
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = lesser(least, rows[i].word);
        greatest = greater(greatest, rows[i].word);
    }
    if (least == greatest)
        return go_deeper(s, rows, spare, count, depth);

    const unsigned spanned = bits_in(greatest - least);
    const unsigned shift =
        spanned - (unsigned)lesser(lesser(bits_in(count), MOST_DIGIT_BITS), spanned);
    sort_by_digit((uint32_t *)s->counts.bytes, rows, count, least, shift,
                  ((greatest - least) >> shift) + 1, spare);
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        const uint64_t word = spare[begin].word;
        while (end < count && spare[end].word == word)
            end++;
        const size_t end_of_equals = end;
        while (end < count && (spare[end].word - least) >> shift == (word - least) >> shift)
            end++;
        TRY((end == end_of_equals ? go_deeper : sort_rows)(s, spare + begin, rows + begin,
                                                           end - begin, depth));
    }
    return SHEAF_OK;
}

sheaf_status sorter_take(sorter *s, const spill *spills, size_t spill_count, size_t partition)
{
    size_t count = 0;
    for (size_t i = 0; i < spill_count; i++)
        count += spill_collect(&spills[i], partition, NULL);
    if (count == 0)
        return SHEAF_OK;
    TRY(buffer_reserve(&s->counts, sizeof(uint32_t) << MOST_DIGIT_BITS, 0));
    TRY(buffer_reserve(&s->rows, 2 * count * sizeof(row), 0));
    row *rows = (row *)s->rows.bytes;
    for (size_t i = 0, collected = 0; i < spill_count; i++)
        collected += spill_collect(&spills[i], partition, rows + collected);
    return sort_rows(s, rows, rows + count, count,
                     s->source->schema->key == SHEAF_NO_KEY ? PANE_DEPTH : 0);
}

void sorter_release(sorter *s)
{
    buffer_release(&s->rows);
    buffer_release(&s->counts);
    buffer_release(&s->feeding);
    buffer_release(&s->key);
}
