/* Peers in C, tuned for this processor. Each takes a sheaf_view of a plain array. The reductions
 * ignore NaN, the sign of zero and overflow. */
#ifndef SHEAF_BENCH_NATIVE_H
#define SHEAF_BENCH_NATIVE_H

double native_min(void *view);
double native_max(void *view);
double native_sum(void *view);
double native_integer_sum(void *view);

/* This takes an array of two views. */
double native_dot(void *views);

/* Sketches of i64, as large as Sheaf's default ones. The count-min gives its estimate for the
 * commonest value. */
double native_hyperloglog(void *view);
double native_count_min(void *view);

#endif
