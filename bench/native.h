/* OpenMP simd reductions, as a user would write them. Each takes a sheaf_view of a plain array. */
#ifndef SHEAF_BENCH_NATIVE_H
#define SHEAF_BENCH_NATIVE_H

double native_min(void *view);
double native_max(void *view);
double native_sum(void *view);
double native_integer_sum(void *view);

/* This takes two views, side by side. */
double native_dot(void *views);

#endif
