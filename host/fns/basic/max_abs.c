/* max_abs: the greater magnitude of the minimum and the maximum, whose states it shares. */
#include "fns/basic/binary.h"
#include "sheaf/builtin.h"

typedef struct max_abs {
    combiner base;
    binary extremes[2];
} max_abs;

static const combiner *source(const combiner *self, size_t number)
{
    return number < 2 ? &((const max_abs *)self)->extremes[number].base : NULL;
}

static sheaf_status extract(const combiner *self, const void *states, uint64_t count, results *out)
{
    const void *const *extremes = states;
    const sheaf_type type = widened(self->input);
    if (count == 0)
        return put_integer(out, 0);
    if (is_float(type)) {
        const double below = fabs(real_value(type, extremes[0]));
        const double above = fabs(real_value(type, extremes[1]));
        return put_real(out, below > above ? below : above);
    }
    const int128 lowered_by = self->input == SHEAF_U64 ? (int128)1 << 63 : 0;
    const int128 below = -(integer_value(type, extremes[0]) + lowered_by);
    const int128 above = integer_value(type, extremes[1]) + lowered_by;
    return put_integer(out, below > above ? below : above);
}

static const combiner_steps steps = {.extract = extract, .source = source};

sheaf_status sheaf_fn_max_abs(sheaf_type input, sheaf_fn **fn)
{
    TRY(require_number(input, "max_abs"));
    const max_abs made = {{&steps, "max_abs", .input = input,
                           .output = is_float(input) ? input : SHEAF_U64, .most_results = 1,
                           .needs_format_2 = true},
                          {binary_of(OP_MIN, input), binary_of(OP_MAX, input)}};
    return fn_create(&made.base, sizeof made, fn);
}
