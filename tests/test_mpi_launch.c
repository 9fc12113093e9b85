/* A program that sets no threads, and under MPI 4 never calls MPI_Init. */
#include <unistd.h>

#include "sheaf/mpi.h"
#include "support/harness.h"

static MPI_Comm comm;
static int ranks;

static void sums_work_on_the_communicator(void **state)
{
    sheaf_acc *accs[] = {acc_of("sum", I32S(1)), acc_of("top(1)", I32S(5))};
    sheaf_mpi_plan *plan = NULL;
    OK(sheaf_mpi_allreduce(accs, 2, comm));
    OK(sheaf_mpi_plan_create(accs, 1, comm, &plan));
    OK(sheaf_mpi_start(plan));
    OK(sheaf_mpi_wait(plan));
    sheaf_mpi_plan_free(plan);
    SAME(result(accs[0], 0), ranks * ranks);
    SAME(result(accs[1], 0), 5);
}

static void the_ranks_share_the_cores(void **state)
{
    const long share = sysconf(_SC_NPROCESSORS_ONLN) / ranks;
    assert_in_range(sheaf_cpu_threads(), 1, share > 1 ? share : 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(sums_work_on_the_communicator),
                                       TEST(the_ranks_share_the_cores)};
#if MPI_VERSION >= 4
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "sheaf", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
#else
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
#endif
    MPI_Comm_size(comm, &ranks);
    harness_begin(argc, argv);
    const int status = harness_end(cmocka_run_group_tests(tests, NULL, NULL));
    MPI_Comm_free(&comm);
#if MPI_VERSION >= 4
    MPI_Session_finalize(&session);
#else
    MPI_Finalize();
#endif
    return status;
}
