/* variance, stddev, covariance, correlation and weighted_variance. In exact arithmetic the textbook
 * formula, (n * Sxy - Sx * Sy) / (n * (n - ddof)), loses nothing to cancellation. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "fns/moments/moment.h"
#include "fns/parsers.h"
#include "sheaf/builtin.h"

typedef struct ratio {
    exact dividend, divisor;
} ratio;

/* Computes (n * Sxy - Sx * Sy) / (n * freedom) as an exact ratio. Returns false if the result is
 * NaN. */
static bool covariance_ratio(const exact *n, const exact *degrees_of_freedom, const total *xy,
                             const total *x, const total *y, ratio *r)
{
    exact left;
    exact right;
    exact_multiply(&left, n, &xy->value);
    exact_multiply(&right, &x->value, &y->value);
    exact_subtract(&r->dividend, &left, &right);
    exact_multiply(&r->divisor, n, degrees_of_freedom);
    return r->divisor.length > 0 && xy->special == 0 && x->special == 0 && y->special == 0;
}

/* The sums are Sxy, Sx and, unless y is x, Sy. */
static bool unweighted_ratio(const moment *self, const total *sums, uint64_t count, ratio *r)
{
    exact n;
    exact degrees_of_freedom;
    exact_from_count(&n, count);
    exact_from_count(&degrees_of_freedom, count - lesser(count, self->base.cell.formula.ddof));
    return covariance_ratio(&n, &degrees_of_freedom, &sums[0], &sums[1],
                            &sums[self->term_count - 1], r);
}

static sheaf_status finish(const moment *self, const total *sums, uint64_t count, results *out)
{
    ratio r;
    const bool defined = unweighted_ratio(self, sums, count, &r);
    return put_real(out,
                    defined ? exact_round_ratio(&r.dividend, &r.divisor, out->type) : (double)NAN);
}

static sheaf_status finish_root(const moment *self, const total *sums, uint64_t count, results *out)
{
    ratio r;
    const bool defined = unweighted_ratio(self, sums, count, &r);
    return put_real(out,
                    defined ? exact_round_root(&r.dividend, &r.divisor, out->type) : (double)NAN);
}

/* The sums are Swxx, Swx and Sw. A weight that is not finite makes all three so. */
static sheaf_status finish_weighted(const moment *self, const total *sums, uint64_t count,
                                    results *out)
{
    ratio r;
    const bool defined =
        covariance_ratio(&sums[2].value, &sums[2].value, &sums[0], &sums[1], &sums[1], &r);
    return put_real(out,
                    defined ? exact_round_ratio(&r.dividend, &r.divisor, out->type) : (double)NAN);
}

/* The sums are Sxy, Sx, Sy, Sxx and Syy. The result is the signed root of a ratio. */
static sheaf_status finish_correlation(const moment *self, const total *sums, uint64_t count,
                                       results *out)
{
    ratio xy;
    ratio xx;
    ratio yy;
    ratio squared;
    exact n;
    exact_from_count(&n, count);
    if (!covariance_ratio(&n, &n, &sums[0], &sums[1], &sums[2], &xy) ||
        !covariance_ratio(&n, &n, &sums[3], &sums[1], &sums[1], &xx) ||
        !covariance_ratio(&n, &n, &sums[4], &sums[2], &sums[2], &yy) || xx.dividend.length == 0 ||
        yy.dividend.length == 0)
        return put_real(out, (double)NAN);
    exact_multiply(&squared.dividend, &xy.dividend, &xy.dividend);
    exact_multiply(&squared.divisor, &xx.dividend, &yy.dividend);
    const double size = exact_round_root(&squared.dividend, &squared.divisor, out->type);
    return put_real(out, xy.dividend.length > 0 && xy.dividend.negative ? -size : size);
}

static sheaf_status make(const char *name, formula f, sheaf_type input, const moment *m,
                         sheaf_fn **fn)
{
    char parameters[32];
    (void)snprintf(parameters, sizeof parameters, "ddof=%" PRIu64, f.ddof);
    moment made = *m;
    made.base = (combiner){.name = name,
                           .parameters = parameters,
                           .input = input,
                           .output = SHEAF_F64,
                           .cell = {CELL_FORMULA, .formula = f}};
    return moment_create(&made, fn);
}

sheaf_status sheaf_fn_variance(sheaf_type input, uint64_t ddof, sheaf_fn **fn)
{
    const moment m = {.terms = {{.x = 2}, {.x = 1}}, .finish = finish};
    return make("variance", (formula){FORMULA_VARIANCE, ddof}, input, &m, fn);
}

sheaf_status sheaf_fn_stddev(sheaf_type input, uint64_t ddof, sheaf_fn **fn)
{
    const moment m = {.terms = {{.x = 2}, {.x = 1}}, .finish = finish_root};
    return make("stddev", (formula){FORMULA_STDDEV, ddof}, input, &m, fn);
}

sheaf_status sheaf_fn_covariance(sheaf_type input, uint64_t ddof, sheaf_fn **fn)
{
    const moment m = {.terms = {{.x = 1, .y = 1}, {.x = 1}, {.y = 1}}, .finish = finish};
    return make("covariance", (formula){FORMULA_COVARIANCE, ddof}, input, &m, fn);
}

sheaf_status sheaf_fn_weighted_variance(sheaf_type input, sheaf_fn **fn)
{
    moment m = {{.name = "weighted_variance", .input = input, .output = SHEAF_F64},
                {{.x = 2, .y = 1}, {.x = 1, .y = 1}, {.y = 1}},
                .finish = finish_weighted};
    return moment_create(&m, fn);
}

sheaf_status sheaf_fn_correlation(sheaf_type input, sheaf_fn **fn)
{
    moment m = {
        {.name = "correlation", .input = input, .output = SHEAF_F64, .needs_format_2 = true},
        {{.x = 1, .y = 1}, {.x = 1}, {.y = 1}, {.x = 2}, {.y = 2}},
        .finish = finish_correlation};
    return moment_create(&m, fn);
}

static sheaf_status parse(sheaf_status (*constructor)(sheaf_type, uint64_t, sheaf_fn **),
                          arguments *args, sheaf_type input, sheaf_fn **fn)
{
    uint64_t ddof = 1;
    argument_whole(args, "ddof", 0, UINT64_MAX, &ddof);
    TRY(arguments_finish(args));
    return constructor(input, ddof, fn);
}

sheaf_status parse_variance(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return parse(sheaf_fn_variance, args, input, fn);
}

sheaf_status parse_stddev(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return parse(sheaf_fn_stddev, args, input, fn);
}

sheaf_status parse_covariance(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    return parse(sheaf_fn_covariance, args, input, fn);
}
