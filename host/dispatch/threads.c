/* How many threads the CPU uses when a context does not say. */
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

#include "dispatch/context.h"

/* The threads that are this rank's share of the node; or 0 if they were asked for, or there is no
 * launcher. */
static size_t share_of_node;

static void find_share_of_node(void)
{
    /* Open MPI, MPICH and Intel MPI, MVAPICH, Cray's PALS, and Slurm, whose list begins as
     * "4(x2),3". */
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                        "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                        "SLURM_STEP_TASKS_PER_NODE"};
    const char *asked = getenv("OMP_NUM_THREADS");
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    for (size_t i = 0;
         (!asked || !*asked) && share_of_node == 0 && i < sizeof names / sizeof *names; i++) {
        const char *text = getenv(names[i]);
        const long ranks = text ? strtol(text, NULL, 10) : 0;
        if (ranks > 1)
            share_of_node = cores > ranks ? (size_t)(cores / ranks) : 1;
    }
}

/* A number other than OpenMP's own default was set by the program, and is respected. */
size_t sheaf_cpu_threads(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const size_t threads = lesser((size_t)omp_get_max_threads(), MOST_THREADS);
    pthread_once(&once, find_share_of_node);
    return share_of_node > 0 && share_of_node < threads && threads == (size_t)omp_get_num_procs()
               ? share_of_node
               : threads;
}
