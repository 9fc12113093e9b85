/* The nonblocking allreduce. Its ranks compare their calls once, when it is made. */
#include "mpi/call.h"

struct sheaf_mpi_plan {
    MPI_Comm comm; /* its own, so that plans may be started in any order */
    MPI_Request request;
    voter voter;
    ballot_box box;
    ballot *message;
    sheaf_acc *accs[];
};

// NOLINTBEGIN(*.MPI-Checker): a request outlives the call that starts it
void sheaf_mpi_plan_free(sheaf_mpi_plan *plan)
{
    int finalized = 0;
    if (!plan)
        return;
    MPI_Finalized(&finalized);
    if (!finalized) {
        MPI_Wait(&plan->request, MPI_STATUS_IGNORE);
        box_close(&plan->box);
        if (plan->comm != MPI_COMM_NULL)
            MPI_Comm_free(&plan->comm);
    }
    free(plan->message);
    free(plan);
}

static sheaf_status make_plan(call *c, sheaf_acc *const *accs, size_t count, sheaf_mpi_plan **plan)
{
    size_t bytes = sizeof(ballot);
    TRY(call_note_accs(c, accs, count));
    for (size_t i = 0; i < count; bytes += image_at(accs[i++], bytes))
        if (image_at(accs[i], bytes) == 0)
            return FAIL(SHEAF_ERR_UNSUPPORTED,
                        "a plan takes states of fixed size, up to 1 GiB in all, and so not %s",
                        sheaf_fn_describe(sheaf_acc_fn(accs[i])));
    sheaf_mpi_plan *made = *plan = zeros(1, sizeof *made + count * sizeof(sheaf_acc *));
    if (!made)
        return SHEAF_ERR_MEMORY;
    *made = (sheaf_mpi_plan){MPI_COMM_NULL, MPI_REQUEST_NULL,
                             (voter){c->voter.rank, c->voter.print, made->accs, count}};
    for (size_t i = 0; i < count; i++)
        made->accs[i] = accs[i];
    TRY(box_open(&made->voter, bytes, &made->box));
    made->message = zeros(bytes, 1);
    return made->message ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

sheaf_status sheaf_mpi_plan_create(sheaf_acc *const *accs, size_t count, MPI_Comm comm,
                                   sheaf_mpi_plan **plan)
{
    call c;
    sheaf_mpi_plan *made = NULL;
    TRY(call_begin(&c, comm, __func__));
    if (!plan)
        return call_open(&c, FAIL(SHEAF_ERR_ARGUMENT, "%s: plan is null", __func__));
    sheaf_status status = call_open(&c, make_plan(&c, accs, count, &made));
    if (status == SHEAF_OK)
        status = status_of_mpi(MPI_Comm_dup(comm, &made->comm), "MPI_Comm_dup");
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
    ballot_cast(&plan->voter, SHEAF_OK, plan->message);
    TRY_MPI(MPI_Iallreduce, MPI_IN_PLACE, plan->message, 1, plan->box.type, plan->box.op,
            plan->comm, &plan->request);
    return SHEAF_OK;
}

static sheaf_status finish(const sheaf_mpi_plan *plan)
{
    TRY(ballot_outcome(plan->message, "a plan"));
    ballot_restore(&plan->voter, plan->message);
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
