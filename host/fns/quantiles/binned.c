#include "fns/quantiles/binned.h"

#include <stdio.h>

#include "sheaf/quantiles.h"

enum { FEWEST_BINS = 2, USUAL_BINS = 4096 };

void binned_reset(const combiner *self, void *state) { bin_table_reset(state); }
void binned_destroy(const combiner *self, void *state) { bin_table_release(state); }

sheaf_status binned_reserve(const combiner *self, void *state, uint64_t total)
{
    return bin_table_reserve(rules_of(self), state, total);
}

sheaf_status binned_merge(const combiner *self, void *state, const void *other)
{
    bin_table_merge(rules_of(self), state, other);
    return SHEAF_OK;
}

sheaf_status binned_compact(const combiner *self, void *state)
{
    bin_table *t = state;
    buffer_release(&t->scratch);
    return buffer_trim(&t->slots, t->slot_bits > 0 ? sizeof(bin_slot) << t->slot_bits : 0);
}

sheaf_status put_from_bin(const combiner *self, key_span keys, double fraction, quantile_side side,
                          results *out)
{
    const key_kind kind = rules_of(self)->keys;
    /* Both keys have one sign, so their distance is below 2^63. */
    const uint64_t width = (uint64_t)(keys.greatest - keys.least);
    const uint64_t offset = side == QUANTILE_ESTIMATE
                                ? lesser((uint64_t)(fraction * ((double)width + 1)), width)
                            : side == QUANTILE_LOW ? 0
                                                   : width;
    const int64_t key = keys.least + (int64_t)offset;
    return put_real(out, kind.is_float ? real_of_key(key)
                                       : real_on_side(integer_of_key(kind, key), side));
}

sheaf_status binned_create(const combiner *prototype, sheaf_type input, quantile_request asked,
                           size_t bins, sheaf_fn **fn)
{
    char parameters[32];
    binned made = {*prototype, {bins, key_kind_of(input), prototype->wants_second}};
    TRY(require_number(input, prototype->name));
    TRY(check_quantile_request(prototype->name, asked));
    TRY(require_range(prototype->name, "bins", bins, FEWEST_BINS, SHEAF_MAX_BINS));
    (void)snprintf(parameters, sizeof parameters, ",bins=%zu", bins);
    made.base.parameters = parameters;
    made.base.input = input;
    made.base.output = SHEAF_F64;
    made.base.tile_type = widened(input);
    made.base.state_size = sizeof(bin_table);
    made.base.is_compute_bound = made.base.needs_format_2 = true;
    return create_quantile_fn(&made.base, sizeof made, asked, NULL, fn);
}

sheaf_status binned_parse(const combiner *prototype, arguments *args, sheaf_type input,
                          sheaf_fn **fn)
{
    uint64_t bins = USUAL_BINS;
    buffer list = {0};
    const quantile_request asked = parse_probabilities(args, 0, &list);
    argument_whole(args, "bins", FEWEST_BINS, SHEAF_MAX_BINS, &bins);
    sheaf_status status = arguments_finish(args);
    if (status == SHEAF_OK)
        status = binned_create(prototype, input, asked, bins, fn);
    buffer_release(&list);
    return status;
}
