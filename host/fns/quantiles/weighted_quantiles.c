/* weighted_quantiles: an exact sum of weights for each bin. */
#include "fns/parsers.h"
#include "fns/quantiles/binned.h"
#include "fns/quantiles/weights.h"
#include "sheaf/quantiles.h"

static size_t rows_in_use(const bin_table *t) { return t->occupied + SPECIAL_KINDS; }

/* Returns the extremes of the keys that have a nonzero weight and belong in a bin. */
static key_span binned_span(const bin_rules *rules, isa set, const int64_t *keys,
                            const double *weights, size_t count)
{
    _Alignas(BLOCK_ALIGNMENT) int64_t kept[BIN_BLOCK];
    const distribution_kernels *kernels = wide_kernels_for(set);
    key_span span = ALL_KEYS;
    count = kernels->keep_within((weighted_keys){(int64_t *)keys, (double *)weights}, count, &span,
                                 (weighted_keys){kept});
    count = kernels->drop_special(rules->keys, kept, count, (uint64_t[SPECIAL_KINDS]){0});
    (void)kernels->keep_within((weighted_keys){kept}, count, &span, (weighted_keys){kept});
    return span;
}

/* Gives each value that has weight the row of its bin. The others add their zero to row 0. */
static void find_rows(const bin_rules *rules, bin_table *t, isa set, const int64_t *keys,
                      bool are_all_binned, const double *weights, size_t count, uint64_t *rows)
{
    binned_block block;
    char *slots = t->slots.bytes;
    const key_span span = wide_kernels_for(set)->find_bins(keys, count, hash_of(t), &block);
    bin_table_extend_extremes(t, are_all_binned ? span
                                                : binned_span(rules, set, keys, weights, count));
    for (size_t i = 0; i < count; i++) {
        if (!are_all_binned && (weights[i] == 0 || is_special(rules->keys, keys[i]))) {
            rows[i] = weights[i] == 0
                          ? 0
                          : row_for(t, &t->special[special_kind_of(rules->keys, keys[i])]);
            continue;
        }
        bin_slot *slot = (bin_slot *)(slots + block.slot_offsets[i]);
        if (slot->top != block.tops[i])
            slot = bin_table_slot(rules, t, block.tops[i]);
        rows[i] = row_for(t, &slot->amount);
    }
}

static sheaf_status add_block(const combiner *self, bin_table *table, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) int64_t keys[BIN_BLOCK];
    _Alignas(BLOCK_ALIGNMENT) double room[BIN_BLOCK];
    uint64_t rows[BIN_BLOCK];
    const double *weights = as_reals(t->isa, t->second_type, t->second, t->count, room);
    bool has_zero = false;
    TRY(check_weights(t->isa, weights, t->count, &has_zero));
    const bool has_special = to_wide_keys(t->isa, self->input, t->values, t->count, keys);
    bin_table_prepare_inserts(rules_of(self), table, t->count);
    TRY(sum_rows_reserve(&table->weights, rows_in_use(table) + t->count, (digit_range){0}));
    find_rows(rules_of(self), table, t->isa, keys, !has_special && !has_zero, weights, t->count,
              rows);
    return table->weights.count == 0
               ? SHEAF_OK
               : sum_rows_add(&table->weights, t->isa, (factor){t->second, (int32_t)t->second_type},
                              t->count, rows);
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    for (size_t done = 0; done < t->count; done += BIN_BLOCK) {
        const tile block = tile_slice(t, self->tile_type, done, lesser(BIN_BLOCK, t->count - done));
        TRY(add_block(self, state, &block));
    }
    bin_table_settle(rules_of(self), state);
    return SHEAF_OK;
}

static sheaf_status reserve_merge(const combiner *self, void *state, const void *other)
{
    const bin_table *theirs = other;
    bin_table *t = state;
    return sum_rows_reserve(&t->weights, rows_in_use(t) + theirs->occupied, theirs->weights.digits);
}

/* Visits the bins in ascending order, to answer ascending probabilities. */
typedef struct weight_walk {
    const sum_rows *rows;
    const listed_bin *next;
    weight_sum running;
    /* The cumulative weight before the current bin and through it, and the total weight. */
    exact before, through, total;
} weight_walk;

/* Advances through the bin that holds a quantile, and returns the fraction of that bin's weight
 * below the quantile. */
static double walk_to(weight_walk *w, double probability)
{
    weight_target target;
    exact weight;
    exact below;
    weight_target_begin(&target, probability, &w->total);
    while (!reaches_target(&target, &w->through)) {
        exact_of_weight(&w->before, &w->running);
        weight_sum_add_digits(&w->running, sum_rows_digits(w->rows, w->next++->amount - 1));
        exact_of_weight(&w->through, &w->running);
    }
    exact_subtract(&weight, &w->through, &w->before);
    exact_subtract(&below, &target.threshold, &w->before);
    return approximate_ratio(&below, &weight);
}

typedef struct found_bin {
    key_span keys;
    double fraction;
} found_bin;

static sheaf_status put_found(const combiner *self, weight_walk *w, size_t length,
                              quantile_request asked, buffer *room, results *out)
{
    const key_span ends = {w->next->keys.least, w->next[length - 1].keys.greatest};
    TRY(buffer_reserve(room, asked.count * (sizeof(target_rank) + sizeof(found_bin)), 0));
    target_rank *order = (target_rank *)room->bytes;
    found_bin *found = (found_bin *)(order + asked.count);
    order_probabilities(asked, order);
    for (const target_rank *a = order; a < order + asked.count; a++) {
        const double probability = probability_of_result(asked, a->place);
        const int64_t end = probability == 0 ? ends.least : ends.greatest;
        found[a->place] = (found_bin){{end, end}};
        if (probability > 0 && probability < 1) {
            found[a->place].fraction = walk_to(w, probability);
            found[a->place].keys = w->next[-1].keys;
        }
    }
    for (size_t i = 0; i < asked.count; i++)
        TRY(put_from_bin(self, found[i].keys, found[i].fraction, asked.side, out));
    return SHEAF_OK;
}

static sheaf_status answer(const combiner *self, const void *state, uint64_t count,
                           quantile_request asked, results *out)
{
    size_t length = 0;
    TRY(bin_table_list(rules_of(self), state, &out->work, &length));
    if (length == 0)
        return SHEAF_OK;
    weight_walk w = {&((const bin_table *)state)->weights, (const listed_bin *)out->work.bytes};
    weight_sum_begin(&w.running);
    for (size_t i = 0; i < length; i++)
        weight_sum_add_digits(&w.running, sum_rows_digits(w.rows, w.next[i].amount - 1));
    exact_of_weight(&w.total, &w.running);
    weight_sum_begin(&w.running);

    buffer room = {0};
    const sheaf_status status = put_found(self, &w, length, asked, &room, out);
    buffer_release(&room);
    return status;
}

static const combiner_steps steps = {.reset = binned_reset,
                                     .reserve = binned_reserve,
                                     .reserve_merge = reserve_merge,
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

static const combiner prototype = {&steps, "weighted_quantiles", .wants_second = true,
                                   .fallible = true};

sheaf_status sheaf_fn_weighted_quantiles(sheaf_type input, const double *at, size_t q, size_t bins,
                                         sheaf_fn **fn)
{
    return binned_create(&prototype, input, (quantile_request){at, q}, bins, fn);
}

sheaf_status parse_weighted_quantiles(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return binned_parse(&prototype, args, input, fn);
}
