#include "fns/quantiles/weights.h"

#include <math.h>

sheaf_status check_weights(isa set, const double *weights, size_t count, bool *has_zero)
{
    if (wide_kernels_for(set)->are_weights(weights, count, has_zero))
        return SHEAF_OK;
    while (*weights >= 0 && *weights < INFINITY)
        weights++;
    return FAIL(SHEAF_ERR_ARGUMENT,
                "a weight is %s, and the weights of quantiles must be finite and not negative",
                isnan(*weights) ? "NaN"
                : *weights < 0  ? "negative"
                                : "infinite");
}

static void exact_from_real(exact *x, double value)
{
    const term t = term_of_float(load_bits(&value, sizeof value), 64);
    exact_from_count(x, t.magnitude);
    x->exponent += t.exponent;
    x->negative = t.negative;
}

/* A share rounds to at least the probability if it is above the midpoint between the probability
 * and the double below it. At the midpoint it rounds to whichever of the two is even. */
void weight_target_begin(weight_target *t, double probability, const exact *total)
{
    exact own;
    exact below;
    exact halfway;
    exact_from_real(&own, probability);
    exact_from_real(&below, -nextafter(probability, 0));
    exact_subtract(&halfway, &own, &below);
    halfway.exponent--;
    exact_multiply(&t->threshold, &halfway, total);
    t->includes_threshold = load_bits(&probability, sizeof probability) % 2 == 0;
}

bool reaches_target(const weight_target *t, const exact *running)
{
    exact excess;
    exact_subtract(&excess, running, &t->threshold);
    return excess.length == 0 ? t->includes_threshold : !excess.negative;
}

double approximate_ratio(const exact *part, const exact *whole)
{
    const int32_t scale = whole->exponent + (int32_t)whole->length * DIGIT_BITS;
    exact a = *part;
    exact b = *whole;
    a.exponent -= scale;
    b.exponent -= scale;
    return exact_round(&a, SHEAF_F64) / exact_round(&b, SHEAF_F64);
}

void weight_sum_begin(weight_sum *w)
{
    const sum_form f = weight_form();
    memset(w, 0, sizeof *w);
    wide_sum_reset(&f, wide_sum_of(w));
}

/* The digits are carried first, because sum_rows delays its carries longer than a wide sum allows.
 * Its spare zero digits at the top are then dropped. */
void weight_sum_add_digits(weight_sum *w, digit_span more)
{
    const sum_form f = weight_form();
    int64_t carried[2 * REAL_CELLS(1)];
    digits_carry(more.digits, more.count, carried);
    while (more.count > 0 && carried[more.count - 1] == 0)
        more.count--;
    wide_sum_add_digits(&f, wide_sum_of(w),
                        (digit_span){more.infinities, carried, more.first, more.count, 1});
}

void weight_sum_add(weight_sum *w, isa set, const double *weights, size_t count)
{
    const sum_form f = weight_form();
    for (size_t done = 0; done < count; done += LONGEST_TILE)
        wide_sum_add_tile(&f, wide_sum_of(w),
                          &(tile){weights + done, lesser(LONGEST_TILE, count - done), .isa = set});
}

void exact_of_weight(exact *x, const weight_sum *w)
{
    const sum_form f = weight_form();
    exact_from_span(x, &f, wide_sum_digits(&f, wide_sum_of(w)));
}
