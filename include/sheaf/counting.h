/* Counting by hashes, of numbers, records or strings. Results are i64, and the same on any context
 * and under any split. The two zeros are one value, and so are all NaNs; a record must have no
 * stray padding. Values with the same 64-bit hash count as one, even where a result is called
 * exact. The hash is fixed, so the error bounds hold for input that was not chosen to defeat it. */
#ifndef SHEAF_COUNTING_H
#define SHEAF_COUNTING_H

#include "sheaf/acc.h"

/* How many values are distinct, by HyperLogLog. The precision is from 4 to 18, and usually 12. It
 * has 2^precision registers of one byte, and the relative standard error is 1.04 over the square
 * root of that. */
SHEAF_API sheaf_status sheaf_fn_distinct(sheaf_type input, size_t precision, sheaf_fn **fn);

/* The same from the `size` least hashes, 16 to 1e8 of them, on the CPU. It is exact below that many
 * distinct values. From there on, the relative error is within 2 / sqrt(size) 19 times in 20. */
SHEAF_API sheaf_status sheaf_fn_unique(sheaf_type input, size_t size, sheaf_fn **fn);
/* With the size ceil(4 / error^2), but at least 16. The error is from 0.001 to below 1. */
SHEAF_API sheaf_status sheaf_fn_unique_within(sheaf_type input, double error, sheaf_fn **fn);

/* How often each value comes, by a count-min sketch. An estimate is never too low, and with that
 * confidence is at most epsilon * n too high. Up to 256 inputs it is exact. Epsilon is from 1e-6 to
 * below 1, usually 0.01; the confidence from 0.5 to below 1, usually 0.999.
 *
 * Its own result is an estimate of the count of the most frequent value. */
SHEAF_API sheaf_status sheaf_fn_frequencies(sheaf_type input, double epsilon, double confidence,
                                            sheaf_fn **fn);
/* An estimate for each of the values, which are in host memory, from that part of the
 * accumulator. */
SHEAF_API sheaf_status sheaf_frequencies_of(const sheaf_acc *acc, size_t part, sheaf_view values,
                                            sheaf_output *out);

#endif
