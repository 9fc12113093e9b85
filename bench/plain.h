/* What a programmer would write by hand. The data of each is a sheaf_view of f64. */
#ifndef SHEAF_BENCH_PLAIN_H
#define SHEAF_BENCH_PLAIN_H

/* Reads every byte with the widest vectors, and does next to nothing with them. */
double plain_read(void *view);
double scalar_sum(void *view);
void add_to(double *total, double value);

#endif
