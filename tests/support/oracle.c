#include "oracle.h"

#include <mpfr.h>

/* Enough that nothing is rounded before the last division, which is then too fine to matter. */
enum { PRECISION = 16384 };

int compare_numbers(number a, number b)
{
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return a == b ? !!signbit(b) - !!signbit(a) : a < b ? -1 : 1;
}

static int ascending(const void *a, const void *b)
{
    return compare_numbers(*(const number *)a, *(const number *)b);
}

static number at(sheaf_view x, size_t i)
{
    const number value = element(x.type, x.data, i);
    return isnan(value) ? NAN : value;
}

number *sorted_numbers(sheaf_view x)
{
    number *sorted = scratch(x.shape[0] * sizeof *sorted);
    for (size_t i = 0; i < x.shape[0]; i++)
        sorted[i] = at(x, i);
    qsort(sorted, x.shape[0], sizeof *sorted, ascending);
    return sorted;
}

static number fold_extreme(const char *name, sheaf_view x)
{
    const int wanted = strstr(name, "min") ? -1 : 1;
    size_t best = 0;
    for (size_t i = 1; i < x.shape[0] && !isnan(at(x, best)); i++)
        if (isnan(at(x, i)) || compare_numbers(at(x, i), at(x, best)) == wanted)
            best = i;
    return name[0] == 'a' ? (number)best : at(x, best);
}

number oracle_fold(const char *name, sheaf_view x)
{
    if (strstr(name, "min") || strstr(name, "max"))
        return fold_extreme(name, x);
    uint64_t folded = name[0] == 'a' ? UINT64_MAX : name[0] == 'p';
    for (size_t i = 0; i < x.shape[0]; i++) {
        const uint64_t bits = at(x, i) < 0 ? (uint64_t)(int64_t)at(x, i) : (uint64_t)at(x, i);
        folded = name[0] == 'a'   ? folded & bits
                 : name[0] == 'o' ? folded | bits
                 : name[0] == 'x' ? folded ^ bits
                                  : folded * bits;
    }
    return as_type(x.type, folded);
}

/* The sum of x times w; either may be null, for ones. */
static void sum_into(mpfr_t sum, const sheaf_view *x, const sheaf_view *w, size_t count)
{
    MPFR_DECL_INIT(a, 64);
    MPFR_DECL_INIT(b, 64);
    mpfr_set_zero(sum, 1);
    for (size_t i = 0; i < count; i++) {
        mpfr_set_ld(a, x ? at(*x, i) : 1, MPFR_RNDN);
        mpfr_set_ld(b, w ? at(*w, i) : 1, MPFR_RNDN);
        mpfr_fma(sum, a, b, sum, MPFR_RNDN);
    }
}

/* From the definition, by deviations from the means; each is scaled by the total weight, to stay
 * exact. */
static void spread_into(mpfr_t spread, sheaf_view x, sheaf_view y, const sheaf_view *w,
                        mpfr_t weight)
{
    MPFR_DECL_INIT(value, 64);
    mpfr_t sum_x, sum_y, dx, dy; // NOLINT(readability-isolate-declaration)
    mpfr_inits2(PRECISION, sum_x, sum_y, dx, dy, NULL);
    sum_into(sum_x, &x, w, x.shape[0]);
    sum_into(sum_y, &y, w, x.shape[0]);
    mpfr_set_zero(spread, 1);
    for (size_t i = 0; i < x.shape[0]; i++) {
        mpfr_set_ld(value, at(x, i), MPFR_RNDN);
        mpfr_fms(dx, weight, value, sum_x, MPFR_RNDN);
        mpfr_set_ld(value, at(y, i), MPFR_RNDN);
        mpfr_fms(dy, weight, value, sum_y, MPFR_RNDN);
        mpfr_set_ld(value, w ? at(*w, i) : 1, MPFR_RNDN);
        mpfr_mul(dx, dx, value, MPFR_RNDN);
        mpfr_fma(spread, dx, dy, spread, MPFR_RNDN);
    }
    mpfr_sqr(dx, weight, MPFR_RNDN);
    mpfr_div(spread, spread, dx, MPFR_RNDN);
    mpfr_clears(sum_x, sum_y, dx, dy, NULL);
}

static number rounded_to(sheaf_type type, mpfr_t value)
{
    if (type != SHEAF_F16)
        return type == SHEAF_F32 ? mpfr_get_flt(value, MPFR_RNDN) : mpfr_get_d(value, MPFR_RNDN);
    /* Any number strictly between two neighbouring floats rounds to the same f16. */
    return as_type(type,
                   ((number)mpfr_get_flt(value, MPFR_RNDD) + mpfr_get_flt(value, MPFR_RNDU)) / 2);
}

number oracle_moment(const char *name, sheaf_view x, sheaf_view y, uint64_t ddof, sheaf_type type)
{
    const sheaf_view *w = strstr(name, "weighted") ? &y : NULL;
    const bool is_spread = strstr(name, "variance") || strstr(name, "stddev");
    mpfr_t answer, weight; // NOLINT(readability-isolate-declaration)
    mpfr_inits2(PRECISION, answer, weight, NULL);
    sum_into(weight, NULL, w, x.shape[0]);
    if (is_spread)
        spread_into(answer, x, name[0] == 'c' ? y : x, w, weight);
    else
        sum_into(answer, &x, w, x.shape[0]);
    if (is_spread && !w)
        mpfr_sub_ui(weight, weight, ddof, MPFR_RNDN);
    if (!strstr(name, "sum")) {
        mpfr_div(answer, answer, weight, MPFR_RNDN);
        if (!mpfr_regular_p(weight) || (!w && mpfr_sgn(weight) < 0))
            mpfr_set_nan(answer);
    }
    if (strstr(name, "stddev"))
        mpfr_sqrt(answer, answer, MPFR_RNDN);

    const number rounded = mpfr_nan_p(answer)    ? NAN
                           : mpfr_zero_p(answer) ? 0
                                                 : rounded_to(type, answer);
    mpfr_clears(answer, weight, NULL);
    return rounded;
}

number oracle_norm(const char *name, sheaf_view x)
{
    MPFR_DECL_INIT(norm, PRECISION);
    MPFR_DECL_INIT(size, 64);
    mpfr_set_zero(norm, 1);
    for (size_t i = 0; i < x.shape[0]; i++) {
        if (isnan(at(x, i)))
            return NAN;
        mpfr_set_ld(size, fabsl(at(x, i)), MPFR_RNDN);
        if (strcmp(name, "norm2") == 0)
            mpfr_fma(norm, size, size, norm, MPFR_RNDN);
        else
            (strcmp(name, "norm1") == 0 ? mpfr_add : mpfr_max)(norm, norm, size, MPFR_RNDN);
    }
    if (strcmp(name, "norm2") == 0)
        mpfr_sqrt(norm, norm, MPFR_RNDN);
    return rounded_to(SHEAF_F64, norm);
}

number oracle_correlation(sheaf_view x, sheaf_view y)
{
    mpfr_t count, xy, xx, yy; // NOLINT(readability-isolate-declaration)
    mpfr_inits2(PRECISION, count, xy, xx, yy, NULL);
    mpfr_set_ui(count, x.shape[0], MPFR_RNDN);
    spread_into(xy, x, y, NULL, count);
    spread_into(xx, x, x, NULL, count);
    spread_into(yy, y, y, NULL, count);
    mpfr_mul(xx, xx, yy, MPFR_RNDN);
    mpfr_sqrt(xx, xx, MPFR_RNDN);
    mpfr_div(xy, xy, xx, MPFR_RNDN);
    const number rounded = mpfr_nan_p(xy) ? NAN : mpfr_zero_p(xy) ? 0 : rounded_to(SHEAF_F64, xy);
    mpfr_clears(count, xy, xx, yy, NULL);
    return rounded;
}

static size_t count_before(const number *sorted, size_t count, number value, int limit)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (compare_numbers(sorted[middle], value) < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

uint64_t rank_distance(const number *sorted, size_t count, number value, size_t aim)
{
    const size_t first = count_before(sorted, count, value, 0);
    const size_t end = count_before(sorted, count, value, 1);
    if (first == end)
        fail_msg("%Lg is not among the inputs", value);
    return aim < first ? first - aim : aim >= end ? aim - (end - 1) : 0;
}

uint64_t check_quantiles(const sheaf_acc *acc, size_t part, const number *sorted, double epsilon)
{
    const size_t n = sheaf_acc_count(acc);
    const size_t q = sheaf_fn_part_length(sheaf_acc_fn(acc), part);
    const sheaf_output out = extracted(acc, part);
    uint64_t bound = 0;
    uint64_t worst = 0;
    OK(sheaf_quantiles_rank_error(acc, &bound));
    SAME(out.count, n < q ? n : q);
    SAME(bound <= (n <= 1024 ? 0 : epsilon * (double)n), true);
    for (size_t i = 0; i < out.count; i++) {
        const size_t aim = n < q || i == 0 ? i : (i * n + q - 2) / (q - 1) - 1;
        const number value = element(out.type, out.data, i);
        const uint64_t distance = rank_distance(sorted, n, value, aim);
        if (bound == 0 || i == 0 || i == q - 1)
            SAME(value, sorted[aim]);
        SAME(distance <= bound, true);
        worst = distance > worst ? distance : worst;
    }
    return worst;
}

void assert_uniform(const size_t *counts, size_t bins)
{
    double expected = 0;
    double statistic = 0;
    for (size_t i = 0; i < bins; i++)
        expected += (double)counts[i] / (double)bins;
    for (size_t i = 0; i < bins; i++)
        statistic += pow((double)counts[i] - expected, 2) / expected;
    /* Its cube root is nearly normal (Wilson and Hilferty). */
    const double variance = 2 / (9 * (double)(bins - 1));
    const double deviations =
        (cbrt(statistic / (double)(bins - 1)) - 1 + variance) / sqrt(variance);
    SAME(fabs(deviations) < 5 ? 0 : deviations, 0);
}
