#include "dispatch/cpu.h"

#include "core/tiles.h"
#include "dispatch/team.h"

enum {
    TILE_BYTES = 16384, /* half of a first-level cache, so that every part finds the tile there */
    SHORTEST_ROW = 1024 /* in bytes: shorter rows are quicker gathered than taken one by one */
};

static size_t tile_length(const sheaf_fn *fn, const input *in)
{
    if (fn->part_count == 1 && !fn->has_fields && input_is_plain(in))
        return LONGEST_TILE;
    return greater(TILE_BYTES / greater(width_of(fn->input), sizeof(double)), 1);
}

/* Shares out the buffer among the streams, and gives what is left for a field. */
static sheaf_status give_room(tile_reader *r, const sheaf_fn *fn, size_t length, buffer *tiles,
                              char **field)
{
    size_t starts[STREAMS + 1] = {0};
    for (size_t which = 0; which < STREAMS; which++)
        starts[which + 1] = starts[which] + round_up(length * width_of(r->in->streams[which].type),
                                                     BLOCK_ALIGNMENT);
    TRY(buffer_reserve(tiles, starts[STREAMS] + (fn->has_fields ? length * width_of(fn->input) : 0),
                       0));
    for (size_t which = 0; which < STREAMS; which++)
        r->room[which] = tiles->bytes + starts[which];
    *field = tiles->bytes + starts[STREAMS];
    return SHEAF_OK;
}

sheaf_status cpu_add_span(isa set, const input *in, span s, state *into, buffer *tiles)
{
    const sheaf_fn *fn = into->fn;
    const size_t length = tile_length(fn, in);
    tile_reader r = tile_reader_at(in, s.begin, set);
    const bool by_rows = r.plain_rows[STREAM_VALUES] &&
                         in->shape[in->rank - 1] * width_of(fn->input) >= SHORTEST_ROW;
    char *field = NULL;
    if (!input_is_plain(in) || fn->has_fields)
        TRY(give_room(&r, fn, length, tiles, &field));
    TRY(state_reserve(into, s.count));

    while (s.count > 0) {
        const size_t count = lesser(lesser(s.count, length), by_rows ? left_in_row(&r) : length);
        const tile t = read_tile(&r, count);
        if (t.count > 0)
            TRY(state_add(into, &t, field));
        s.count -= count;
    }
    return SHEAF_OK;
}

sheaf_status merge_partials(sheaf_acc *acc, size_t count)
{
    for (size_t i = 1; i < count; i++)
        TRY(state_merge(acc->workspaces[0].partial, acc->workspaces[i].partial));
    return state_merge(acc->state, acc->workspaces[0].partial);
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
    const size_t count =
        in->count / CPU_GRAIN < 2 ? 1 : lesser(in->count / CPU_GRAIN, ctx_threads(ctx));
    if (count == 1 && !acc->fn->fallible) {
        TRY(cpu_add_span(ctx->isa, in, (span){0, in->count}, acc->state, &acc->tiles));
    } else {
        TRY(acc_prepare_workspaces(acc, count));
        TRY(team_run(count, add_share, &(shares){ctx->isa, in, acc->workspaces, count}));
        TRY(merge_partials(acc, count));
    }
    ctx_count_cpu(ctx, in->count);
    return SHEAF_OK;
}
