/* The nonblocking allreduce. Its ranks compare their calls once, when it is made. */
#include "mpi/call.h"

struct sheaf_mpi_plan {
    MPI_Comm comm; /* its own, so that plans may be started in any order */
    MPI_Request request;
    operations operations;
    bool is_in_session;  /* made without MPI_Init, so MPI_Finalize does not end it */
    sheaf_packet packet; /* wide, since there is no second round */
    size_t pages, count;
    sheaf_acc *accs[];
};

// NOLINTBEGIN(*.MPI-Checker): a request outlives the call that starts it
void sheaf_mpi_plan_free(sheaf_mpi_plan *plan)
{
    if (!plan)
        return;
    if (plan->comm != MPI_COMM_NULL && (plan->is_in_session || world_is_running())) {
        MPI_Wait(&plan->request, MPI_STATUS_IGNORE);
        MPI_Comm_free(&plan->comm);
    }
    free(plan->packet.words);
    free(plan);
}

static sheaf_status make_plan(call *c, sheaf_acc *const *accs, size_t count, sheaf_mpi_plan **plan)
{
    sheaf_packet measured = {NULL, 0, (size_t)c->rank, (size_t)c->size, true};
    TRY(fingerprint_accs(c, accs, count));
    for (size_t i = 0; i < count; i++) {
        const bool is_fixed = sheaf_image_size(sheaf_acc_fn(accs[i])) > 0;
        if (is_fixed)
            sheaf_packet_put(&measured, accs[i]);
        if (!is_fixed || measured.used > LONGEST_MESSAGE / sizeof(uint64_t))
            return FAIL(SHEAF_ERR_UNSUPPORTED,
                        "a plan takes states of fixed size, up to 1 GiB in all, and so not %s",
                        sheaf_fn_describe(sheaf_acc_fn(accs[i])));
    }
    sheaf_mpi_plan *made = *plan = allocate_zeroed(1, sizeof *made + count * sizeof(sheaf_acc *));
    if (!made)
        return SHEAF_ERR_MEMORY;
    *made = (sheaf_mpi_plan){MPI_COMM_NULL,
                             MPI_REQUEST_NULL,
                             .is_in_session = !world_is_running(),
                             measured,
                             greater(divide_up(measured.used, SHEAF_PAGE_WORDS), 1),
                             count};
    for (size_t i = 0; i < count; i++)
        made->accs[i] = accs[i];
    made->packet.words = allocate_zeroed(made->pages, PAGE_BYTES);
    return made->packet.words ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

static sheaf_status connect_plan(sheaf_mpi_plan *plan, MPI_Comm comm)
{
    TRY_MPI(MPI_Comm_dup, comm, &plan->comm);
    return operations_for(plan->comm, &plan->operations);
}

sheaf_status sheaf_mpi_plan_create(sheaf_acc *const *accs, size_t count, MPI_Comm comm,
                                   sheaf_mpi_plan **plan)
{
    call c;
    sheaf_mpi_plan *made = NULL;
    TRY(call_begin(&c, comm, __func__));
    if (!plan)
        return call_agree(&c, FAIL(SHEAF_ERR_ARGUMENT, "%s: plan is null", __func__));
    const sheaf_status own = make_plan(&c, accs, count, &made);
    sheaf_status status = call_agree(&c, own);
    if (status == SHEAF_OK && own == SHEAF_OK)
        status = connect_plan(made, comm);
    if (status == SHEAF_OK)
        *plan = made;
    else
        sheaf_mpi_plan_free(made);
    return status;
}

sheaf_status sheaf_mpi_start(sheaf_mpi_plan *plan)
{
    REQUIRE(plan);
    if (plan->request != MPI_REQUEST_NULL)
        return FAIL(SHEAF_ERR_ARGUMENT, "the plan is already under way");
    memset(plan->packet.words, 0, plan->pages * PAGE_BYTES);
    plan->packet.used = 0;
    for (size_t i = 0; i < plan->count; i++)
        sheaf_packet_put(&plan->packet, plan->accs[i]);
    TRY_MPI(MPI_Iallreduce, MPI_IN_PLACE, plan->packet.words, (int)plan->pages,
            plan->operations.page, plan->operations.merge_pages, plan->comm, &plan->request);
    return SHEAF_OK;
}

/* Every accumulator's total is checked before any state is replaced. */
static sheaf_status finish(sheaf_mpi_plan *plan)
{
    for (size_t replaces = 0; replaces < 2; replaces++) {
        plan->packet.used = 0;
        for (size_t i = 0; i < plan->count; i++)
            TRY(sheaf_packet_get(&plan->packet, sheaf_acc_fn(plan->accs[i]),
                                 replaces ? plan->accs[i] : NULL));
    }
    return SHEAF_OK;
}

sheaf_status sheaf_mpi_test(sheaf_mpi_plan *plan, int *done)
{
    REQUIRE(plan);
    REQUIRE(done);
    const bool under_way = plan->request != MPI_REQUEST_NULL;
    TRY_MPI(MPI_Test, &plan->request, done, MPI_STATUS_IGNORE);
    return under_way && *done ? finish(plan) : SHEAF_OK;
}

sheaf_status sheaf_mpi_wait(sheaf_mpi_plan *plan)
{
    REQUIRE(plan);
    const bool under_way = plan->request != MPI_REQUEST_NULL;
    TRY_MPI(MPI_Wait, &plan->request, MPI_STATUS_IGNORE);
    return under_way ? finish(plan) : SHEAF_OK;
}
// NOLINTEND(*.MPI-Checker)
