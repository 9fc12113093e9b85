#include "distributions.h"

#include <mpfr.h>

#include "oracle.h"
#include "samples.h"

sheaf_view random_weights(size_t count)
{
    const sheaf_type type = random_below(2) ? SHEAF_F64 : nth_type(random_below(100));
    const bool are_equal = random_below(5) == 0;
    void *weights = samples(type, (distribution)random_below(SPECIALS), count);
    for (size_t i = 0; i < count; i++) {
        const number drawn = element(type, weights, are_equal ? 0 : i);
        const number positive = drawn >= 0 ? drawn : is_float(type) ? -drawn : -(drawn + 1);
        set_element(type, weights, i, !are_equal && random_below(9) == 0 ? 0 : positive);
    }
    return sheaf_array(type, weights, count);
}

sheaf_acc *weighed_on(sheaf_ctx *on, const char *spec, sheaf_view values, sheaf_view second)
{
    sheaf_acc *acc = empty_acc(parsed(spec, values.type));
    OK(sheaf_acc_add_with(on, acc, values,
                          &(sheaf_add_options){sizeof(sheaf_add_options), .second = &second}));
    return acc;
}

static sheaf_view slice(sheaf_view x, size_t begin, size_t count)
{
    return sheaf_array(x.type, (const char *)x.data + begin * sheaf_type_size(x.type), count);
}

sheaf_acc *weighed_in_pieces(const char *spec, sheaf_view values, sheaf_view second)
{
    const size_t count = values.shape[0];
    if (count < 2 || random_below(3) == 0 || count < random_below(2000)) {
        const saved s = encoded(weighed_on(ctx, spec, values, second));
        sheaf_acc *opened = NULL;
        OK(sheaf_acc_decode(NULL, s.bytes, s.size, &opened));
        return kept_acc(opened);
    }
    const size_t cut = random_below(count);
    sheaf_acc *pieces[] = {
        weighed_on(ctx, spec, slice(values, 0, cut), slice(second, 0, cut)),
        weighed_in_pieces(spec, slice(values, cut, count - cut), slice(second, cut, count - cut))};
    const size_t first = random_below(2);
    OK(sheaf_acc_merge(pieces[first], pieces[1 - first]));
    return pieces[first];
}

typedef struct weighed {
    number value, weight;
} weighed;

static int by_value(const void *a, const void *b)
{
    return compare_numbers(((const weighed *)a)->value, ((const weighed *)b)->value);
}

enum { EXACT_BITS = 2200 };

/* The running sums are exact, and so each share is rounded once. */
static double *running_shares(const weighed *sorted, size_t count)
{
    double *shares = scratch(count * sizeof *shares);
    mpfr_t total;
    mpfr_t running;
    mpfr_t term;
    mpfr_t share;
    mpfr_inits2(EXACT_BITS, total, running, (mpfr_ptr)NULL);
    mpfr_init2(term, 64);
    mpfr_init2(share, 53);
    mpfr_set_zero(total, 1);
    mpfr_set_zero(running, 1);
    for (size_t i = 0; i < 2 * count; i++) {
        mpfr_set_ld(term, sorted[i % count].weight, MPFR_RNDN);
        mpfr_add(i < count ? total : running, i < count ? total : running, term, MPFR_RNDN);
        if (i >= count) {
            mpfr_div(share, running, total, MPFR_RNDN);
            shares[i - count] = mpfr_get_d(share, MPFR_RNDN);
        }
    }
    mpfr_clears(total, running, term, share, (mpfr_ptr)NULL);
    return shares;
}

number *oracle_weighted_quantiles(sheaf_view values, sheaf_view weights,
                                  const double *probabilities, size_t count)
{
    weighed *sorted = scratch(values.shape[0] * sizeof *sorted);
    number *found = scratch(count * sizeof *found);
    size_t kept = 0;
    for (size_t i = 0; i < values.shape[0]; i++) {
        const number value = element(values.type, values.data, i);
        sorted[kept] =
            (weighed){isnan(value) ? NAN : value, element(weights.type, weights.data, i)};
        kept += sorted[kept].weight > 0;
    }
    if (kept == 0)
        return NULL;
    qsort(sorted, kept, sizeof *sorted, by_value);
    const double *shares = running_shares(sorted, kept);
    for (size_t i = 0; i < count; i++) {
        size_t at = probabilities[i] == 1 ? kept - 1 : 0;
        while (shares[at] < probabilities[i])
            at++;
        found[i] = sorted[at].value;
    }
    return found;
}
