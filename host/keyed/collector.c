#include "keyed/collector.h"

#include "common/hash.h"
#include "core/checksum.h"

/* Buffers grow by half, and hold their old bytes too while they do. */
enum { SLACK = 2, INDEX_BYTES_A_KEY = 48 };

static const schema *schema_of(const collector *c) { return c->index.source->schema; }
static bool is_narrow(const schema *s) { return !s->fn->lacks_narrow_cells; }

size_t keys_that_fit(const schema *s, size_t memory)
{
    const size_t cell = is_narrow(s) ? scatter_bytes_a_cell(s->fn) : INDEX_BYTES_A_KEY;
    return memory / SLACK / (INDEX_BYTES_A_KEY + cell + is_timed(s) * 2 * sizeof(time_span));
}

sheaf_status collector_begin(collector *c, const keyed_input *source, size_t memory,
                             size_t most_keys)
{
    c->index.source = source;
    c->memory = memory;
    c->flushed.is_scratch = true;
    c->most_keys = lesser(most_keys, keys_that_fit(source->schema, memory));
    c->held = c->grouped = (row_store){source->in, .drops_keys = true};
    return is_narrow(source->schema)
               ? scatter_begin(&c->scatterer, source->isa, source->schema->fn, source->in)
               : SHEAF_OK;
}

void collector_release(collector *c)
{
    index_release(&c->index);
    scatter_release(&c->scatterer);
    rows_release(&c->held);
    rows_release(&c->grouped);
    buffer_release(&c->numbers);
    buffer_release(&c->ends);
    buffer_release(&c->room);
    stack_release(&c->flushed);
}

static sheaf_status write_narrow(collector *c, block_writer *w)
{
    const uint32_t *order = NULL;
    size_t count = 0;
    TRY(scatter_settle(&c->scatterer));
    TRY(index_order(&c->index, c->scatterer.cells->counts.own, &order, &count));
    TRY(write_numbered(w, &c->index.keys, c->scatterer.cells, order, count));
    scatter_reset(&c->scatterer);
    return SHEAF_OK;
}

/* The salt comes from the key, so that keys with the same values draw different samples. */
static sheaf_status add_group(collector *c, entry_key key, size_t first, size_t count, state *into)
{
    const keyed_input *source = c->index.source;
    const sheaf_type second = source->in->streams[STREAM_SECOND].type;
    const size_t tile_bytes = LONGEST_TILE * sizeof(double);
    const size_t length =
        prepare_room(into->fn, second, false, 1) == 0
            ? count
            : lesser(count,
                     divide_up(tile_bytes, greater(tile_width(into->fn->input), sizeof(double))));
    const uint64_t name = key.text.size > 0 ? checksum_of(key.text.bytes, key.text.size)
                                            : scrambled((uint64_t)key.word);
    TRY(buffer_reserve(&c->room, prepare_room(into->fn, second, false, length), 0));
    TRY(state_reserve(into, count));
    for (size_t done = 0; done < count; done += length) {
        tile t = rows_at(&c->grouped, source->isa, first + done, lesser(length, count - done));
        t.salt = scrambled(name + (uint64_t)key.times.first) + c->salt;
        TRY(state_add(into, &t, c->room.bytes));
    }
    return SHEAF_OK;
}

/* A counting sort by key. It leaves where each number's rows end. */
static sheaf_status group_held(collector *c, const uint32_t **order, size_t *count)
{
    uint32_t *numbers = (uint32_t *)c->numbers.bytes;
    TRY(buffer_reserve(&c->ends, c->index.keys.count * sizeof(uint64_t), 0));
    TRY(rows_reserve(&c->grouped, c->held_count, 0));
    uint64_t *ends = memset(c->ends.bytes, 0, c->index.keys.count * sizeof *ends);
    for (size_t i = 0; i < c->held_count; i++)
        ends[numbers[i]]++;
    TRY(index_order(&c->index, ends, order, count));
    for (size_t i = 0, before = 0; i < *count; i++) {
        before += ends[(*order)[i]];
        ends[(*order)[i]] = before - ends[(*order)[i]];
    }
    for (size_t i = 0; i < c->held_count; i++)
        numbers[i] = (uint32_t)ends[numbers[i]]++;
    const tile all = rows_at(&c->held, c->index.source->isa, 0, c->held_count);
    rows_put(&c->grouped, &all, numbers);
    return SHEAF_OK;
}

static sheaf_status write_held(collector *c, block_writer *w)
{
    const uint32_t *order = NULL;
    size_t count = 0;
    TRY(group_held(c, &order, &count));
    for (size_t i = 0, begin = 0; i < count; i++) {
        const size_t end = ((const uint64_t *)c->ends.bytes)[order[i]];
        const entry_key key = key_at(&c->index.keys, order[i]);
        state *own = NULL;
        TRY(builder_lend_state(&w->cells, &own));
        TRY(add_group(c, key, begin, end - begin, own));
        TRY(write_lent_state(w, key));
        begin = end;
    }
    c->index.report.in_full_states += c->held_count;
    c->salt += c->held_count;
    c->held_count = 0;
    return SHEAF_OK;
}

static sheaf_status flush(collector *c)
{
    if (c->held_count == 0 && c->scatterer.used == 0)
        return SHEAF_OK;
    block_writer w = writer_for(schema_of(c));
    block_list written;
    TRY(writer_end(&w, (is_narrow(w.schema) ? write_narrow : write_held)(c, &w), &written));
    const sheaf_status status = stack_push(w.schema, &c->flushed, &written);
    blocks_release(&written);
    return status;
}

sheaf_status collector_restart(collector *c, word_range direct)
{
    TRY(flush(c));
    return index_reset(&c->index, direct);
}

static sheaf_status hold(collector *c, const tile *t, const int64_t *numbers)
{
    uint32_t places[ROWS_A_TILE];
    TRY(rows_reserve(&c->held, c->held_count + t->count, c->held_count));
    TRY(buffer_reserve(&c->numbers, (c->held_count + t->count) * sizeof(uint32_t),
                       c->held_count * sizeof(uint32_t)));
    for (size_t i = 0; i < t->count; i++) {
        places[i] = (uint32_t)(c->held_count + i);
        ((uint32_t *)c->numbers.bytes)[places[i]] = (uint32_t)numbers[i];
    }
    rows_put(&c->held, t, places);
    c->held_count += t->count;
    return SHEAF_OK;
}

static bool is_full(const collector *c)
{
    const key_list *keys = &c->index.keys;
    const size_t bytes = text_before(keys, keys->count) +
                         c->held_count * (2 * bytes_a_row(&c->held) + sizeof(uint32_t));
    return keys->count > greater(c->most_keys, 2 * c->index.direct.count) ||
           SLACK * bytes > c->memory / 2;
}

sheaf_status collector_take(collector *c, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) int64_t numbers[ROWS_A_TILE];
    if (t->count == 0)
        return SHEAF_OK;
    if (is_full(c))
        TRY(collector_restart(c, c->index.direct));
    TRY(index_rows(&c->index, t, numbers));
    if (!is_narrow(schema_of(c)))
        return hold(c, t, numbers);
    TRY(scatter_reserve(&c->scatterer, c->index.keys.count));
    return scatter_tile(&c->scatterer, t, numbers);
}

sheaf_status collector_finish(collector *c)
{
    TRY(flush(c));
    return stack_settle(schema_of(c), &c->flushed);
}
