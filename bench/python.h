/* Peers that live in Python: peers.py runs beside the benchmark, on the very same memory. */
#ifndef SHEAF_BENCH_PYTHON_H
#define SHEAF_BENCH_PYTHON_H

#include "bench.h"

/* `peer` is a function of peers.py, whose arguments are these shared arrays. Null unless
 * SHEAF_PEERS is the command that starts that script. */
timed *python_case(const char *name, const char *peer, const sheaf_view *arrays, size_t count);

/* Calls it once, untimed. There must have been a case. */
double python_answer(const char *peer, const sheaf_view *arrays, size_t count);

#endif
