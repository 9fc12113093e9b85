#include "fns/quantiles/weights.h"
#include "selection/columns.h"

sheaf_status column_reader_begin(column_reader *r, const column_job *job, bool leaves_gaps)
{
    const cell_layout *l = &job->layout;
    const span all = {0, l->in.count};
    r->job = job;
    return leaves_gaps ? tile_walk_of_length(&r->walk, job->isa, l->fn, &l->in, all, COLUMN_PIECE,
                                             &r->tiles)
                       : tile_walk_begin(&r->walk, job->isa, l->fn, &l->in, all, &r->tiles);
}

void column_reader_seek(column_reader *r, span positions)
{
    if (positions.begin != r->walk.reader.position)
        tile_reader_seek(&r->walk.reader, positions.begin);
    r->walk.left = positions.count;
}

static const double *weights_of(const tile *t, void *narrow_room, double *room)
{
    const sheaf_type type = widened_in_value(t->second_type);
    const void *weights = t->second;
    if (type != t->second_type)
        weights =
            widened_values(&(tile){weights, t->count, .isa = t->isa}, t->second_type, narrow_room);
    return as_reals(t->isa, type, weights, t->count, room);
}

sheaf_status read_piece(column_reader *r, key_span *keys, weighted_keys to, size_t *count)
{
    _Alignas(BLOCK_ALIGNMENT) uint64_t widened_room[COLUMN_PIECE];
    const sheaf_type type = r->job->layout.fn->input;
    const tile t = tile_walk_next(&r->walk, COLUMN_PIECE);
    weighted_keys from = {to.keys};
    (void)to_wide_keys(t.isa, type, widened_values(&t, type, widened_room), t.count, to.keys);
    if (r->job->has_weights) {
        from.weights = (double *)weights_of(&t, widened_room, to.weights);
        TRY(check_weights(t.isa, from.weights, t.count, &(bool){false}));
    }
    *count = wide_kernels_for(t.isa)->keep_within(from, t.count, keys, to);
    return SHEAF_OK;
}
