#include "dispatch/cpu.h"

#include "dispatch/team.h"

enum {
    TILE_BYTES = 16384,  /* half of a first-level cache, so that every part finds the tile there */
    LONG_TILE = 1 << 20, /* what a last-level cache can still hold for the next part */
    SHORTEST_ROW = 1024  /* in bytes: shorter rows are quicker gathered than taken one by one */
};

static size_t tile_length(const sheaf_fn *fn, const input *in)
{
    const size_t key_width = width_of(in->streams[STREAM_KEY].type);
    const bool is_read_in_place = !fn->has_fields && key_width == 0 && input_is_plain(in);
    if (is_read_in_place && fn->wants_long_tiles)
        return LONG_TILE;
    if (is_read_in_place && fn->part_count == 1)
        return LONGEST_TILE;
    return greater(TILE_BYTES / greater(greater(tile_width(fn->input), key_width), sizeof(double)),
                   1);
}

/* Shares out the buffer among the streams, and gives what is left for a field. */
static sheaf_status give_room(tile_reader *r, const sheaf_fn *fn, size_t length, buffer *tiles,
                              char **field)
{
    size_t starts[ALL_STREAMS + 1] = {0};
    for (size_t which = 0; which < ALL_STREAMS; which++)
        starts[which + 1] = starts[which] + round_up(length * width_of(r->in->streams[which].type),
                                                     BLOCK_ALIGNMENT);
    TRY(buffer_reserve(
        tiles, starts[ALL_STREAMS] + (fn->has_fields ? length * tile_width(fn->input) : 0), 0));
    for (size_t which = 0; which < ALL_STREAMS; which++)
        r->room[which] = tiles->bytes + starts[which];
    *field = tiles->bytes + starts[ALL_STREAMS];
    return SHEAF_OK;
}

sheaf_status tile_walk_begin(tile_walk *w, isa set, const sheaf_fn *fn, const input *in, span s,
                             buffer *tiles)
{
    w->reader = tile_reader_at(in, s.begin, set);
    w->left = s.count;
    w->length = tile_length(fn, in);
    w->by_rows = w->reader.plain_rows[STREAM_VALUES] &&
                 in->shape[in->rank - 1] * tile_width(fn->input) >= SHORTEST_ROW;
    w->field = NULL;
    return input_is_plain(in) && !fn->has_fields
               ? SHEAF_OK
               : give_room(&w->reader, fn, w->length, tiles, &w->field);
}

tile tile_walk_next(tile_walk *w, size_t most)
{
    const size_t count = lesser(lesser(lesser(w->left, w->length), most),
                                w->by_rows ? left_in_row(&w->reader) : most);
    w->left -= count;
    return read_tile(&w->reader, count);
}

sheaf_status cpu_add_span(isa set, const input *in, span s, state *into, buffer *tiles)
{
    tile_walk w;
    TRY(tile_walk_begin(&w, set, into->fn, in, s, tiles));
    TRY(state_reserve(into, s.count));
    while (w.left > 0) {
        const tile t = tile_walk_next(&w, w.length);
        if (t.count > 0)
            TRY(state_add(into, &t, w.field));
    }
    return SHEAF_OK;
}

static sheaf_status merge_in_order(sheaf_acc *acc, size_t count)
{
    for (size_t i = 1; i < count; i++)
        TRY(state_merge(acc->workspaces[0].partial, acc->workspaces[i].partial));
    return state_merge(acc->state, acc->workspaces[0].partial);
}

sheaf_status merge_partials(sheaf_acc *acc, size_t count, sheaf_status status)
{
    if (status == SHEAF_OK)
        status = merge_in_order(acc, count);
    for (size_t i = 0; i < count; i++)
        state_reset(acc->workspaces[i].partial);
    return status;
}

typedef struct shares {
    isa isa;
    const input *in;
    workspace *workspaces;
    size_t count;
} shares;

static uint64_t share_begin(const shares *s, size_t share)
{
    return share == s->count ? s->in->count
                             : s->in->count / s->count * share / SPAN_MULTIPLE * SPAN_MULTIPLE;
}

static sheaf_status add_share(void *shared, size_t share)
{
    const shares *s = shared;
    const uint64_t begin = share_begin(s, share);
    workspace *w = &s->workspaces[share];
    return cpu_add_span(s->isa, s->in, (span){begin, share_begin(s, share + 1) - begin}, w->partial,
                        &w->tiles);
}

sheaf_status cpu_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in)
{
    const size_t count = threads_for(ctx, in->count);
    if (count == 1 && !acc->fn->fallible) {
        TRY(cpu_add_span(ctx->isa, in, (span){0, in->count}, acc->state, &acc->tiles));
    } else {
        TRY(acc_prepare_workspaces(acc, count));
        const sheaf_status status =
            team_run(count, add_share, &(shares){ctx->isa, in, acc->workspaces, count});
        TRY(merge_partials(acc, count, status));
    }
    ctx_count_cpu(ctx, in->count);
    return SHEAF_OK;
}
