/* Histograms, which are exact, and the same on any context and under any split.
 *
 * Each value is rounded to f64 and falls as in NumPy: a bin includes its lower edge, and only the
 * last includes its upper one. There is a result for each bin, even for no input. What lies outside
 * the edges, or is NaN, is counted separately. */
#ifndef SHEAF_HISTOGRAM_H
#define SHEAF_HISTOGRAM_H

#include "sheaf/quantiles.h"

/* Counts, as i64, in 1 to SHEAF_MAX_BINS equal bins. Edge i is low + i * ((high - low) / bins), and
 * the last is high. The edges must be finite and distinct. */
SHEAF_API sheaf_status sheaf_fn_histogram(sheaf_type input, size_t bins, double low, double high,
                                          sheaf_fn **fn);

/* The same between two or more edges, which never fall and may be infinite. The list is copied, and
 * its text must fit in a spec. */
SHEAF_API sheaf_status sheaf_fn_histogram_of_edges(sheaf_type input, const double *edges,
                                                   size_t count, sheaf_fn **fn);

/* The exact sum of the second operand in each bin, rounded once. Weights may have either sign. One
 * that is infinite or NaN affects only its own bin. */
SHEAF_API sheaf_status sheaf_fn_weighted_histogram(sheaf_type input, size_t bins, double low,
                                                   double high, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_weighted_histogram_of_edges(sheaf_type input, const double *edges,
                                                            size_t count, sheaf_fn **fn);

/* Three results from that part: the count, or the weight, of the values below the first edge, of
 * those above the last, and of the NaNs. For grids and tables, `outside=yes` in the text form puts
 * these after the bins. */
SHEAF_API sheaf_status sheaf_histogram_outside(const sheaf_acc *acc, size_t part,
                                               sheaf_output *out);

/* The edges of that part, as f64: one more than its bins. */
SHEAF_API sheaf_status sheaf_histogram_edges(const sheaf_fn *fn, size_t part, sheaf_output *out);

#endif
