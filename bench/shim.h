/* Google Benchmark, for C. */
#ifndef SHEAF_BENCH_SHIM_H
#define SHEAF_BENCH_SHIM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct timed {
    char name[96];
    double (*run)(void *data); /* returns an answer, which is checked against a peer's */
    void *data;
    size_t repeats; /* of the work, in one run */
    double answer;
    double seconds; /* the median for the work */
} timed;

/* Takes Google Benchmark's own flags out of the arguments. */
void shim_begin(int *argc, char **argv);

/* Runs each case once to warm it, and then repeats them all in a random order. */
void shim_measure(timed *const *cases, size_t count);

#ifdef __cplusplus
}
#endif

#endif
