/* Functions that keep k of their input values, or all if there are fewer. They run on the CPU. */
#ifndef SHEAF_TOP_H
#define SHEAF_TOP_H

#include "sheaf/quantiles.h"

enum { SHEAF_MAX_KEPT = 100000000 };

/* The largest numbers or the smallest, best first, copies included. Floats order as
 * -inf < -0 < +0 < +inf < NaN. */
SHEAF_API sheaf_status sheaf_fn_top(sheaf_type input, size_t k, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_bottom(sheaf_type input, size_t k, sheaf_fn **fn);

/* The same for records in the comparator's order. Which of several that tie are kept depends on the
 * split. `user` must outlive the function. */
SHEAF_API sheaf_status sheaf_fn_top_by(sheaf_type record, size_t k, sheaf_compare *compare,
                                       void *user, sheaf_fn **fn);
SHEAF_API sheaf_status sheaf_fn_bottom_by(sheaf_type record, size_t k, sheaf_compare *compare,
                                          void *user, sheaf_fn **fn);

/* A uniform sample of numbers or records, without replacement. It comes sorted, records by their
 * bytes. The same seed and calls on the same context give the same sample.
 *
 * Threads, keys and groups choose independently. Accumulators that are to be merged share a seed,
 * and choose independently from the first kept value in which they differ. If their values are
 * mostly equal, give their adds different index origins. */
SHEAF_API sheaf_status sheaf_fn_sample(sheaf_type input, size_t k, uint64_t seed, sheaf_fn **fn);

#endif
