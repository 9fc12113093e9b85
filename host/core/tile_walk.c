#include "core/tile_walk.h"

#include "core/prepare.h"

enum {
    TILE_BYTES = 16384,  /* half of a first-level cache, so that every part finds the tile there */
    GAPPED_TILE = 1024,  /* its copy with the gaps filled, and the next tile, must fit there too */
    LONG_TILE = 1 << 20, /* what a last-level cache can still hold for the next part */
    SHORTEST_ROW = 1024  /* in bytes: shorter rows are quicker gathered than taken one by one */
};

static bool goes_in_long_tiles(const sheaf_fn *fn, const input *in, span s)
{
    return fn->wants_long_tiles && s.count > LONGEST_TILE && is_number(fn->input) &&
           in->streams[STREAM_KEY].type == 0 && in->streams[STREAM_TIME].type == 0;
}

static bool takes_one_pass(const sheaf_fn *fn, const input *in)
{
    return fn->store_count <= 1 && !fn->converts_input && !in->is_filtered;
}

static size_t tile_length(const sheaf_fn *fn, const input *in, span s)
{
    const size_t key_width = width_of(in->streams[STREAM_KEY].type);
    if (goes_in_long_tiles(fn, in, s))
        return lesser(LONG_TILE, s.count);
    if (takes_one_pass(fn, in) && key_width == 0 && input_is_plain(in))
        return LONGEST_TILE;
    return greater(TILE_BYTES / greater(greater(tile_width(fn->input), key_width), sizeof(double)),
                   1);
}

/* Divides the buffer among the streams, the bits of the gaps, and state_add. */
static sheaf_status assign_room(tile_walk *w, const sheaf_fn *fn, bool has_gaps, buffer *tiles)
{
    const input *in = w->reader.in;
    const size_t gathered = input_is_plain(in) ? 0 : w->length;
    size_t starts[ALL_STREAMS + 1] = {0};
    for (size_t which = 0; which < ALL_STREAMS; which++)
        starts[which + 1] =
            starts[which] + round_up(gathered * width_of(in->streams[which].type), BLOCK_ALIGNMENT);
    const size_t keep_end =
        starts[ALL_STREAMS] + (has_gaps ? round_up(keep_bytes(w->length), BLOCK_ALIGNMENT) : 0);
    const size_t total =
        keep_end + prepare_room(fn, in->streams[STREAM_SECOND].type, has_gaps, w->length);
    w->keep = NULL;
    w->room = NULL;
    if (total == 0)
        return SHEAF_OK;
    TRY(buffer_reserve(tiles, total, 0));
    for (size_t which = 0; which < ALL_STREAMS; which++)
        w->reader.room[which] = tiles->bytes + starts[which];
    w->keep = has_gaps ? (uint16_t *)(tiles->bytes + starts[ALL_STREAMS]) : NULL;
    w->room = tiles->bytes + keep_end;
    return SHEAF_OK;
}

static void begin(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s, size_t length)
{
    w->reader = tile_reader_at(in, s.begin, set);
    w->reader.looks_ahead = !fn->needs_packed_tiles && !takes_one_pass(fn, in);
    w->reader.gap = fn->store_count > 0 && !fn->converts_input ? &fn->stores->combiner->gap : NULL;
    w->left = s.count;
    w->length = length;
    w->by_rows = w->reader.plain_rows[STREAM_VALUES] &&
                 in->shape[in->rank - 1] * tile_width(fn->input) >= SHORTEST_ROW;
}

sheaf_status tile_walk_begin(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s,
                             buffer *tiles)
{
    begin(w, set, fn, in, s, tile_length(fn, in, s));
    w->by_rows &= !goes_in_long_tiles(fn, in, s) || in->shape[in->rank - 1] >= LONG_TILE;
    return assign_room(w, fn, false, tiles);
}

sheaf_status tile_walk_of_length(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s,
                                 size_t length, buffer *tiles)
{
    begin(w, set, fn, in, s, length);
    return assign_room(w, fn, in->is_filtered, tiles);
}

tile tile_walk_next(tile_walk *w, size_t most)
{
    const size_t count = lesser(lesser(lesser(w->left, w->length), most),
                                w->by_rows ? left_in_row(&w->reader) : most);
    w->left -= count;
    return w->keep ? read_tile_with_gaps(&w->reader, count, w->keep) : read_tile(&w->reader, count);
}

sheaf_status add_span(isa set, const input *in, span s, state *into, buffer *tiles)
{
    const sheaf_fn *fn = into->fn;
    tile_walk w;
    /* Each store has a fixed cost for each tile. With several stores, longer tiles save more than
     * their cache misses cost. */
    const size_t gapped_length = fn->store_count > 1 ? 2 * GAPPED_TILE : GAPPED_TILE;
    TRY(in->is_filtered && !fn->needs_packed_tiles && is_number(fn->input)
            ? tile_walk_of_length(&w, set, fn, in, s, gapped_length, tiles)
            : tile_walk_begin(&w, set, fn, in, s, tiles));
    TRY(state_reserve(into, s.count));
    while (w.left > 0) {
        const tile t = tile_walk_next(&w, w.length);
        if (t.count > t.gaps)
            TRY(state_add(into, &t, w.room));
    }
    return SHEAF_OK;
}
