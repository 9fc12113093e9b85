/* The parameter that every function of quantiles has: a number of evenly spaced quantiles, or a
 * list of probabilities. A combiner keeps it as `most_results` and `list`. */
#ifndef SHEAF_FNS_QUANTILES_PROBABILITIES_H
#define SHEAF_FNS_QUANTILES_PROBABILITIES_H

#include "core/arguments.h"
#include "fns/quantiles/target_ranks.h"

static inline quantile_request request_of_combiner(const combiner *c)
{
    return (quantile_request){c->list, c->most_results};
}

/* Reads `q` or `at`. If neither is given it takes the default, unless that is 0. The caller
 * releases the list. */
quantile_request parse_probabilities(arguments *args, size_t default_q, buffer *list);

sheaf_status check_quantile_request(const char *owner, quantile_request asked);

/* As fn_create. The parameters in the description are `before`, then q or the list, and then the
 * prototype's. If `before` is null, q is written without its key. */
sheaf_status create_quantile_fn(combiner *prototype, size_t size, quantile_request asked,
                                const char *before, sheaf_fn **fn);

/* The `extract` step of a combiner that has the step `quantiles`. */
sheaf_status extract_quantiles(const combiner *self, const void *state, uint64_t count,
                               results *out);

/* The f64 nearest to an integer, or the nearest on that side of it. */
double real_on_side(int128 value, quantile_side side);

#endif
