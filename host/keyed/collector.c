#include "keyed/collector.h"

#include "common/hash.h"
#include "core/checksum.h"

/* SLACK allows for buffers, which grow by half and hold their old bytes too while they do. */
enum { SLACK = 2, INDEX_BYTES_PER_KEY = 48 };

static const schema *schema_of(const collector *c) { return c->index.source->schema; }

size_t keys_that_fit(const keyed_input *source, size_t memory)
{
    const schema *s = source->schema;
    const size_t cell = source->scatters ? scatter_bytes_per_cell(s->fn) : INDEX_BYTES_PER_KEY;
    return memory / SLACK / (INDEX_BYTES_PER_KEY + cell + is_timed(s) * sizeof(time_span[2]));
}

static uint64_t salt_of_key(const void *shared, size_t number)
{
    const collector *c = shared;
    const entry_key key = key_at(&c->index.keys, number);
    const uint64_t name = key.text.size > 0 ? checksum_of(key.text.bytes, key.text.size)
                                            : scrambled((uint64_t)key.word);
    return scrambled(name + (uint64_t)key.times.first) + c->salt;
}

sheaf_status collector_begin(collector *c, const keyed_input *source, size_t memory,
                             size_t most_keys, size_t most_live)
{
    c->index.source = source;
    c->memory = memory;
    c->flushed.is_scratch = true;
    c->most_keys = lesser(most_keys, keys_that_fit(source, memory));
    c->gatherer = (gatherer){source->schema->fn, source->isa, most_live, salt_of_key, c};
    gather_begin(&c->gatherer, source->in);
    return source->scatters
               ? scatter_begin(&c->scatterer, source->isa, source->schema->fn, source->in)
               : SHEAF_OK;
}

void collector_release(collector *c)
{
    index_release(&c->index);
    scatter_release(&c->scatterer);
    gather_release(&c->gatherer);
    stack_release(&c->flushed);
}

static sheaf_status write_narrow(collector *c, block_writer *w)
{
    const uint32_t *order = NULL;
    size_t count = 0;
    TRY(scatter_flush(&c->scatterer));
    TRY(index_order(&c->index, c->scatterer.cells->counts.own, &order, &count));
    TRY(write_numbered(w, &c->index.keys, c->scatterer.cells, order, count));
    scatter_reset(&c->scatterer);
    return SHEAF_OK;
}

static sheaf_status write_gathered(collector *c, block_writer *w)
{
    const uint64_t *counts = NULL;
    const uint32_t *order = NULL;
    size_t count = 0;
    TRY(gather_sort(&c->gatherer, &counts));
    TRY(index_order(&c->index, counts, &order, &count));
    for (const uint32_t *number = order; number < order + count; number++) {
        TRY(builder_empty_spare(&w->cells));
        TRY(gather_take(&c->gatherer, *number, &w->cells.spare));
        TRY(write_spare(w, key_at(&c->index.keys, *number)));
    }
    gather_reset(&c->gatherer);
    c->salt++;
    return SHEAF_OK;
}

static sheaf_status flush(collector *c)
{
    if (c->gatherer.cell_count == 0 && c->scatterer.used == 0)
        return SHEAF_OK;
    block_writer w = writer_for(schema_of(c));
    block_list written;
    TRY(writer_end(&w, (c->index.source->scatters ? write_narrow : write_gathered)(c, &w),
                   &written));
    const sheaf_status status = stack_push(w.schema, &c->flushed, &written);
    blocks_release(&written);
    return status;
}

sheaf_status collector_restart(collector *c, word_range direct)
{
    TRY(flush(c));
    c->allocated = 0;
    return index_reset(&c->index, direct);
}

/* Spills and live states do not report their size, so the bytes allocated stand in for it. */
static bool is_full(const collector *c)
{
    const key_list *keys = &c->index.keys;
    const size_t bytes = text_before(keys, keys->count) + gather_memory(&c->gatherer);
    return keys->count > greater(c->most_keys, 2 * c->index.direct.count) ||
           SLACK * bytes > c->memory / 2 || c->allocated > c->memory;
}

static sheaf_status feed_cells(collector *c, const tile *t, const int64_t *numbers)
{
    if (!c->index.source->scatters) {
        c->index.report.in_full_states += t->count;
        return gather_tile(&c->gatherer, t, numbers, c->index.keys.count);
    }
    TRY(scatter_reserve(&c->scatterer, c->index.keys.count));
    return scatter_tile(&c->scatterer, t, numbers);
}

sheaf_status collector_take(collector *c, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) int64_t numbers[ROWS_PER_TILE];
    if (t->count == 0)
        return SHEAF_OK;
    if (is_full(c))
        TRY(collector_restart(c, c->index.direct));
    TRY(index_rows(&c->index, t, numbers));
    const uint64_t before = bytes_allocated_here();
    TRY(feed_cells(c, t, numbers));
    c->allocated += bytes_allocated_here() - before;
    return SHEAF_OK;
}

sheaf_status collector_finish(collector *c)
{
    TRY(flush(c));
    return stack_compact(schema_of(c), &c->flushed);
}
