/* The merging t-digest of Dunning and Ertl (2019): ascending means with weights, light at the ends.
 *
 * Nothing joins the first centroid, and the last joins nothing, so they are the exact extremes. A
 * heavy run of equal values joins nothing either. No step overflows, and none needs more than a
 * square root, so results are the same on every machine. */
#ifndef SHEAF_FNS_QUANTILES_CENTROIDS_H
#define SHEAF_FNS_QUANTILES_CENTROIDS_H

#include "base/portable.h"

typedef struct centroid {
    double mean;
    uint64_t weight;
} centroid;

/* Of finite values. */
typedef struct centroids {
    centroid *list;
    size_t count;
    uint64_t weight;
} centroids;

static inline size_t most_centroids(size_t compression) { return 4 * compression + 128; }

/* Both merge into `room`, which holds the most centroids or else all the weight. */
centroids centroids_with_values(centroids a, const double *sorted, size_t count, size_t compression,
                                centroid *room);
centroids centroids_merged(centroids a, centroids b, size_t compression, centroid *room);

/* Between values and zero-based sorted indices, which need not be whole. A mean lies at the middle
 * of its centroid's indices, with straight lines between. `middles` are those indices. */
void centroids_middles(centroids c, double *middles);
double centroids_value_at(centroids c, const double *middles, double index);
/* The value must not be below the first mean. Between two single inputs the index is known. */
double centroids_index_of(centroids c, const double *middles, double value);

#endif
