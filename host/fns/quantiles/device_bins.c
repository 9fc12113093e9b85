/* A device finds a shift from a sample, lists the batch's bins at that shift, and then fills them.
 * The sample is some of the values, so its shift is never too great. If it is so small that the
 * bins overflow, the job is run again with the whole batch as its sample. */
#include "fns/device_rows.h"
#include "fns/quantiles/binned.h"
#include "fns/quantiles/weights.h"

enum { LISTED_PER_BIN = 4, SAMPLES_PER_BIN = 32 };

typedef struct bins_shape {
    size_t count, rows, sample;
    sheaf_type weight;
} bins_shape;

static bins_shape shape_for(const combiner *self, const device_batch *batch)
{
    const size_t bins = rules_of(self)->bins;
    const size_t count = batch->count;
    const size_t sample = count <= bins          ? 0
                          : batch->must_not_fail ? count
                                                 : lesser(count, SAMPLES_PER_BIN * bins);
    return (bins_shape){
        count, SPECIAL_KINDS + lesser(count, sample == count ? bins : LISTED_PER_BIN * bins),
        sample, self->wants_second ? batch->second : 0};
}

device_job binned_plan(const combiner *self, const device_batch *batch)
{
    enum { SAMPLES_PER_GROUP = 1024 };
    const size_t bins = rules_of(self)->bins;
    const bins_shape s = shape_for(self, batch);
    const size_t last_slots = (size_t)1 << slot_bits_within(s.rows - SPECIAL_KINDS);
    const size_t slots = table_of_round(LISTING_ROUND, bins, s.sample) + last_slots;
    device_job job = {
        &bins_program, self->tile_type, .scratch_bytes = (slots + last_slots) * sizeof(uint32_t),
        .partial_bytes = bin_cells_at(batch->groups, s.rows) + device_rows_bytes(s.rows, s.weight),
        .failure_at = offsetof(bins_header, has_overflowed)};
    device_pass pass = {"find_bins",
                        lesser(batch->groups, divide_up(s.sample, SAMPLES_PER_GROUP)),
                        {[BINS_ROWS] = s.rows,
                         [BINS_WEIGHT_KIND] = s.weight,
                         [BINS_IS_U64] = self->input == SHEAF_U64,
                         [BINS_WANTED] = bins,
                         [BINS_SAMPLE] = s.sample,
                         [BINS_GROUPS] = batch->groups}};
    append_clearing(&job, batch->groups, slots * sizeof(uint32_t));
    for (; s.sample > 0 && pass.words[BINS_ROUND] < LISTING_ROUND; pass.words[BINS_ROUND]++)
        append_pass(&job, pass);
    pass.words[BINS_ROUND] = LISTING_ROUND;
    pass.groups = batch->groups;
    append_pass(&job, pass);
    pass.entry = "fill_bins";
    append_pass(&job, pass);
    return job;
}

static uint64_t *amount_for_row(const bin_rules *rules, bin_table *t, const int64_t *tops,
                                size_t row)
{
    return row < SPECIAL_KINDS ? &t->special[row] : bin_table_amount(rules, t, tops[row]);
}

static bool is_zero(digit_span sum)
{
    int64_t any = 0;
    for (size_t i = 0; i < sum.count; i++)
        any |= sum.digits[i];
    return any == 0;
}

static sheaf_status absorb_weights(const bin_rules *rules, bin_table *t, const int64_t *tops,
                                   bins_shape s, size_t used)
{
    device_rows from;
    device_rows_begin(&from, tops + s.rows, s.rows, used);
    TRY(sum_rows_reserve(&t->weights, t->occupied + used, digits_to_hold(device_row(&from, 0))));
    for (size_t row = 0; row < used; row++) {
        const digit_span sum = device_row(&from, row);
        if (!is_zero(sum))
            sum_rows_add_digits(&t->weights, row_for(t, amount_for_row(rules, t, tops, row)), sum);
    }
    sum_rows_count_adds(&t->weights, s.count);
    return SHEAF_OK;
}

sheaf_status binned_absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    static const double bad_weights[] = {
        [WEIGHT_IS_NEGATIVE] = -1, [WEIGHT_IS_INFINITE] = INFINITY, [WEIGHT_IS_NAN] = NAN};
    const bin_rules *rules = rules_of(self);
    const bins_shape s = shape_for(self, batch);
    const bins_header *header = partials;
    const key_span *of_groups = (const key_span *)(header + 1);
    const int64_t *tops = (const int64_t *)(of_groups + batch->groups);
    const size_t used = SPECIAL_KINDS + header->occupied[LISTING_ROUND];
    bin_table *t = state;
    TRY(check_weights(ISA_SCALAR, &bad_weights[header->bad_weight], 1, &(bool){false}));

    key_span extremes = *of_groups;
    for (const key_span *own = of_groups; own < of_groups + batch->groups; own++)
        extremes = spanning(extremes, *own);
    bin_table_extend_extremes(t, extremes);
    bin_table_coarsen(rules, t, shift_in_round(header, LISTING_ROUND, rules->bins));
    if (rules->has_weights)
        TRY(absorb_weights(rules, t, tops, s, used));
    for (size_t row = 0; !rules->has_weights && row < used; row++)
        *amount_for_row(rules, t, tops, row) += (uint64_t)tops[s.rows + row];
    bin_table_settle(rules, t);
    return SHEAF_OK;
}
