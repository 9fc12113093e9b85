/* The definitions are those of Hyndman and Fan (1996), and NumPy's four older ones. Each needs to
 * know whether p times some whole number is whole, and least_numerator decides that. */
#include "selection/methods.h"

#include "fns/quantiles/target_ranks.h"

bool interpolates(sheaf_quantile_method method)
{
    return method != SHEAF_QUANTILE_INVERTED_CDF && method != SHEAF_QUANTILE_CLOSEST_OBSERVATION &&
           method != SHEAF_QUANTILE_LOWER && method != SHEAF_QUANTILE_HIGHER &&
           method != SHEAF_QUANTILE_NEAREST;
}

typedef struct multiple {
    uint64_t floor;
    bool is_whole;
} multiple;

static multiple times(double probability, uint64_t n)
{
    const uint64_t ceiling = least_numerator(probability, n);
    const bool is_whole = n == 0 || (double)ceiling / (double)n == probability;
    return (multiple){ceiling - !is_whole, is_whole};
}

/* Rounds probability * n to the nearest integer, with ties to even. */
static uint64_t rounded_times(double probability, uint64_t n)
{
    const multiple halves = times(probability, 2 * n);
    const bool is_tie = halves.is_whole && halves.floor % 2 == 1;
    return halves.floor / 2 + (is_tie ? halves.floor / 2 % 2 : halves.floor % 2);
}

/* The point is p (n + 1 - alpha - beta) + alpha - 1, where alpha and beta are counted in `parts`.
 */
static sorted_point continuous(double probability, uint64_t n, uint64_t alpha, uint64_t beta,
                               uint64_t parts)
{
    const uint64_t span = parts * (n + 1) - alpha - beta;
    const multiple m = times(probability, span);
    if (m.floor < parts - alpha)
        return (sorted_point){0, 0};
    const uint64_t index = (m.floor - (parts - alpha)) / parts;
    if (index >= n - 1)
        return (sorted_point){n - 1, 0};
    const double scaled = m.is_whole ? (double)m.floor : probability * (double)span;
    const double fraction = (scaled - (double)(index * parts + parts - alpha)) / (double)parts;
    return (sorted_point){index, fraction < 0 ? 0 : fraction < 1 ? fraction : 1 - 0x1p-53};
}

static sorted_point averaged(double probability, uint64_t n)
{
    const multiple m = times(probability, n);
    return m.is_whole && m.floor > 0 && m.floor < n ? (sorted_point){m.floor - 1, 0.5}
                                                    : (sorted_point){lesser(m.floor, n - 1), 0};
}

sorted_point point_at(sheaf_quantile_method method, double probability, uint64_t values)
{
    const uint64_t last = values - 1;
    switch (method) {
    case SHEAF_QUANTILE_INVERTED_CDF: return (sorted_point){index_at(probability, values)};
    case SHEAF_QUANTILE_AVERAGED_INVERTED_CDF: return averaged(probability, values);
    case SHEAF_QUANTILE_CLOSEST_OBSERVATION:
        return (sorted_point){greater(rounded_times(probability, values), 1) - 1};
    case SHEAF_QUANTILE_INTERPOLATED_INVERTED_CDF: return continuous(probability, values, 0, 1, 1);
    case SHEAF_QUANTILE_HAZEN: return continuous(probability, values, 1, 1, 2);
    case SHEAF_QUANTILE_WEIBULL: return continuous(probability, values, 0, 0, 1);
    case SHEAF_QUANTILE_LINEAR: return continuous(probability, values, 1, 1, 1);
    case SHEAF_QUANTILE_MEDIAN_UNBIASED: return continuous(probability, values, 1, 1, 3);
    case SHEAF_QUANTILE_NORMAL_UNBIASED: return continuous(probability, values, 3, 3, 8);
    case SHEAF_QUANTILE_HIGHER: return (sorted_point){least_numerator(probability, last)};
    case SHEAF_QUANTILE_NEAREST: return (sorted_point){rounded_times(probability, last)};
    default: break;
    }
    const multiple m = times(probability, last);
    return (sorted_point){m.floor, method == SHEAF_QUANTILE_MIDPOINT && !m.is_whole ? 0.5 : 0};
}

/* Interpolates from the nearer end, as NumPy does. */
static double lerp(double a, double b, double t)
{
    return t < 0.5 ? a + (b - a) * t : b - (b - a) * (1 - t);
}

static double between_reals(double a, double b, double t)
{
    if (isnan(b) || a == b)
        return b;
    if (isinf(a) || isinf(b))
        return isinf(a) && (t < 0.5 || !isinf(b)) ? a : b;
    return isinf(b - a) ? 2 * lerp(a / 2, b / 2, t) : lerp(a, b, t);
}

double interpolate(key_kind kind, int64_t low, int64_t high, double fraction)
{
    if (kind.is_float)
        return between_reals(real_of_key(low), real_of_key(high), fraction);
    const int128 a = integer_of_key(kind, low);
    const int128 b = integer_of_key(kind, high);
    if ((int128)(double)a == a && (int128)(double)b == b)
        return lerp((double)a, (double)b, fraction);
    /* Rounding the ends first would lose the distance between them. This product is exact. */
    const term t = term_of_float(load_bits(&fraction, sizeof fraction), 64);
    const uint128 offset = (uint128)(b - a) * t.magnitude;
    const unsigned shift = (unsigned)-t.exponent;
    const uint128 whole = shift < 128 ? offset >> shift : 0;
    const uint128 rest = shift < 128 ? offset - (whole << shift) : offset;
    return (double)(a + (int128)whole) + ldexp((double)rest, t.exponent);
}
