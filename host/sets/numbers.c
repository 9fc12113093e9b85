/* Sets of numbers. Every result is a subset of one run's keys. A kernel flags those keys, and
 * another packs them. */
#include "dispatch/team.h"
#include "sets/runs.h"
#include "sets/sorting.h"

enum { FLAGS_PER_WORD = 16, PACKING_KEYS = 1024 };

typedef struct subset {
    const set_call *call;
    run left, right;
    buffer flags;
    size_t shares;
    size_t firsts[MOST_SHARES + 1]; /* where each share's kept keys go */
    char *to;
    bool as_keys;
} subset;

static span share_of(const subset *c, size_t share)
{
    const span words = even_share(divide_up(c->left.count, FLAGS_PER_WORD), share, c->shares);
    const size_t begin = words.begin * FLAGS_PER_WORD;
    return (span){begin, lesser(words.count * FLAGS_PER_WORD, c->left.count - begin)};
}

static sheaf_status flag_share(void *shared, size_t share)
{
    subset *c = shared;
    const span own = share_of(c, share);
    const matching m = {c->left.keys,   c->right.keys,           c->left.count,
                        c->right.count, intersects(c->call->op), keeps_copies(c->call->op)};
    c->firsts[share + 1] =
        key_kernels_for(c->call->ctx->isa, c->call->type)
            ->match(m, own.begin, own.begin + own.count, (uint16_t *)c->flags.bytes);
    return SHEAF_OK;
}

static sheaf_status flag_left_run(subset *c)
{
    /* An intersection is symmetric, and it is quicker to search for the shorter run's keys in the
     * longer run. */
    if (intersects(c->call->op) && c->left.count > c->right.count) {
        const run shorter = c->right;
        c->right = c->left;
        c->left = shorter;
    }
    c->shares = shares_for(c->call->ctx, c->left.count);
    TRY(buffer_reserve(&c->flags, divide_up(c->left.count, FLAGS_PER_WORD) * sizeof(uint16_t), 0));
    TRY(team_run(c->shares, flag_share, c));
    for (size_t share = 0; share < c->shares; share++)
        c->firsts[share + 1] += c->firsts[share];
    buffer_release(&c->right.memory);
    return SHEAF_OK;
}

static sheaf_status pack_share(void *shared, size_t share)
{
    const subset *c = shared;
    const isa set = c->call->ctx->isa;
    const sheaf_type type = c->call->type;
    const cpu_kernels *kernels = c->as_keys ? key_kernels_for(set, type) : kernels_for(set, type);
    const span own = share_of(c, share);
    char *to = c->to + c->firsts[share] * width_of(type);
    for (size_t i = own.begin; i < own.begin + own.count; i += PACKING_KEYS) {
        int64_t packed[PACKING_KEYS];
        const size_t kept = kernels->pack(c->left.keys + i * width_of(type),
                                          lesser(PACKING_KEYS, own.begin + own.count - i),
                                          (uint16_t *)c->flags.bytes + i / FLAGS_PER_WORD, packed);
        kernels->from_keys(packed, kept, to);
        to += kept * width_of(type);
    }
    return SHEAF_OK;
}

static sheaf_status pack(subset *c, bool as_keys, void *to)
{
    c->as_keys = as_keys;
    c->to = to;
    return c->firsts[c->shares] > 0 ? team_run(c->shares, pack_share, c) : SHEAF_OK;
}

static sheaf_status keep_only_flagged(subset *c)
{
    run kept = {.count = c->firsts[c->shares]};
    TRY(buffer_reserve(&kept.memory, kept.count * width_of(c->call->type), 0));
    kept.keys = kept.memory.bytes;
    const sheaf_status status = pack(c, true, kept.memory.bytes);
    buffer_release(&c->left.memory);
    c->left = kept;
    return status;
}

static sheaf_status flag_members(subset *c)
{
    const set_call *call = c->call;
    if (call->op == SHEAF_UNION_DISTINCT) {
        TRY(run_of_all_from(call, call->operands, &c->left));
        return flag_left_run(c);
    }
    TRY(run_of(call, call->operands, &c->left));
    /* Taking the others away one by one would read the first set again for each. */
    if (excepts(call->op) && c->left.count > 0) {
        TRY(run_of_all_from(call, call->operands + 1, &c->right));
        return flag_left_run(c);
    }
    for (size_t i = 1; i < call->operand_count; i++) {
        if (i > 1)
            TRY(keep_only_flagged(c));
        c->right = (run){0};
        if (c->left.count > 0)
            TRY(run_of(call, &call->operands[i], &c->right));
        TRY(flag_left_run(c));
    }
    return SHEAF_OK;
}

static sheaf_status write_members(subset *c, char *to)
{
    const set_call *call = c->call;
    if (call->op != SHEAF_UNION_ALL)
        return pack(c, false, to);
    for (const operand *o = call->operands; o < call->operands + call->operand_count; o++)
        TRY(copy_members(call, o, false, to + o->first * width_of(call->type)));
    return SHEAF_OK;
}

/* Whether the members must go through a buffer, because converting or reading one could fail, or
 * the output is not aligned. */
static bool needs_buffer(const set_call *call)
{
    bool needed = call->out->type != call->type || call->given != call->type ||
                  !is_aligned(call->type, (uintptr_t)call->out->data);
    for (size_t i = 0; call->op == SHEAF_UNION_ALL && i < call->operand_count; i++)
        needed |= call->operands[i].in.count > 0 && !input_is_plain(&call->operands[i].in);
    return needed;
}

static sheaf_status write_through_buffer(subset *c)
{
    const set_call *call = c->call;
    buffer members = {0};
    results r;
    TRY(results_begin(&r, call->out));
    sheaf_status status = results_expect(&r, "the set operation", call->given);
    if (status == SHEAF_OK)
        status = buffer_reserve(&members, call->members * width_of(call->type), 0);
    if (status == SHEAF_OK)
        status = write_members(c, members.bytes);
    buffer_release(&c->left.memory);
    if (status == SHEAF_OK)
        status =
            buffer_reserve(&r.many, greater(call->members * width_of(r.type), sizeof r.few), 0);
    for (size_t i = 0; i < call->members && status == SHEAF_OK; i++)
        status = put_widened(&r, call->given, members.bytes + i * width_of(call->type));
    buffer_release(&members);
    return results_end(&r, status, call->out);
}

static sheaf_status flag_and_write(set_call *call, subset *c)
{
    if (call->op != SHEAF_UNION_ALL)
        TRY(flag_members(c));
    call->members = call->op == SHEAF_UNION_ALL ? call->total : c->firsts[c->shares];
    if (!call->out)
        return SHEAF_OK;
    TRY(output_expect(call->out, call->members, "members"));
    if (call->members == 0)
        return SHEAF_OK;
    return needs_buffer(call) ? write_through_buffer(c) : write_members(c, call->out->data);
}

sheaf_status combine_numbers(set_call *call)
{
    subset c = {call};
    const sheaf_status status = flag_and_write(call, &c);
    buffer_release(&c.left.memory);
    buffer_release(&c.right.memory);
    buffer_release(&c.flags);
    return status;
}
