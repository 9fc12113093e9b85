/* Tables and grids across ranks. Tables with different windows are detected when they are
 * merged. */
#include "mpi/shuffle.h"
#include "mpi/tree.h"

static sheaf_status open_with(call *c, MPI_Comm comm, const char *name, const sheaf_table *table)
{
    TRY(call_begin(c, comm, name));
    if (!table)
        return call_agree(c, FAIL(SHEAF_ERR_ARGUMENT, "%s: table is null", name));
    fingerprint_fn(c, sheaf_table_fn(table));
    fingerprint_number(c, sheaf_table_key_type(table));
    return call_agree(c, SHEAF_OK);
}

sheaf_status sheaf_mpi_table_allreduce(sheaf_table *table, MPI_Comm comm)
{
    call c;
    TRY(open_with(&c, comm, __func__, table));
    const payload own = {.table = table};
    return merge_along_tree(&c, &own, &own, 1, EVERY_RANK);
}

static sheaf_status reduce_grid(call *c, sheaf_status status, sheaf_grid *grid, int root)
{
    const payload own = {.grid = grid};
    if (!grid)
        return call_agree(c, FAIL(SHEAF_ERR_ARGUMENT, "the grid is null"));
    fingerprint_fn(c, sheaf_grid_fn(grid));
    fingerprint_bytes(c, sheaf_grid_shape(grid), sheaf_grid_rank(grid) * sizeof(size_t));
    TRY(call_agree(c, status));
    return merge_along_tree(c, &own, &own, 1, root);
}

sheaf_status sheaf_mpi_grid_allreduce(sheaf_grid *grid, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    return reduce_grid(&c, SHEAF_OK, grid, EVERY_RANK);
}

sheaf_status sheaf_mpi_grid_reduce(sheaf_grid *grid, int root, MPI_Comm comm)
{
    call c;
    TRY(call_begin(&c, comm, __func__));
    return reduce_grid(&c, fingerprint_root(&c, root), grid, root);
}

static sheaf_status pack_pieces(const call *c, const sheaf_table *table, shuffle *s)
{
    TRY(shuffle_begin(c, s));
    sheaf_table **pieces = allocate_zeroed((size_t)c->size, sizeof(sheaf_table *));
    if (!pieces)
        return SHEAF_ERR_MEMORY;
    sheaf_status status = sheaf_table_split(table, (size_t)c->size, pieces);
    for (int rank = 0; rank < c->size; rank++) {
        const size_t before = s->sent.size;
        if (status == SHEAF_OK)
            status = payload_pack((payload){.table = pieces[rank]}, &s->sent);
        s->sent_sizes[rank] = s->sent.size - before;
        sheaf_table_free(pieces[rank]);
    }
    free(pieces);
    return status;
}

static sheaf_status merge_pieces(payload own, message_buffer received, payload *total)
{
    for (const char *next = received.bytes; next < received.bytes + received.size;)
        TRY(payload_unpack(own, &next, total));
    return SHEAF_OK;
}

sheaf_status sheaf_mpi_table_shuffle(sheaf_table *table, MPI_Comm comm)
{
    const payload own = {.table = table};
    payload total = {0};
    message_buffer received = {0};
    shuffle s;
    call c;
    TRY(open_with(&c, comm, __func__, table));
    sheaf_status status = shuffle_run(&c, pack_pieces(&c, table, &s), &s, &received);
    shuffle_end(&s);
    if (status == SHEAF_OK)
        status = call_agree(&c, merge_pieces(own, received, &total));
    if (status == SHEAF_OK)
        payload_swap(own, total);
    payload_free(&total);
    message_buffer_free(&received);
    return status;
}
