#include "fns/quantiles/probabilities.h"

#include "sheaf/quantiles.h"

quantile_request parse_probabilities(arguments *args, size_t default_q, buffer *list)
{
    uint64_t q = 0;
    arguments_name_first(args, "q");
    argument_whole(args, "q", 2, SHEAF_MAX_QUANTILES, &q);
    const size_t listed = argument_list(args, "at", list);
    if (args->status == SHEAF_OK && q > 0 && listed > 0)
        args->status = FAIL(SHEAF_ERR_ARGUMENT, "%s: give q or at, not both", args->owner);
    if (args->status == SHEAF_OK && q + listed + default_q == 0)
        args->status = FAIL(SHEAF_ERR_ARGUMENT,
                            "%s: say how many, as in %s(101), or which, as in %s(at=0.5:0.99)",
                            args->owner, args->owner, args->owner);
    return listed > 0 ? (quantile_request){(const double *)list->bytes, listed}
                      : (quantile_request){NULL, q > 0 ? q : default_q};
}

sheaf_status check_quantile_request(const char *owner, quantile_request asked)
{
    if (!asked.at)
        return require_range(owner, "q", asked.count, 2, SHEAF_MAX_QUANTILES);
    TRY(require_range(owner, "the number of probabilities", asked.count, 1, LONGEST_SPEC / 2));
    return check_probabilities(asked.at, asked.count);
}

sheaf_status create_quantile_fn(combiner *prototype, size_t size, quantile_request asked,
                                const char *before, sheaf_fn **fn)
{
    buffer listed = {0};
    char *text = NULL;
    sheaf_status status =
        asked.at ? text_of_list("at", asked.at, asked.count, "", &listed) : SHEAF_OK;
    if (status == SHEAF_OK) {
        text = asked.at ? allocate_text("%s%s%s", before ? before : "", listed.bytes,
                                        prototype->parameters)
                        : allocate_text("%s%s%zu%s", before ? before : "", before ? "q=" : "",
                                        asked.count, prototype->parameters);
        prototype->parameters = text;
        prototype->most_results = asked.count;
        prototype->gives_quantiles = true;
        prototype->list = asked.at;
        prototype->list_length = asked.at ? asked.count : 0;
        prototype->needs_format_2 |= asked.at != NULL;
        status = text ? fn_create(prototype, size, fn) : SHEAF_ERR_MEMORY;
    }
    release(text);
    buffer_release(&listed);
    return status;
}

sheaf_status extract_quantiles(const combiner *self, const void *state, uint64_t count,
                               results *out)
{
    return count > 0 ? self->steps->quantiles(self, state, count, request_of_combiner(self), out)
                     : SHEAF_OK;
}

double real_on_side(int128 value, quantile_side side)
{
    const double nearest = (double)value;
    if (side == QUANTILE_LOW && (int128)nearest > value)
        return nextafter(nearest, -INFINITY);
    return side == QUANTILE_HIGH && (int128)nearest < value ? nextafter(nearest, INFINITY)
                                                            : nearest;
}
