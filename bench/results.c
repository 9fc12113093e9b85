#include "results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sheaf_output *new_results(sheaf_type type, size_t count)
{
    const sheaf_output out = {type, shared_array(count * sheaf_type_size(type)), count, count};
    return keep_copy(&out, sizeof out);
}

sheaf_view array_of(const sheaf_output *results)
{
    return sheaf_array(results->type, results->data, results->count);
}

static sheaf_output results_of(timed *one)
{
    return one->results ? *one->results : (sheaf_output){SHEAF_F64, &one->answer, 1, 1};
}

static double real_at(sheaf_output results, size_t i)
{
    return results.type == SHEAF_F32 ? ((const float *)results.data)[i]
                                     : ((const double *)results.data)[i];
}

static void require(bool holds, const comparison *c, const char *what, size_t index)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s, against %s: %s %zu\n", c->work, c->peer->name, what, index);
    exit(EXIT_FAILURE);
}

/* Each result must lie between the exact quantiles at its probability, less and plus the tolerance.
 * Sheaf computes those, and holding the peer to them too checks that they are right. */
static void check_ranks(const comparison *c, timed *side, const char *complaint)
{
    enum { MAX_QUANTILES = 101 };
    const sheaf_output results = results_of(side);
    const double slack = c->tolerance + 1 / (double)elements_of(*c->quantiles_of);
    double probabilities[2 * MAX_QUANTILES];
    double bounds[2 * MAX_QUANTILES];
    require(results.count > 0 && results.count <= MAX_QUANTILES, c, "the number of quantiles is",
            results.count);
    for (size_t i = 0; i < results.count; i++) {
        const double p = results.count == 1 ? 0.5 : (double)i / (double)(results.count - 1);
        probabilities[2 * i] = fmax(0, p - slack);
        probabilities[2 * i + 1] = fmin(1, p + slack);
    }
    must(sheaf_exact_quantiles(NULL, *c->quantiles_of, NULL, probabilities, 2 * results.count,
                               &(sheaf_output){SHEAF_F64, bounds, 2 * results.count}));
    for (size_t i = 0; i < results.count; i++)
        require(bounds[2 * i] <= real_at(results, i) && real_at(results, i) <= bounds[2 * i + 1], c,
                complaint, i);
}

static void check_values(const comparison *c)
{
    const sheaf_output ours = results_of(c->subject);
    const sheaf_output theirs = results_of(c->peer);
    require(ours.count == theirs.count, c, "the peer's number of results is not", ours.count);
    if (ours.type != SHEAF_F32 && ours.type != SHEAF_F64) {
        require(memcmp(ours.data, theirs.data, ours.count * sheaf_type_size(ours.type)) == 0, c,
                "the integers differ, and their number is", ours.count);
        return;
    }
    for (size_t i = 0; i < ours.count; i++) {
        const double value = real_at(ours, i);
        const double expected = real_at(theirs, i);
        require(fabs(value - expected) <= c->tolerance * fmax(1, fabs(expected)), c,
                "they differ at result", i);
    }
}

void check_answers(const comparison *c)
{
    if (c->quantiles_of) {
        check_ranks(c, c->subject, "Sheaf's rank is wrong at quantile");
        check_ranks(c, c->peer, "the peer's rank is wrong at quantile");
    } else if (c->tolerance >= 0) {
        check_values(c);
    }
}
