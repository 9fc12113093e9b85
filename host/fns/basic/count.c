/* count. Every accumulator counts its values, so this has no state and no work of its own. */
#include "core/fn.h"
#include "sheaf/builtin.h"

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return put_integer(out, (int64_t)count);
}

static const combiner_steps steps = {.extract = extract};

sheaf_status sheaf_fn_count(sheaf_type input, sheaf_fn **fn)
{
    TRY(require_element_or_string(input, "count"));
    const combiner count = {.steps = &steps,
                            .name = "count",
                            .input = input,
                            .output = SHEAF_I64,
                            .most_results = 1,
                            .cell = {CELL_COUNT}};
    return fn_create(&count, sizeof count, fn);
}
