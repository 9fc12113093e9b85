#include "fns/quantiles/centroids.h"

#include <math.h>

/* Fills centroids from the left. */
typedef struct filler {
    centroids out;
    uint64_t total;
    uint64_t room; /* in the last centroid */
    size_t compression;
} filler;

static double clamped(double x, double least, double most)
{
    return x < least ? least : x > most ? most : x;
}

/* From a to b >= a as t goes from 0 to 1, and never falling. */
static double between(double a, double b, double t)
{
    return clamped(isinf(b - a) ? 2 * (a / 2 + t * (b / 2 - a / 2)) : a + t * (b - a), a, b);
}

/* The most that the next centroid may weigh: the lesser of what two of the paper's scales allow.
 * The arcsine keeps the middle fine. The logistic, by which the odds of the weight so far grow by a
 * fixed factor, keeps the tails so. */
static uint64_t weight_allowed(const filler *f)
{
    if (f->total <= f->compression)
        return 1;
    /* The scales never use this many, but memory does not depend on that. */
    if (f->out.count + 2 >= most_centroids(f->compression))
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

/* Pours the values that are below the limit, as many at a time as there is room for. */
static const double *pour_below(filler *f, const double *next, const double *end, double limit)
{
    while (next < end && *next < limit) {
        const size_t most = lesser(greater(f->room, 1), (size_t)(end - next));
        size_t count = 1;
        double excess = 0; /* scaled so that it cannot overflow */
        for (; count < most && next[count] < limit; count++)
            excess += next[count] * 0x1p-32 - *next * 0x1p-32;
        const double mean = (*next / 2 + excess / (double)count * 0x1p31) * 2;
        pour(f, (centroid){clamped(mean, *next, next[count - 1]), count});
        next += count;
    }
    return next;
}

centroids centroids_with_values(centroids a, const double *sorted, size_t count, size_t compression,
                                centroid *room)
{
    filler f = {{room}, a.weight + count, 0, compression};
    const double *next = sorted;
    for (size_t i = 0; i < a.count; i++) {
        next = pour_below(&f, next, sorted + count, a.list[i].mean);
        pour(&f, a.list[i]);
    }
    pour_below(&f, next, sorted + count, INFINITY);
    return f.out;
}

centroids centroids_merged(centroids a, centroids b, size_t compression, centroid *room)
{
    filler f = {{room}, a.weight + b.weight, 0, compression};
    for (size_t i = 0, j = 0; i < a.count || j < b.count;)
        pour(&f, j == b.count || (i < a.count && a.list[i].mean <= b.list[j].mean) ? a.list[i++]
                                                                                   : b.list[j++]);
    return f.out;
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
