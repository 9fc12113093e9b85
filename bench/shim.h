/* Google Benchmark, for C. */
#ifndef SHEAF_BENCH_SHIM_H
#define SHEAF_BENCH_SHIM_H

#include <stdbool.h>

#include "sheaf/view.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct timed {
    char name[96];
    double (*run)(void *data); /* returns the answer, if that is one number */
    void *data;
    size_t repeats; /* how many times one run does the work */
    double answer;
    sheaf_output *results; /* where a run leaves an answer of many numbers; or null */
    double seconds;        /* the median time of doing the work once */
} timed;

/* Takes Google Benchmark's own flags out of the arguments. */
void shim_begin(int *argc, char **argv);

/* With a limit, a case whose first run is slow gets only the repetitions that fit in a second, but
 * at least three. */
void shim_limit_slow_cases(bool limits);

/* Runs each case once to warm it, and then repeats them all in a random order. */
void shim_measure(timed *const *cases, size_t count);

#ifdef __cplusplus
}
#endif

#endif
