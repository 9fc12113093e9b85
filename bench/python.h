/* Peers that live in Python: peers.py runs beside the benchmark, and maps the same arrays. */
#ifndef SHEAF_BENCH_PYTHON_H
#define SHEAF_BENCH_PYTHON_H

#include "bench.h"

/* `peer` is a function of peers.py, whose arguments are these shared arrays. Null unless
 * SHEAF_PEERS is the command that starts that script. */
timed *python_case(const char *name, const char *peer, const sheaf_view *arrays, size_t count);

/* The same for a peer that takes one more array, and fills it with `result_count` results. */
timed *python_case_with_results(const char *name, const char *peer, const sheaf_view *arrays,
                                size_t count, sheaf_type result_type, size_t result_count);

/* A peer that gives 101 evenly spaced quantiles. */
timed *python_quantiles(const char *name, const char *peer, sheaf_view values);

/* Calls a function once, untimed. SHEAF_PEERS must be set. */
double python_answer(const char *peer, const sheaf_view *arrays, size_t count);

#endif
