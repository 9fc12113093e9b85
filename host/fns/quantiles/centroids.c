#include "fns/quantiles/centroids.h"

#include <math.h>

enum { RUN_CENTROIDS = 3 };

/* Fills centroids from the left. */
typedef struct filler {
    centroids out;
    uint64_t total;
    uint64_t room; /* in the last centroid */
    size_t compression;
    uint64_t run_divisor; /* see least_run; 0 keeps no run apart */
} filler;

/* What is still to be poured of one ascending list: centroids, or else values that weigh 1. */
typedef struct source {
    const centroid *next, *end;
    const double *next_value, *values_end;
} source;

static double clamped(double x, double least, double most)
{
    return x < least ? least : x > most ? most : x;
}

/* From a to b >= a as t goes from 0 to 1, and never falling. */
static double between(double a, double b, double t)
{
    return clamped(isinf(b - a) ? 2 * (a / 2 + t * (b / 2 - a / 2)) : a + t * (b - a), a, b);
}

/* The scales alone never use this many, but memory does not depend on that. */
static bool is_full(const filler *f) { return f->out.count + 2 >= most_centroids(f->compression); }

/* The most that the next centroid may weigh: the lesser of what two of the paper's scales allow.
 * The arcsine keeps the middle fine. The logistic, by which the odds of the weight so far grow by a
 * fixed factor, keeps the tails so. */
static uint64_t weight_allowed(const filler *f)
{
    if (f->total <= f->compression)
        return 1;
    if (is_full(f))
        return f->total - f->out.weight - 1;
    const double before = (double)f->out.weight;
    const double after = (double)(f->total - f->out.weight);
    const double growth = 4 * M_LN2 * bits_in(f->total) / (double)f->compression;
    const double arcsine = 2 * M_PI * sqrt(before * after) / (double)f->compression;
    const double logistic = growth * before * after / ((double)f->total + growth * before);
    return greater((uint64_t)(arcsine < logistic ? arcsine : logistic), 1);
}

static void pour(filler *f, centroid c)
{
    if (c.weight <= f->room) {
        centroid *last = &f->out.list[f->out.count - 1];
        last->weight += c.weight;
        last->mean = between(last->mean, c.mean, (double)c.weight / (double)last->weight);
        f->room -= c.weight;
    } else {
        f->room = greater(weight_allowed(f), c.weight) - c.weight;
        f->out.list[f->out.count++] = c;
    }
    f->out.weight += c.weight;
}

/* A run of equal values is kept apart if it weighs this much. */
static uint64_t least_run(const filler *f)
{
    const bool has_room = f->out.count + RUN_CENTROIDS + 2 < most_centroids(f->compression);
    return f->run_divisor > 0 && has_room && f->total > f->compression
               ? greater(weight_allowed(f) / f->run_divisor, RUN_CENTROIDS)
               : UINT64_MAX;
}

/* A run's first and last values are centroids of their own, so the line between them is flat. */
static void pour_run(filler *f, double value, uint64_t weight)
{
    f->out.list[f->out.count++] = (centroid){value, 1};
    f->out.list[f->out.count++] = (centroid){value, weight - 2};
    f->out.list[f->out.count++] = (centroid){value, 1};
    f->out.weight += weight;
    f->room = 0;
}

/* Pours as many values as there is room for, stopping at the limit and before a long run. */
static void pour_values(filler *f, source *s, double limit, uint64_t long_run)
{
    const double *next = s->next_value;
    const size_t left = (size_t)(s->values_end - next);
    const size_t most = lesser(greater(f->room, 1), left);
    size_t count = 1;
    double excess = 0; /* scaled so that it cannot overflow */
    for (; count < most && next[count] < limit &&
           (long_run > left - count || next[count] != next[count + long_run - 1]);
         count++)
        excess += next[count] * 0x1p-32 - *next * 0x1p-32;
    // NOLINTNEXTLINE(*.NullDereference): weight is left, so the source has values
    const double mean = (*next / 2 + excess / (double)count * 0x1p31) * 2;
    pour(f, (centroid){clamped(mean, *next, next[count - 1]), count});
    s->next_value += count;
}

static double next_mean(const source *s)
{
    return s->next != s->end                ? s->next->mean
           : s->next_value != s->values_end ? *s->next_value
                                            : INFINITY;
}

/* Passes over the copies of a value, and gives their weight. A heavy centroid with no single value
 * before it may only happen to have that mean. */
static uint64_t pass_copies(source *s, double value)
{
    uint64_t weight = 0;
    for (; s->next != s->end && s->next->mean == value && (weight > 0 || s->next->weight == 1);
         s->next++)
        weight += s->next->weight;
    for (; s->next_value != s->values_end && *s->next_value == value; s->next_value++)
        weight++;
    return weight;
}

static bool pour_if_run(filler *f, source *a, source *b, double value)
{
    source a_after = *a;
    source b_after = *b;
    const uint64_t weight = pass_copies(&a_after, value) + pass_copies(&b_after, value);
    if (weight < RUN_CENTROIDS || weight < least_run(f))
        return false;
    pour_run(f, value, weight);
    *a = a_after;
    *b = b_after;
    return true;
}

static void pour_both(filler *f, source a, source b)
{
    for (double last = NAN; f->out.weight < f->total;) {
        source *first = next_mean(&a) <= next_mean(&b) ? &a : &b;
        const double value = next_mean(first);
        if (value != last && pour_if_run(f, &a, &b, value))
            continue;
        last = value;
        if (first->next != first->end)
            pour(f, *first->next++);
        else
            pour_values(f, first, next_mean(&a), f->room > 1 ? least_run(f) : UINT64_MAX);
    }
}

/* If there are too many runs to keep apart, only the heavier ones are, or else none. */
static centroids merged(centroids a, source b, uint64_t b_weight, size_t compression,
                        centroid *room)
{
    for (uint64_t divisor = 4;; divisor /= 4) {
        filler f = {{room}, a.weight + b_weight, 0, compression, divisor};
        pour_both(&f, (source){a.list, a.count > 0 ? a.list + a.count : a.list}, b);
        if (!is_full(&f) || divisor == 0)
            return f.out;
    }
}

centroids centroids_with_values(centroids a, const double *sorted, size_t count, size_t compression,
                                centroid *room)
{
    return merged(a, (source){.next_value = sorted, sorted + count}, count, compression, room);
}

centroids centroids_merged(centroids a, centroids b, size_t compression, centroid *room)
{
    return merged(a, (source){b.list, b.list + b.count}, b.weight, compression, room);
}

void centroids_middles(centroids c, double *middles)
{
    uint64_t before = 0;
    for (size_t i = 0; i < c.count; before += c.list[i++].weight)
        middles[i] = (double)(2 * before + c.list[i].weight - 1) / 2;
}

/* The last place whose mean, or else whose middle, is no greater than x. */
static size_t last_at_most(centroids c, const double *middles, double x)
{
    size_t at = 0;
    for (size_t left = c.count; left > 1; left -= left / 2)
        at += (middles ? middles[at + left / 2] : c.list[at + left / 2].mean) <= x ? left / 2 : 0;
    return at;
}

double centroids_value_at(centroids c, const double *middles, double index)
{
    const size_t i = last_at_most(c, middles, index);
    if (i + 1 == c.count || index <= middles[i])
        return c.list[i].mean;
    return between(c.list[i].mean, c.list[i + 1].mean,
                   (index - middles[i]) / (middles[i + 1] - middles[i]));
}

double centroids_index_of(centroids c, const double *middles, double value)
{
    const size_t i = last_at_most(c, NULL, value);
    if (i + 1 == c.count)
        return (double)(c.weight - 1);
    if (c.list[i].weight == 1 && c.list[i + 1].weight == 1)
        return middles[i];
    const double scale = isinf(c.list[i + 1].mean - c.list[i].mean) ? 0.5 : 1;
    const double from = c.list[i].mean * scale;
    return between(middles[i], middles[i + 1],
                   (value * scale - from) / (c.list[i + 1].mean * scale - from));
}
