/* Sets of records and strings. The elements of all the operands are sorted together, by 64-bit
 * keys. A key holds a few of an element's bytes, the length that remains from those on, and the
 * element's number. Keys that tie are refilled with the next few bytes and sorted again. Keys that
 * still tie when the bytes run out are the copies of one member, in the order of their operands. */
#include "dispatch/team.h"
#include "sets/call.h"
#include "sets/sorting.h"

enum { LENGTH_BITS = 4, DROPPED = -1 };

typedef struct share_start {
    size_t first_key, first_member, first_byte;
} share_start;

typedef struct sorter {
    const set_call *call;
    int64_t *keys; /* at the end: an element's number, or DROPPED */
    unsigned number_bits;
    size_t key_bytes;
    size_t depth; /* the bytes that all elements have in common */
    size_t share_count;
    share_start shares[MOST_SHARES + 1];
} sorter;

static const operand *operand_with(const set_call *call, size_t number)
{
    size_t low = 0;
    for (size_t high = call->operand_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(call->operands[middle].first <= number ? &low : &high) = middle;
    }
    return &call->operands[low];
}

static string_ref element_at(const set_call *call, size_t number)
{
    const operand *o = operand_with(call, number);
    const stream *s = &o->in.streams[STREAM_VALUES];
    size_t position = number - o->first;
    if (call->type == SHEAF_STRING)
        return string_at(&o->in.value_strings, s->data, position);
    int64_t offset = s->origin;
    for (size_t axis = o->in.rank - 1; axis > 0; position /= o->in.shape[axis--])
        offset += (int64_t)(position % o->in.shape[axis]) * s->strides[axis];
    return (string_ref){s->data + (offset + (int64_t)position * s->strides[0]),
                        width_of(call->type)};
}

static size_t number_in(const sorter *s, int64_t key)
{
    return (size_t)key & (((size_t)1 << s->number_bits) - 1);
}

static bool ties(const sorter *s, int64_t a, int64_t b) { return (a ^ b) >> s->number_bits == 0; }

static bool has_more_bytes(const sorter *s, int64_t key)
{
    return ((size_t)key >> s->number_bits) % (1 << LENGTH_BITS) > s->key_bytes;
}

/* Refills the keys with their elements' bytes from `depth` on. */
static void load_key_bytes(const sorter *s, int64_t *keys, size_t count, size_t depth)
{
    for (size_t i = 0; i < count; i++) {
        const size_t number = number_in(s, keys[i]);
        const string_ref e = element_at(s->call, number);
        const size_t left = e.size - depth;
        uint64_t word = 0;
        for (size_t byte = 0; byte < lesser(left, s->key_bytes); byte++)
            word |= (uint64_t)(unsigned char)e.bytes[depth + byte] << (56 - 8 * byte);
        keys[i] = (int64_t)((word ^ (uint64_t)1 << 63) |
                            lesser(left, s->key_bytes + 1) << s->number_bits | number);
    }
}

static size_t copies_kept(const sorter *s, const int64_t *keys, size_t count)
{
    const set_call *call = s->call;
    size_t operands = 0;
    size_t fewest = count;
    size_t on_left = 0;
    for (size_t begin = 0, end = 0; begin < count; begin = end, operands++) {
        const operand *o = operand_with(call, number_in(s, keys[begin]));
        while (end < count && number_in(s, keys[end]) < o->first + o->in.count)
            end++;
        fewest = lesser(fewest, end - begin);
        on_left = o == call->operands ? end - begin : on_left;
    }
    switch (call->op) {
    case SHEAF_INTERSECT_DISTINCT: return operands == call->operand_count;
    case SHEAF_INTERSECT_ALL: return operands == call->operand_count ? fewest : 0;
    case SHEAF_EXCEPT_DISTINCT: return on_left == count;
    case SHEAF_EXCEPT_ALL: return on_left - lesser(on_left, count - on_left);
    default: return 1;
    }
}

static void finish_member(const sorter *s, int64_t *keys, size_t count)
{
    const size_t kept = copies_kept(s, keys, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = i < kept ? (int64_t)number_in(s, keys[i]) : DROPPED;
}

static void sort_deeper(const sorter *s, int64_t *keys, size_t count, size_t depth)
{
    load_key_bytes(s, keys, count, depth);
    kernels_for(s->call->ctx->isa, SHEAF_I64)->select_range(keys, count, 0, count);
}

/* Sorts each group of tied keys by its later bytes. A group of more than half the keys is left for
 * the next turn of the loop, so that the recursion stays shallow however long the elements are. */
static void break_ties(const sorter *s, int64_t *keys, size_t count, size_t depth)
{
    while (count > 0) {
        span most = {0, 0};
        depth += s->key_bytes;
        for (size_t begin = 0, end = 0; begin < count; begin = end) {
            while (end < count && ties(s, keys[begin], keys[end]))
                end++;
            if (end - begin == 1 || !has_more_bytes(s, keys[begin])) {
                finish_member(s, keys + begin, end - begin);
                continue;
            }
            sort_deeper(s, keys + begin, end - begin, depth);
            if (end - begin > count / 2)
                most = (span){begin, end - begin};
            else
                break_ties(s, keys + begin, end - begin, depth);
        }
        keys += most.begin;
        count = most.count;
    }
}

static sheaf_status number_share(void *shared, size_t share)
{
    const sorter *s = shared;
    const span own = even_share(s->call->total, share, s->share_count);
    for (size_t i = own.begin; i < own.begin + own.count; i++)
        s->keys[i] = (int64_t)i;
    if (s->call->op != SHEAF_UNION_ALL)
        load_key_bytes(s, s->keys + own.begin, own.count, s->depth);
    return SHEAF_OK;
}

/* Stores the share's counts of members and bytes in the next share's start. sort_all turns those
 * into prefix sums. */
static sheaf_status break_ties_in_share(void *shared, size_t share)
{
    sorter *s = shared;
    share_start *next = &s->shares[share + 1];
    const size_t first = s->shares[share].first_key;
    size_t members = 0;
    size_t bytes = 0;
    if (s->call->op != SHEAF_UNION_ALL)
        break_ties(s, s->keys + first, next->first_key - first, s->depth);
    for (size_t i = first; i < next->first_key; i++) {
        members += s->keys[i] != DROPPED;
        bytes += s->keys[i] != DROPPED && s->call->out
                     ? element_at(s->call, (size_t)s->keys[i]).size
                     : 0;
    }
    next->first_member = members;
    next->first_byte = bytes;
    return SHEAF_OK;
}

static sheaf_status write_share(void *shared, size_t share)
{
    const sorter *s = shared;
    const set_call *call = s->call;
    share_start at = s->shares[share];
    for (size_t i = at.first_key; i < s->shares[share + 1].first_key; i++) {
        if (s->keys[i] == DROPPED)
            continue;
        const string_ref e = element_at(call, (size_t)s->keys[i]);
        if (e.size > 0)
            memcpy((char *)call->out->data + at.first_byte, e.bytes, e.size);
        at.first_byte += e.size;
        if (call->offsets)
            set_integer(call->offsets->data, width_of(call->offsets->type), ++at.first_member,
                        (int64_t)at.first_byte);
    }
    return SHEAF_OK;
}

static sheaf_status sort_all(sorter *s)
{
    const size_t total = s->call->total;
    for (;; s->depth += s->key_bytes) {
        TRY(team_run(s->share_count, number_share, s));
        TRY(sort_keys(s->call->ctx, SHEAF_I64, s->keys, total));
        if (total < 2 || !ties(s, s->keys[0], s->keys[total - 1]) || !has_more_bytes(s, s->keys[0]))
            break;
    }
    for (size_t share = 1; share <= s->share_count; share++) {
        size_t first = greater(total * share / s->share_count, s->shares[share - 1].first_key);
        while (first < total && s->call->op != SHEAF_UNION_ALL &&
               ties(s, s->keys[first - 1], s->keys[first]))
            first++;
        s->shares[share].first_key = first;
    }
    TRY(team_run(s->share_count, break_ties_in_share, s));
    for (size_t share = 0; share < s->share_count; share++) {
        s->shares[share + 1].first_member += s->shares[share].first_member;
        s->shares[share + 1].first_byte += s->shares[share].first_byte;
    }
    return SHEAF_OK;
}

static sheaf_status write_members(sorter *s)
{
    const set_call *call = s->call;
    const size_t bytes = s->shares[s->share_count].first_byte;
    if (!call->offsets) {
        TRY(output_expect(call->out, call->members, "members"));
        return team_run(s->share_count, write_share, s);
    }
    if (call->offsets->type == SHEAF_I32 && bytes > INT32_MAX)
        return FAIL(SHEAF_ERR_OVERFLOW, "the offsets reach %zu, which does not fit in i32", bytes);
    const sheaf_status of_bytes = output_expect(call->out, bytes, "bytes");
    TRY(output_expect(call->offsets, call->members + 1, "offsets"));
    TRY(of_bytes);
    set_integer(call->offsets->data, width_of(call->offsets->type), 0, 0);
    return team_run(s->share_count, write_share, s);
}

sheaf_status combine_bytes(set_call *call)
{
    sorter s = {call, .number_bits = bits_in(call->total),
                .share_count = shares_for(call->ctx, call->total)};
    buffer memory = {0};
    s.key_bytes = (64 - LENGTH_BITS - s.number_bits) / 8;
    for (const operand *o = call->operands; o < call->operands + call->operand_count; o++)
        TRY(strings_check(&o->in.value_strings, o->in.streams[STREAM_VALUES].data, o->in.count));
    TRY(buffer_reserve(&memory, (call->total + 1) * sizeof *s.keys, 0));
    s.keys = (int64_t *)memory.bytes;
    sheaf_status status = sort_all(&s);
    call->members = s.shares[s.share_count].first_member;
    if (status == SHEAF_OK && call->out)
        status = write_members(&s);
    buffer_release(&memory);
    return status;
}
