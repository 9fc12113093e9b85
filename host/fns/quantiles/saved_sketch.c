#include "fns/quantiles/saved_sketch.h"

void sketch_encode(const sketch_kind *k, const sketch *s, byte_writer *out)
{
    const design *d = &k->design;
    put_varint(out, (total_collapsed(d, sketch_count(s)) + (uint64_t)s->bias) / 2);
    put_bytes(out, s->pending.bytes, s->waiting * k->order.width);
    put_bytes(out, s->keys.bytes, s->sorted > 0 ? 2 * k->order.width : 0);
    for (size_t level = d->first_level; s->sorted >> level != 0; level++)
        if (has_run(s->sorted, level))
            put_bytes(out, sketch_run(k, s, level),
                      run_length(d->collapses, level) * k->order.width);
}

static sheaf_status decode_run(const sketch_kind *k, sketch *s, size_t level, byte_reader *in)
{
    const size_t length = run_length(k->design.collapses, level);
    char *run = sketch_run(k, s, level);
    TRY(get_bytes(in, run, length * k->order.width));
    const char *before = sketch_extreme(k, s, LEAST_KEY);
    for (size_t i = 0; i <= length; i++) {
        const char *key =
            i < length ? run + i * k->order.width : sketch_extreme(k, s, GREATEST_KEY);
        /* Records are not checked, since a user's comparator need not return 0 for ties. */
        if (k->order.kernels && order_compare(&k->order, before, key) > 0)
            return CORRUPT("a sketch's values are out of order");
        before = key;
    }
    return SHEAF_OK;
}

sheaf_status sketch_decode(const sketch_kind *k, sketch *s, uint64_t count, byte_reader *in)
{
    const design *d = &k->design;
    const uint64_t collapsed = total_collapsed(d, count);
    uint64_t kept_evens = 0;
    TRY(get_varint(in, collapsed, &kept_evens));
    if (retained_for(d, count) > in->left / k->order.width)
        return CORRUPT("a sketch holds too few values for its count");
    TRY(sketch_reserve_exactly(k, s, count));

    s->bias = (int64_t)(2 * kept_evens - collapsed);
    s->sorted = sorted_part(d, count);
    s->waiting = count - s->sorted;
    TRY(get_bytes(in, s->pending.bytes, s->waiting * k->order.width));
    TRY(get_bytes(in, s->keys.bytes, s->sorted > 0 ? 2 * k->order.width : 0));
    for (size_t level = d->first_level; s->sorted >> level != 0; level++)
        if (has_run(s->sorted, level))
            TRY(decode_run(k, s, level, in));
    return SHEAF_OK;
}
