/* top and bottom. */
#include "sheaf/top.h"

#include <stdio.h>

#include "fns/basic/k_smallest.h"
#include "fns/parsers.h"

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    k_smallest_add((const k_smallest_fn *)self, state, t->isa, t->values, t->count);
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    const size_t width = width_of(self->tile_type);
    size_t kept = 0;
    TRY(k_smallest_sorted(fn, state, &out->work, &kept));
    char *best = out->work.bytes;
    if (!fn->compare) {
        for (size_t i = 0; i < kept && fn->is_reversed; i++)
            set_integer(best, width, i, ~integer_at(best, width, i));
        kernels_for(best_isa(), self->tile_type)->from_keys(best, kept, best);
    }
    for (size_t i = 0; i < kept; i++)
        TRY(put_value(out, self, best + i * width));
    return SHEAF_OK;
}

static bool equal(const combiner *self, const combiner *other)
{
    const k_smallest_fn *a = (const k_smallest_fn *)self;
    const k_smallest_fn *b = (const k_smallest_fn *)other;
    return a->compare == b->compare && a->user == b->user;
}

static const combiner_steps steps = {.reset = k_smallest_reset,
                                     .reserve = k_smallest_reserve,
                                     .add = add,
                                     .merge = k_smallest_merge,
                                     .compact = k_smallest_compact,
                                     .destroy = k_smallest_destroy,
                                     .extract = extract,
                                     .encode = k_smallest_encode,
                                     .decode = k_smallest_decode,
                                     .equal = equal};

static sheaf_status make(bool is_top, sheaf_type input, size_t k, sheaf_compare *compare,
                         void *user, sheaf_fn **fn)
{
    const char *name = is_top ? "top" : "bottom";
    char parameters[32];
    TRY((compare ? require_element : require_number)(input, name));
    TRY(require_range(name, "k", k, 1, SHEAF_MAX_KEPT));
    (void)snprintf(parameters, sizeof parameters, "%zu", k);
    const sheaf_type type = compare ? input : widened(input);
    const k_smallest_fn made = {{.steps = &steps,
                                 .name = name,
                                 .parameters = parameters,
                                 .input = input,
                                 .output = input,
                                 .tile_type = type,
                                 .most_results = k,
                                 .state_size = sizeof(k_smallest),
                                 .custom = compare != NULL},
                                k,
                                type,
                                .is_reversed = is_top,
                                .compare = compare,
                                .user = user};
    return fn_create(&made.base, sizeof made, fn);
}

sheaf_status sheaf_fn_top(sheaf_type input, size_t k, sheaf_fn **fn)
{
    return make(true, input, k, NULL, NULL, fn);
}

sheaf_status sheaf_fn_bottom(sheaf_type input, size_t k, sheaf_fn **fn)
{
    return make(false, input, k, NULL, NULL, fn);
}

sheaf_status sheaf_fn_top_by(sheaf_type record, size_t k, sheaf_compare *compare, void *user,
                             sheaf_fn **fn)
{
    REQUIRE(compare);
    return make(true, record, k, compare, user, fn);
}

sheaf_status sheaf_fn_bottom_by(sheaf_type record, size_t k, sheaf_compare *compare, void *user,
                                sheaf_fn **fn)
{
    REQUIRE(compare);
    return make(false, record, k, compare, user, fn);
}

sheaf_status parse_top_or_bottom(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    const uint64_t k = argument_required_count(args, "k", 1, SHEAF_MAX_KEPT);
    TRY(arguments_finish(args));
    return make(strcmp(args->owner, "top") == 0, input, k, NULL, NULL, fn);
}
