/* The saved form of a bin table; see docs/saved-state.md. */
#include "core/saved_sum.h"
#include "fns/quantiles/binned.h"
#include "fns/quantiles/weights.h"

static void encode_amount(const bin_rules *rules, const bin_table *t, uint64_t amount,
                          byte_writer *out)
{
    if (rules->has_weights)
        sum_encode(sum_rows_digits(&t->weights, amount - 1), out);
    else
        put_varint(out, amount);
}

/* Bins are numbered from 0, which is the bin of the smallest possible key. */
static uint64_t number_of(const bin_table *t, int64_t key)
{
    return ((uint64_t)key ^ (uint64_t)INT64_MIN) >> t->shift;
}

static void encode_bins(const bin_rules *rules, const bin_table *t, const bin_slot *sorted,
                        byte_writer *out)
{
    put_varint(out, t->shift);
    put_bytes(out, &t->extremes, t->shift > 0 ? sizeof t->extremes : sizeof t->extremes.least);
    for (size_t i = 0; i < t->occupied; i++) {
        if (i > 0)
            put_varint(out, number_of(t, sorted[i].top) - number_of(t, sorted[i - 1].top) - 1);
        encode_amount(rules, t, sorted[i].amount, out);
    }
}

sheaf_status binned_encode(const combiner *self, const void *state, byte_writer *out)
{
    const bin_rules *rules = rules_of(self);
    const bin_table *t = state;
    uint64_t kinds = 0;
    for (size_t kind = 0; kind < SPECIAL_KINDS; kind++)
        kinds |= (uint64_t)(t->special[kind] > 0) << kind;
    put_varint(out, kinds);
    for (size_t kind = 0; kind < SPECIAL_KINDS; kind++)
        if (t->special[kind] > 0)
            encode_amount(rules, t, t->special[kind], out);
    put_varint(out, t->occupied);
    if (t->occupied == 0)
        return SHEAF_OK;
    buffer sorted = {0};
    TRY(buffer_reserve(&sorted, t->occupied * sizeof(bin_slot), 0));
    bin_table_sort(rules, t, (bin_slot *)sorted.bytes);
    encode_bins(rules, t, (const bin_slot *)sorted.bytes, out);
    buffer_release(&sorted);
    return SHEAF_OK;
}

typedef struct decoder {
    const bin_rules *rules;
    bin_table *table;
    byte_reader *in;
    uint64_t count; /* of all the values */
    uint64_t left;  /* the values that no amount has yet accounted for */
    /* The sum of the weights so far. It is checked because a later merge may join all the bins. */
    weight_sum *weight;
} decoder;

static sheaf_status decode_weight(decoder *d, uint64_t *amount)
{
    const sum_form f = weight_form();
    sum_rows *rows = &d->table->weights;
    decoded_sum sum;
    exact weight;
    TRY(sum_decode(&f, false, d->count, d->in, &sum));
    exact_from_span(&weight, &f, sum.span);
    if (weight.length == 0 || weight.negative || d->left == 0)
        return CORRUPT("a bin has an impossible weight");
    d->left--;
    wide_sum_add_digits(&f, wide_sum_of(d->weight), sum.span);
    if (!is_possible_sum(&f, wide_sum_digits(&f, wide_sum_of(d->weight)), d->count))
        return CORRUPT("the weights are too large for their count of values");
    TRY(sum_rows_reserve(rows, rows->count + 1, digits_to_hold(sum.span)));
    sum_rows_add_digits(rows, row_for(d->table, amount), sum.span);
    sum_rows_count_adds(rows, 1);
    return SHEAF_OK;
}

static sheaf_status decode_amount(decoder *d, uint64_t *amount)
{
    if (d->rules->has_weights)
        return decode_weight(d, amount);
    TRY(get_varint(d->in, d->left, amount));
    d->left -= *amount;
    return *amount > 0 ? SHEAF_OK : CORRUPT("a bin is empty");
}

static bool is_binned(const decoder *d, int64_t key) { return !is_special(d->rules->keys, key); }

static sheaf_status decode_bins(decoder *d, size_t bins)
{
    bin_table *t = d->table;
    uint64_t shift = 0;
    key_span extremes = {0, INT64_MAX};
    /* Raising the shift by one at most halves the bins, so a shift above 0 implies that more than
     * half of them are occupied. */
    TRY(get_varint(d->in, 2 * bins > d->rules->bins && d->count > d->rules->bins ? 63 : 0, &shift));
    TRY(get_bytes(d->in, &extremes, shift > 0 ? sizeof extremes : sizeof extremes.least));
    TRY(bin_table_reserve(d->rules, t, bins));
    t->shift = (uint32_t)shift;
    bin_table_prepare_inserts(d->rules, t, bins);
    uint64_t number = number_of(t, extremes.least);
    int64_t top = 0;
    for (size_t i = 0; i < bins; i++) {
        uint64_t gap = 0;
        if (i > 0 && number == UINT64_MAX >> shift)
            return CORRUPT("a bin lies past the last");
        TRY(i > 0 ? get_varint(d->in, (UINT64_MAX >> shift) - number - 1, &gap) : SHEAF_OK);
        number += gap + (i > 0);
        top = (int64_t)(number << shift ^ (uint64_t)INT64_MIN) | low_bits_of_bin(t->shift);
        if (shift == 0 && !is_binned(d, top))
            return CORRUPT("a bin has a value that is counted outside the bins");
        TRY(decode_amount(d, &bin_table_slot(d->rules, t, top)->amount));
    }
    t->extremes = (key_span){extremes.least, shift > 0 ? extremes.greatest : top};
    return is_binned(d, t->extremes.least) && is_binned(d, t->extremes.greatest) &&
                   t->extremes.least <= t->extremes.greatest &&
                   number_of(t, t->extremes.greatest) == number
               ? SHEAF_OK
               : CORRUPT("the extremes are not in the first and the last bin");
}

sheaf_status binned_decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    weight_sum weight;
    decoder d = {rules_of(self), state, in, count, count, &weight};
    if (d.rules->has_weights)
        weight_sum_begin(&weight);
    const uint64_t possible = d.rules->keys.is_float ? (1 << SPECIAL_KINDS) - 1 : 1 << SPECIAL_ZERO;
    uint64_t kinds = 0;
    uint64_t bins = 0;
    TRY(get_varint(in, possible, &kinds));
    if (kinds & ~possible)
        return CORRUPT("integers have a value that only floats can");
    for (size_t kind = 0; kind < SPECIAL_KINDS; kind++)
        if (kinds >> kind & 1)
            TRY(decode_amount(&d, &d.table->special[kind]));
    TRY(get_varint(in, lesser(lesser(d.rules->bins, d.left), in->left), &bins));
    TRY(bins > 0 ? decode_bins(&d, bins) : SHEAF_OK);
    return d.left == 0 || d.rules->has_weights ? SHEAF_OK
                                               : CORRUPT("the bins do not add up to the count");
}
