#include "fns/quantiles/centroids.h"

#include <math.h>

enum { RUN_CENTROIDS = 3 };

/* Builds a list of centroids in ascending order. */
typedef struct builder {
    centroids out;
    uint64_t total;
    uint64_t room; /* the weight that the last centroid can still take */
    size_t compression;
    /* See min_run_weight. With 0, runs of equal values get no centroids of their own. */
    uint64_t run_divisor;
} builder;

/* The unread part of one ascending list: of centroids, or else of values with weight 1. */
typedef struct source {
    const centroid *next, *end;
    const double *next_value, *values_end;
} source;

static double clamped(double x, double least, double most)
{
    return x < least ? least : x > most ? most : x;
}

/* Interpolates from a to b >= a as t goes from 0 to 1. The result is monotonic in t. */
static double between(double a, double b, double t)
{
    return clamped(isinf(b - a) ? 2 * (a / 2 + t * (b / 2 - a / 2)) : a + t * (b - a), a, b);
}

/* The scale functions alone never fill the list. This check keeps the memory bounded without
 * relying on that. */
static bool is_full(const builder *f) { return f->out.count + 2 >= most_centroids(f->compression); }

/* The most that the next centroid may weigh: the lesser of the limits from two of the paper's scale
 * functions. The arcsine keeps centroids small in the middle. The logistic, under which the odds of
 * the weight so far grow by a fixed factor, keeps them small in the tails. */
static uint64_t weight_allowed(const builder *f)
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

static void add_centroid(builder *f, centroid c)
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

/* The weight from which a run of equal values gets centroids of its own. */
static uint64_t min_run_weight(const builder *f)
{
    const bool has_room = f->out.count + RUN_CENTROIDS + 2 < most_centroids(f->compression);
    return f->run_divisor > 0 && has_room && f->total > f->compression
               ? greater(weight_allowed(f) / f->run_divisor, RUN_CENTROIDS)
               : UINT64_MAX;
}

/* A run's first and last values are centroids of their own, so interpolation within the run gives
 * exactly its value. */
static void add_run(builder *f, double value, uint64_t weight)
{
    f->out.list[f->out.count++] = (centroid){value, 1};
    f->out.list[f->out.count++] = (centroid){value, weight - 2};
    f->out.list[f->out.count++] = (centroid){value, 1};
    f->out.weight += weight;
    f->room = 0;
}

/* Adds as many values as the last centroid has room for, stopping at `limit` and before a long
 * run. */
static void add_values(builder *f, source *s, double limit, uint64_t long_run)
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
    add_centroid(f, (centroid){clamped(mean, *next, next[count - 1]), count});
    s->next_value += count;
}

static double next_mean(const source *s)
{
    return s->next != s->end                ? s->next->mean
           : s->next_value != s->values_end ? *s->next_value
                                            : INFINITY;
}

/* Skips the copies of a value, and returns their weight. A centroid of greater weight counts only
 * after one of weight 1, since otherwise it may have that mean by chance. */
static uint64_t skip_copies(source *s, double value)
{
    uint64_t weight = 0;
    for (; s->next != s->end && s->next->mean == value && (weight > 0 || s->next->weight == 1);
         s->next++)
        weight += s->next->weight;
    for (; s->next_value != s->values_end && *s->next_value == value; s->next_value++)
        weight++;
    return weight;
}

static bool add_if_run(builder *f, source *a, source *b, double value)
{
    source a_after = *a;
    source b_after = *b;
    const uint64_t weight = skip_copies(&a_after, value) + skip_copies(&b_after, value);
    if (weight < RUN_CENTROIDS || weight < min_run_weight(f))
        return false;
    add_run(f, value, weight);
    *a = a_after;
    *b = b_after;
    return true;
}

static void merge_sources(builder *f, source a, source b)
{
    for (double last = NAN; f->out.weight < f->total;) {
        source *first = next_mean(&a) <= next_mean(&b) ? &a : &b;
        const double value = next_mean(first);
        if (value != last && add_if_run(f, &a, &b, value))
            continue;
        last = value;
        if (first->next != first->end)
            add_centroid(f, *first->next++);
        else
            add_values(f, first, next_mean(&a), f->room > 1 ? min_run_weight(f) : UINT64_MAX);
    }
}

/* If the runs would overfill the list, the merge is repeated with only the longer runs kept
 * separate, and then with none. */
static centroids merged(centroids a, source b, uint64_t b_weight, size_t compression,
                        centroid *room)
{
    for (uint64_t divisor = 4;; divisor /= 4) {
        builder f = {{room}, a.weight + b_weight, 0, compression, divisor};
        merge_sources(&f, (source){a.list, a.count > 0 ? a.list + a.count : a.list}, b);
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
