/* binned_quantiles: a count for each bin. */
#include "fns/parsers.h"
#include "fns/quantiles/binned.h"
#include "sheaf/quantiles.h"

enum { STEP = CACHE_LINE / sizeof(int64_t) };

INLINE void count_one(const bin_rules *rules, bin_table *t, bin_slot *first, int64_t top)
{
    if (__builtin_expect(first->top == top, true))
        first->amount++;
    else
        bin_table_slot(rules, t, top)->amount++;
}

static void count_keys(const bin_rules *rules, bin_table *t, isa set, const int64_t *keys,
                       size_t count, uintptr_t later_values)
{
    binned_block block;
    bin_table_prepare_inserts(rules, t, count);
    const key_span span = wide_kernels_for(set)->find_bins(keys, count, hash_of(t), &block);
    bin_table_extend_extremes(t, span);
    /* In sorted or smooth data a whole block often falls in one bin, where each increment would
     * wait for the one before. So such a block is counted with one addition. */
    if ((span.least ^ span.greatest) >> t->shift == 0) {
        bin_table_slot(rules, t, *block.tops)->amount += count;
        return;
    }
    char *slots = t->slots.bytes;
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        /* This loop reads no input, so it prefetches the values of a later block. */
        __builtin_prefetch(
            (const void *)(later_values + i * sizeof *keys)); // NOLINT(*-no-int-to-ptr)
        /* Some processors make a load wait until every earlier store has its address. */
        bin_slot *firsts[STEP];
        UNROLL
        for (size_t k = 0; k < STEP; k++)
            firsts[k] = (bin_slot *)(slots + block.slot_offsets[i + k]);
        UNROLL
        for (size_t k = 0; k < STEP; k++)
            count_one(rules, t, firsts[k], block.tops[i + k]);
    }
    for (; i < count; i++)
        count_one(rules, t, (bin_slot *)(slots + block.slot_offsets[i]), block.tops[i]);
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    const bin_rules *rules = rules_of(self);
    bin_table *table = state;
    _Alignas(BLOCK_ALIGNMENT) int64_t keys[BIN_BLOCK];
    for (size_t done = 0; done < t->count; done += BIN_BLOCK) {
        const char *values = (const char *)t->values + done * width_of(self->tile_type);
        size_t count = lesser(BIN_BLOCK, t->count - done);
        if (to_wide_keys(t->isa, self->input, values, count, keys))
            count =
                wide_kernels_for(t->isa)->drop_special(rules->keys, keys, count, table->special);
        if (count > 0)
            count_keys(rules, table, t->isa, keys, count,
                       (uintptr_t)values + PREFETCH_BYTES + sizeof keys);
    }
    bin_table_settle(rules, table);
    return SHEAF_OK;
}

/* Puts the value at a sorted index. The amounts in `list` must be cumulative counts. */
static sheaf_status put_at_index(const combiner *self, const listed_bin *list, size_t length,
                                 uint64_t index, quantile_side side, results *out)
{
    size_t at = 0;
    for (size_t left = length; left > 1; left -= left / 2)
        at += list[at + left / 2 - 1].amount <= index ? left / 2 : 0;
    const uint64_t before = at > 0 ? list[at - 1].amount : 0;
    key_span keys = list[at].keys;
    if (index == 0)
        keys.greatest = keys.least;
    else if (index == list[length - 1].amount - 1)
        keys.least = keys.greatest;
    return put_from_bin(self, keys,
                        ((double)(index - before) + 0.5) / (double)(list[at].amount - before), side,
                        out);
}

static sheaf_status answer(const combiner *self, const void *state, uint64_t count,
                           quantile_request asked, results *out)
{
    size_t length = 0;
    TRY(bin_table_list(rules_of(self), state, &out->work, &length));
    listed_bin *list = (listed_bin *)out->work.bytes;
    for (size_t i = 1; i < length; i++)
        list[i].amount += list[i - 1].amount;
    for (size_t i = 0; i < quantile_result_count(asked, count); i++)
        TRY(put_at_index(self, list, length, index_of_result(asked, i, count), asked.side, out));
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = binned_reset,
                                     .reserve = binned_reserve,
                                     .add = add,
                                     .merge = binned_merge,
                                     .compact = binned_compact,
                                     .destroy = binned_destroy,
                                     .extract = extract_quantiles,
                                     .quantiles = answer,
                                     .encode = binned_encode,
                                     .decode = binned_decode,
                                     .plan = binned_plan,
                                     .absorb = binned_absorb};

static const combiner prototype = {&steps, "binned_quantiles"};

sheaf_status sheaf_fn_binned_quantiles(sheaf_type input, const double *at, size_t q, size_t bins,
                                       sheaf_fn **fn)
{
    return binned_create(&prototype, input, (quantile_request){at, q}, bins, fn);
}

sheaf_status parse_binned_quantiles(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return binned_parse(&prototype, args, input, fn);
}
