#include "mpi/payload.h"

#include "core/last_error.h"

static sheaf_status encode(payload c, void *bytes, size_t capacity, size_t *size)
{
    return c.acc     ? sheaf_acc_encode(c.acc, bytes, capacity, size)
           : c.table ? sheaf_table_encode(c.table, bytes, capacity, size)
                     : sheaf_grid_encode(c.grid, bytes, capacity, size);
}

static sheaf_status measure_and_pack(payload c, message_buffer *p)
{
    const size_t start = p->size;
    size_t size = 0;
    const sheaf_status measured = encode(c, NULL, 0, &size);
    if (measured != SHEAF_ERR_CAPACITY)
        return measured;
    TRY(message_buffer_extend(p, sizeof size + size));
    memcpy(p->bytes + start, &size, sizeof size);
    return encode(c, p->bytes + start + sizeof size, size, &size);
}

sheaf_status payload_pack(payload c, message_buffer *p)
{
    return RECOVERING(measure_and_pack(c, p));
}

sheaf_status payload_unpack(payload own, const char **next, payload *total)
{
    payload more = {0};
    size_t size = 0;
    memcpy(&size, *next, sizeof size);
    const char *bytes = *next + sizeof size;
    *next = bytes + size;
    TRY(own.acc     ? sheaf_acc_decode(sheaf_acc_fn(own.acc), bytes, size, &more.acc)
        : own.table ? sheaf_table_decode(sheaf_table_fn(own.table), bytes, size, &more.table)
                    : sheaf_grid_decode(sheaf_grid_fn(own.grid), bytes, size, &more.grid));
    if (!total->acc && !total->table && !total->grid) {
        *total = more;
        return SHEAF_OK;
    }
    const sheaf_status status = own.acc     ? sheaf_acc_merge(total->acc, more.acc)
                                : own.table ? sheaf_table_merge(total->table, more.table)
                                            : sheaf_grid_merge(total->grid, more.grid);
    payload_free(&more);
    return status;
}

void payload_swap(payload a, payload b)
{
    (void)(a.acc     ? sheaf_acc_swap(a.acc, b.acc)
           : a.table ? sheaf_table_swap(a.table, b.table)
                     : sheaf_grid_swap(a.grid, b.grid));
}

void payload_free(payload *c)
{
    sheaf_acc_free(c->acc);
    sheaf_table_free(c->table);
    sheaf_grid_free(c->grid);
    *c = (payload){0};
}
