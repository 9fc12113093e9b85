/* Exact quantiles across ranks: a selection, whose accumulator is allreduced after each pass. */
#include "mpi/accs.h"
#include "sheaf/selection.h"

/* This keeps a message's values within 512 KiB, at the cost of an extra pass for very large
 * input. */
enum { MOST_VALUES_SENT = 1 << 16 };

typedef struct search {
    sheaf_ctx *ctx;
    sheaf_view values;
    const sheaf_add_options *options;
    sheaf_selection *selection;
    sheaf_output temporary;
} search;

static sheaf_status prepare(call *c, search *s, const double *probabilities, size_t count,
                            const sheaf_output *out)
{
    TRY(sheaf_selection_of_quantiles(s->values.type, probabilities, count, &s->selection));
    fingerprint_bytes(c, probabilities, count * sizeof *probabilities);
    TRY(sheaf_selection_limit(s->selection, MOST_VALUES_SENT));
    return temporary_output(out, count, &s->temporary);
}

static sheaf_status take_pass(search *s, sheaf_acc **pass)
{
    TRY(sheaf_selection_next(s->selection, pass));
    return *pass ? sheaf_acc_add_with(s->ctx, *pass, s->values, s->options)
                 : sheaf_selection_extract(s->selection, &s->temporary);
}

sheaf_status sheaf_mpi_exact_quantiles(sheaf_ctx *ctx, sheaf_view values,
                                       const sheaf_add_options *options,
                                       const double *probabilities, size_t count, sheaf_output *out,
                                       MPI_Comm comm)
{
    search s = {ctx, values, options};
    sheaf_acc *pass = NULL;
    call c;
    TRY(call_begin(&c, comm, __func__));
    sheaf_status status = prepare(&c, &s, probabilities, count, out);
    /* The last iteration has no accumulator, and only agrees on the status. */
    do {
        if (status == SHEAF_OK)
            status = take_pass(&s, &pass);
        status = reduce_accs(&c, status, &pass, &pass, pass != NULL, EVERY_RANK);
    } while (status == SHEAF_OK && pass);
    commit_output(&s.temporary, status, out);
    free(s.temporary.data);
    sheaf_selection_free(s.selection);
    return status;
}
