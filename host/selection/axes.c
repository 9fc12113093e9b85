/* Checks a call for exact quantiles along axes, and chooses how its columns are to be read. */
#include "core/sized.h"
#include "dispatch/schedule.h"
#include "dispatch/team.h"
#include "selection/columns.h"
#include "sheaf/builtin.h"
#include "simd/float_mode.h"

enum { MIN_COPIED_VALUES = 1 << 17, INPUT_PER_COPIED_VALUE = 16 };

static sheaf_status answer_share(void *shared, size_t worker)
{
    const column_job *job = shared;
    return (job->has_weights ? answer_weighted_columns : answer_strips)(
        job, even_share(job->layout.cell_count, worker, job->workers));
}

static sheaf_status answer_empty_columns(const column_job *job)
{
    for (size_t cell = 0; cell < job->layout.cell_count; cell++)
        TRY(targets_put(&(column_targets){job}, cell, true));
    return SHEAF_OK;
}

static sheaf_status answer_columns(column_job *job, const sheaf_ctx *ctx, uint32_t kept)
{
    const cell_layout checked = job->layout;
    if (checked.in.count == 0)
        return answer_empty_columns(job);
    job->workers = threads_for(ctx, checked.in.count);
    job->room =
        greater(MIN_COPIED_VALUES, checked.in.count / INPUT_PER_COPIED_VALUE / job->workers);
    TRY(layout_of_axes(&job->layout, ctx, kept, false));
    if (job->layout.inner > 1 && (job->has_weights || !should_copy_by_rows(job))) {
        job->layout = checked;
        job->layout.wants_runs = true;
        TRY(layout_of_axes(&job->layout, ctx, kept, false));
    }
    if (job->layout.length > job->room) {
        job->workers = threads_for(ctx, job->layout.length);
        return answer_long_columns(job);
    }
    job->workers = lesser(job->workers, job->layout.cell_count);
    return team_run(job->workers, answer_share, job);
}

static sheaf_status check_call(const column_job *job, sheaf_type input, const sheaf_output *out)
{
    results r;
    TRY(check_list_of_targets(job->asked.at, job->asked.count));
    TRY(check_probabilities(job->asked.at, job->asked.count));
    if ((unsigned)job->method > SHEAF_QUANTILE_NEAREST)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no quantile method %d", (int)job->method);
    if (job->has_weights && job->method != SHEAF_QUANTILE_INVERTED_CDF)
        return FAIL(SHEAF_ERR_ARGUMENT, "of the quantile methods, only inverted_cdf takes weights");
    TRY(require_number(input, "exact quantiles"));
    TRY(results_begin(&r, out));
    return interpolates(job->method) ? results_expect(&r, "an interpolated quantile", SHEAF_F64)
                                     : results_expect(&r, "a quantile", input);
}

/* The results go to a buffer first, so that a failure leaves the output unchanged. */
static sheaf_status answer(column_job *job, sheaf_ctx *ctx, uint32_t kept, buffer *memory,
                           sheaf_output *out)
{
    const input *in = &job->layout.in;
    size_t count = 0;
    if (!runs_on_cpu(ctx, in))
        return FAIL(
            SHEAF_ERR_UNSUPPORTED,
            "exact quantiles along axes need data in host memory, and a context with the CPU");
    if (__builtin_mul_overflow(job->layout.cell_count, job->asked.count, &count) ||
        count > SIZE_MAX / 16)
        return FAIL(SHEAF_ERR_ARGUMENT, "the results of %zu cells are too many to hold",
                    job->layout.cell_count);
    if (count == 0 || count > out->capacity)
        return output_expect(out, count, "results");
    const size_t order_bytes = job->asked.count * sizeof(target_rank);
    TRY(buffer_reserve(memory, order_bytes + count * width_of(out->type), 0));
    order_probabilities(job->asked, (target_rank *)memory->bytes);
    job->order = (const target_rank *)memory->bytes;
    job->rows = memory->bytes + order_bytes;

    const float_mode callers = float_mode_enter();
    const sheaf_status status = answer_columns(job, ctx, kept);
    float_mode_leave(callers);
    TRY(status);
    memcpy(out->data, job->rows, count * width_of(out->type));
    out->count = count;
    ctx_count_cpu(ctx, in->count);
    return SHEAF_OK;
}

sheaf_status sheaf_exact_quantiles_axes(sheaf_ctx *ctx, sheaf_view values, uint32_t axes,
                                        const sheaf_add_options *options,
                                        const double *probabilities, size_t count,
                                        sheaf_quantile_method method, sheaf_output *out)
{
    REQUIRE(out);
    sheaf_add_options given;
    TRY(ctx_resolve(&ctx));
    TRY(sized_read(&given, sizeof given, options, "sheaf_add_options"));
    column_job job = {.isa = ctx->isa,
                      .has_weights = given.second != NULL,
                      .method = method,
                      .asked = {probabilities, count},
                      .output = out->type};
    TRY(check_call(&job, values.type, out));

    /* A count or a weighted sum has the same operands, so it stands in for the function when the
     * input is checked and read. */
    sheaf_fn *reader = NULL;
    buffer memory = {0};
    uint32_t kept = 0;
    TRY((job.has_weights ? sheaf_fn_weighted_sum : sheaf_fn_count)(values.type, &reader));
    job.layout.fn = reader;
    sheaf_status status = check_axes(&job.layout, &values, axes, options, &kept);
    if (status == SHEAF_OK)
        status = answer(&job, ctx, kept, &memory, out);
    buffer_release(&memory);
    sheaf_fn_free(reader);
    return status;
}
