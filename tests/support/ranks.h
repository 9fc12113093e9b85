/* What the MPI tests share. Every rank draws the same data, and takes its own share of it. */
#ifndef SHEAF_TESTS_RANKS_H
#define SHEAF_TESTS_RANKS_H

#include "harness.h"
#include "sheaf/mpi.h"

#define WORLD MPI_COMM_WORLD
#define RUN_ON_RANKS(...)                                                          \
    int main(int argc, char **argv)                                                \
    {                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                           \
        ranks_begin(argc, argv);                                                   \
        const int status = harness_end(cmocka_run_group_tests(tests, NULL, NULL)); \
        MPI_Finalize();                                                            \
        return status;                                                             \
    }

extern int rank, ranks;
void ranks_begin(int argc, char **argv);

/* What this rank has asked of MPI, seen through its profiling interface. */
typedef struct traffic {
    size_t allreduces, allreduced_bytes, partners, longest_message;
    size_t things_made; /* operations and datatypes */
} traffic;
/* Since the last time. */
traffic traffic_seen(void);

/* It is given a null operation, which MPI refuses. */
void spoil_next_allreduce(void);

/* Shares are uneven, and every third rank has none. */
size_t share_begin(int of_rank, size_t count);
sheaf_view own_share(sheaf_view whole);

void assert_same_everywhere(saved bytes);
size_t total_over_ranks(size_t own);

#endif
