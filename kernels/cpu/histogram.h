/* Finds the places of doubles among the edges of a histogram; see `bin_edges`. */
#ifndef SHEAF_CPU_HISTOGRAM_H
#define SHEAF_CPU_HISTOGRAM_H

#include "common/error_free.h"
#include "cpu/distribution_kernels.h"
#include "cpu/stream.h"

enum { MOST_EDGES_COMPARED = 4 * WIDE_LANES };

/* `reached` is how many edges, less the last, are at most x. A true comparison is -1. */
INLINE wide_bits place_from(const bin_edges *e, wide_real x, wide_bits reached)
{
    const wide_bits if_nan = MASK(wide_bits, x != x);
    return ((reached - MASK(wide_bits, x > e->edges[e->bins])) & ~if_nan) |
           (if_nan & (e->bins + 2));
}

/* For uniform bins. The scaled and rounded x is monotone in x, and is i at edge i. So it is the
 * number of one of the two edges beside x, and one comparison with that edge decides the bin. */
INLINE wide_bits edges_reached_if_uniform(const bin_edges *e, double low, wide_real x)
{
    const wide_real steps =
        wide_min(wide_max((x - low) * e->scale, wide_of(0)), wide_of((double)(e->bins - 1)));
    const wide_real rounded = steps + 0x1p52;
    const wide_real edge = low + (rounded - 0x1p52) * e->step;
    return (AS(wide_bits, rounded) & UINT32_MAX) - MASK(wide_bits, x >= edge);
}

INLINE wide_bits edges_reached_by_scan(const bin_edges *e, wide_real x)
{
    wide_bits reached = ZERO_VECTOR;
    for (size_t i = 0; i < e->bins; i++)
        reached -= MASK(wide_bits, x >= e->edges[i]);
    return reached;
}

/* A binary search in each lane. */
INLINE wide_bits edges_reached_by_search(const bin_edges *e, wide_real x)
{
    wide_bits reached = ZERO_VECTOR;
    for (size_t left = e->bins + 1; left > 1; left -= left / 2) {
        const double *middles = e->edges + left / 2 - 1;
        wide_real edge = ZERO_VECTOR;
        UNROLL
        for (size_t lane = 0; lane < WIDE_LANES; lane++)
            edge[lane] = middles[reached[lane]];
        reached += MASK(wide_bits, x >= edge) & left / 2;
    }
    return reached;
}

INLINE wide_real reals_at(const elem_bits *values, size_t i, size_t count)
{
    return AS(wide_real, i + WIDE_LANES <= count ? wide_load(values + i)
                                                 : wide_load_some(values + i, count - i));
}

/* `places` has room for whole vectors. */
INLINE void find_places(bin_edges e, const elem_bits *values, size_t count, uint64_t *places)
{
    const double low = e.edges[0];
    for (size_t i = 0; e.step != 0 && i < count; i += WIDE_LANES) {
        const wide_real x = reals_at(values, i, count);
        prefetch_stream(values + i, WIDE_LANES);
        wide_to_lanes(place_from(&e, x, edges_reached_if_uniform(&e, low, x)), places + i);
    }
    for (size_t i = 0; e.step == 0 && i < count; i += WIDE_LANES) {
        const wide_real x = reals_at(values, i, count);
        prefetch_stream(values + i, WIDE_LANES);
        wide_to_lanes(place_from(&e, x,
                                 e.bins <= MOST_EDGES_COMPARED ? edges_reached_by_scan(&e, x)
                                                               : edges_reached_by_search(&e, x)),
                      places + i);
    }
}

#endif
