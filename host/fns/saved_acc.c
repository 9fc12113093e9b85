#include "core/acc.h"
#include "fns/saved.h"

static sheaf_status write_acc(const void *state, byte_writer *out)
{
    return state_encode(state, out);
}

sheaf_status sheaf_acc_encode(const sheaf_acc *acc, void *bytes, size_t capacity, size_t *size)
{
    REQUIRE(acc);
    TRY(state_check(acc->state));
    return saved_write(SAVED_ACC, acc->fn, write_acc, acc->state, bytes, capacity, size);
}

static sheaf_status read_acc(const sheaf_fn *fn, byte_reader *in, void *result)
{
    sheaf_acc **made = result;
    TRY(sheaf_acc_create(fn, made));
    TRY(state_decode((*made)->state, in));
    return require_end(in);
}

sheaf_status sheaf_acc_decode(const sheaf_fn *fn, const void *bytes, size_t size, sheaf_acc **acc)
{
    REQUIRE(acc);
    sheaf_acc *made = NULL;
    const sheaf_status status = saved_read(SAVED_ACC, fn, read_acc, &made, bytes, size);
    if (status == SHEAF_OK)
        *acc = made;
    else
        sheaf_acc_free(made);
    return status;
}
