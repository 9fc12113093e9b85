/* The merging t-digest of Dunning and Ertl (2019): a list of ascending means with weights, which
 * are smallest at the ends.
 *
 * The first and the last centroid are never merged with another, so they are the exact extremes.
 * Nor is a long run of equal values. No step overflows, and none uses a library function other than
 * the square root, so results are the same on every machine. */
#ifndef SHEAF_FNS_QUANTILES_CENTROIDS_H
#define SHEAF_FNS_QUANTILES_CENTROIDS_H

#include "base/portable.h"

typedef struct centroid {
    double mean;
    uint64_t weight;
} centroid;

/* A list of centroids, which summarises only finite values. */
typedef struct centroids {
    centroid *list;
    size_t count;
    uint64_t weight;
} centroids;

static inline size_t most_centroids(size_t compression) { return 4 * compression + 128; }

/* Both write to `room`, which must hold most_centroids() centroids, or one for each unit of weight
 * if that is fewer. */
centroids centroids_with_values(centroids a, const double *sorted, size_t count, size_t compression,
                                centroid *room);
centroids centroids_merged(centroids a, centroids b, size_t compression, centroid *room);

/* These convert between values and zero-based sorted indices, which need not be whole. Each mean is
 * placed at the middle of its centroid's indices, and the rest is interpolated linearly.
 * centroids_middles computes those middles. */
void centroids_middles(centroids c, double *middles);
double centroids_value_at(centroids c, const double *middles, double index);
/* The value must not be below the first mean. Between two centroids of weight 1 the index is
 * exact. */
double centroids_index_of(centroids c, const double *middles, double value);

#endif
