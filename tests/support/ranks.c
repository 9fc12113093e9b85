#include "ranks.h"

int rank, ranks;
static traffic seen;
static bool spoils;
static uint64_t partners; /* a bit for each rank */

void ranks_begin(int argc, char **argv)
{
    FAILS(SHEAF_ERR_MPI, "MPI_Init", sheaf_mpi_allreduce(NULL, 0, WORLD));
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    /* A rank that went on to its next test would leave the others waiting. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    if (rank > 0 && !freopen("/dev/null", "w", stdout))
        abort();
    harness_begin(argc, argv);
}

int MPI_Allreduce(const void *sent, void *received, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm)
{
    int size = 0;
    MPI_Op used = spoils ? MPI_OP_NULL : op;
    MPI_Type_size(type, &size);
    seen.allreduces++;
    seen.allreduced_bytes += (size_t)count * (size_t)size;
    spoils = false;
    return PMPI_Allreduce(sent, received, count, type, used, comm);
}

void spoil_next_allreduce(void) { spoils = true; }

int MPI_Op_create(MPI_User_function *function, int commutes, MPI_Op *op)
{
    seen.things_made++;
    return PMPI_Op_create(function, commutes, op);
}

int MPI_Type_commit(MPI_Datatype *type)
{
    seen.things_made++;
    return PMPI_Type_commit(type);
}

int MPI_Sendrecv(const void *sent, int sent_count, MPI_Datatype sent_type, int to, int sent_tag,
                 void *received, int received_count, MPI_Datatype received_type, int from,
                 int received_tag, MPI_Comm comm, MPI_Status *status)
{
    partners |= (to == MPI_PROC_NULL ? 0 : 1UL << to) | (from == MPI_PROC_NULL ? 0 : 1UL << from);
    if ((size_t)sent_count > seen.longest_message)
        seen.longest_message = (size_t)sent_count;
    return PMPI_Sendrecv(sent, sent_count, sent_type, to, sent_tag, received, received_count,
                         received_type, from, received_tag, comm, status);
}

traffic traffic_seen(void)
{
    traffic t = seen;
    t.partners = (size_t)__builtin_popcountl(partners);
    seen = (traffic){0};
    partners = 0;
    return t;
}

size_t share_begin(int of_rank, size_t count)
{
    size_t before = 0;
    size_t total = 0;
    for (int r = 0; r < ranks; r++) {
        const size_t weight = r % 3 == 2 ? 0 : (size_t)r + 1;
        before += r < of_rank ? weight : 0;
        total += weight;
    }
    return total > 0 ? count * before / total : 0;
}

sheaf_view own_share(sheaf_view whole)
{
    const size_t begin = share_begin(rank, whole.shape[0]);
    return sheaf_array(whole.type, (const char *)whole.data + begin * sheaf_type_size(whole.type),
                       share_begin(rank + 1, whole.shape[0]) - begin);
}

void assert_same_everywhere(saved bytes)
{
    size_t size = bytes.size;
    MPI_Bcast(&size, sizeof size, MPI_BYTE, 0, WORLD);
    SAME(bytes.size, size);
    void *first = memcpy(scratch(size), bytes.bytes, size);
    MPI_Bcast(first, (int)size, MPI_BYTE, 0, WORLD);
    assert_memory_equal(bytes.bytes, first, size);
}

size_t total_over_ranks(size_t own)
{
    PMPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, WORLD);
    return own;
}
