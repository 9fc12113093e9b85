/* Simple loops that serve as measures of speed. A view is a sheaf_view of 8-byte values. */
#ifndef SHEAF_BENCH_PLAIN_H
#define SHEAF_BENCH_PLAIN_H

/* Reads every byte with the widest vectors, and only takes their exclusive or. */
double plain_read(void *view);
double scalar_sum(void *view);
void add_to(double *total, double value);

#endif
