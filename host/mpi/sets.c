/* Sets across ranks. The copies of a member, from all inputs, meet on the rank that its hash
 * chooses, and each rank then does the operation on what it has. */
#include "core/checksum.h"
#include "core/last_error.h"
#include "mpi/shuffle.h"

/* Elements of one width or, if that is 0, strings. In a message each string is preceded by its
 * size. */
typedef struct members {
    size_t width, count;
    message_buffer bytes;
    int64_t *offsets;
} members;

typedef uint32_t string_size;

typedef struct operation {
    call call;
    sheaf_ctx *ctx;
    sheaf_set_op op;
    const sheaf_view *inputs;
    size_t count;
    sheaf_output *callers[2]; /* the second is for the offsets of strings */
    sheaf_output temporary[2];
    bool of_strings;
    members *held;
    sheaf_view *views;
} operation;

static void members_free(members *m)
{
    message_buffer_free(&m->bytes);
    free(m->offsets);
}

/* Union all makes a plain copy, in which equal members have equal bytes. */
static sheaf_status copy_members(sheaf_ctx *ctx, const sheaf_view *input, members *m)
{
    TRY(sheaf_sets_bound(SHEAF_UNION_ALL, input, 1, &m->count));
    if (m->width > 0) {
        m->bytes.bytes = allocate_zeroed(m->count, m->width);
        sheaf_output out = {input->type, m->bytes.bytes, m->count};
        return out.data ? sheaf_sets(ctx, SHEAF_UNION_ALL, input, 1, &out) : SHEAF_ERR_MEMORY;
    }
    sheaf_output bytes = {SHEAF_U8};
    sheaf_output offsets = {SHEAF_I64, m->offsets = allocate_zeroed(m->count + 1, sizeof(int64_t)),
                            m->count + 1};
    sheaf_status status = m->offsets ? SHEAF_ERR_CAPACITY : SHEAF_ERR_MEMORY;
    while (status == SHEAF_ERR_CAPACITY) {
        TRY(message_buffer_extend(&m->bytes, bytes.count));
        bytes = (sheaf_output){SHEAF_U8, m->bytes.bytes, m->bytes.size};
        status = sheaf_sets_of_strings(ctx, SHEAF_UNION_ALL, input, 1, &bytes, &offsets);
    }
    return status;
}

/* Assigns each member to a rank by its hash, and advances that rank's offset in `places` past it.
 * It also writes the member there, unless `to` is null. */
static void partition_members(const members *m, size_t ranks, uint64_t *places, char *to)
{
    const size_t prefix = m->width > 0 ? 0 : sizeof(string_size);
    for (size_t i = 0; i < m->count; i++) {
        const char *member = m->bytes.bytes + (prefix ? (size_t)m->offsets[i] : i * m->width);
        const size_t size = prefix ? (size_t)(m->offsets[i + 1] - m->offsets[i]) : m->width;
        uint64_t *place = &places[mul_hi(checksum_of(member, size), ranks)];
        if (to) {
            memcpy(to + *place, &(string_size){(string_size)size}, prefix);
            memcpy(to + *place + prefix, member, size);
        }
        *place += prefix + size;
    }
}

static sheaf_status pack_members(const operation *o, const sheaf_view *input, shuffle *s)
{
    const size_t ranks = (size_t)o->call.size;
    members m = {sheaf_type_size(input->type)};
    TRY(shuffle_begin(&o->call, s));
    sheaf_status status = copy_members(o->ctx, input, &m);
    uint64_t *places = s->received_sizes; /* borrowed until the sizes are exchanged */
    if (status == SHEAF_OK) {
        partition_members(&m, ranks, s->sent_sizes, NULL);
        for (size_t rank = 1; rank < ranks; rank++)
            places[rank] = places[rank - 1] + s->sent_sizes[rank - 1];
        status = message_buffer_extend(&s->sent, places[ranks - 1] + s->sent_sizes[ranks - 1]);
    }
    if (status == SHEAF_OK)
        partition_members(&m, ranks, places, s->sent.bytes);
    members_free(&m);
    return status;
}

static size_t size_at(const char *prefix)
{
    string_size size = 0;
    memcpy(&size, prefix, sizeof size);
    return size;
}

/* Makes a view of the received members. Strings are moved together, over their size prefixes. */
static sheaf_status view_received(sheaf_type type, members *m, sheaf_view *view)
{
    char *bytes = m->bytes.bytes;
    if (type != SHEAF_STRING) {
        *view = sheaf_array(type, bytes, m->bytes.size / sheaf_type_size(type));
        return SHEAF_OK;
    }
    for (size_t at = 0; at < m->bytes.size; at += sizeof(string_size) + size_at(bytes + at))
        m->count++;
    m->offsets = allocate_zeroed(m->count + 1, sizeof(int64_t));
    if (!m->offsets)
        return SHEAF_ERR_MEMORY;
    for (size_t i = 0; i < m->count; i++) {
        const char *prefix = bytes + m->offsets[i] + i * sizeof(string_size);
        const size_t size = size_at(prefix);
        memmove(bytes + m->offsets[i], prefix + sizeof(string_size), size);
        m->offsets[i + 1] = m->offsets[i] + (int64_t)size;
    }
    *view = sheaf_strings(bytes, m->bytes.size, sheaf_array(SHEAF_I64, m->offsets, m->count + 1));
    return SHEAF_OK;
}

static sheaf_status prepare(operation *o)
{
    TRY(sheaf_sets_bound(o->op, o->inputs, o->count, &(size_t){0}));
    fingerprint_number(&o->call, o->op);
    for (size_t i = 0; i < o->count; i++)
        fingerprint_number(&o->call, o->inputs[i].type);
    o->held = allocate_zeroed(o->count, sizeof *o->held);
    o->views = allocate_zeroed(o->count, sizeof *o->views);
    return o->held && o->views ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

static sheaf_status operate(operation *o)
{
    size_t most = 0;
    size_t bytes = 0;
    for (size_t i = 0; i < o->count; i++) {
        TRY(view_received(o->inputs[i].type, &o->held[i], &o->views[i]));
        bytes += o->held[i].bytes.size;
    }
    TRY(sheaf_sets_bound(o->op, o->views, o->count, &most));
    TRY(temporary_output(o->callers[0], o->of_strings ? bytes : most, &o->temporary[0]));
    if (!o->of_strings)
        return sheaf_sets(o->ctx, o->op, o->views, o->count, &o->temporary[0]);
    TRY(temporary_output(o->callers[1], most + 1, &o->temporary[1]));
    return sheaf_sets_of_strings(o->ctx, o->op, o->views, o->count, &o->temporary[0],
                                 &o->temporary[1]);
}

static sheaf_status shuffle_and_operate(operation *o)
{
    TRY(call_agree(&o->call, prepare(o)));
    for (size_t i = 0; i < o->count; i++) {
        shuffle s;
        const sheaf_status status =
            shuffle_run(&o->call, pack_members(o, &o->inputs[i], &s), &s, &o->held[i].bytes);
        shuffle_end(&s);
        TRY(status);
    }
    return call_agree(&o->call, operate(o));
}

static sheaf_status run(operation o, MPI_Comm comm, const char *name)
{
    TRY(call_begin(&o.call, comm, name));
    const sheaf_status status = RECOVERING(shuffle_and_operate(&o));
    for (size_t i = 0; i < 2; i++) {
        commit_output(&o.temporary[i], status, o.callers[i]);
        free(o.temporary[i].data);
    }
    for (size_t i = 0; o.held && i < o.count; i++)
        members_free(&o.held[i]);
    free(o.held);
    free(o.views);
    return status;
}

sheaf_status sheaf_mpi_sets(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs, size_t count,
                            sheaf_output *out, MPI_Comm comm)
{
    return run((operation){.ctx = ctx, op, inputs, count, {out}}, comm, __func__);
}

sheaf_status sheaf_mpi_sets_of_strings(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs,
                                       size_t count, sheaf_output *bytes, sheaf_output *offsets,
                                       MPI_Comm comm)
{
    return run((operation){.ctx = ctx, op, inputs, count, {bytes, offsets}, .of_strings = true},
               comm, __func__);
}
