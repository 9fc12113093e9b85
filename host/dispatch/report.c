/* What each member of a context has done. */
#include <stdio.h>
#include <string.h>

#include "core/sized.h"
#include "dispatch/context.h"

void ctx_count_cpu(sheaf_ctx *ctx, uint64_t values)
{
    if (!ctx->is_default)
        atomic_fetch_add_explicit(&ctx->cpu_values, values, memory_order_relaxed);
}

void ctx_count_cells(sheaf_ctx *ctx, const cell_report *more)
{
    if (ctx->is_default)
        return;
    pthread_mutex_lock(&ctx->reports);
    ctx->cells.across += more->across;
    ctx->cells.in_runs += more->in_runs;
    ctx->cells.scattered += more->scattered;
    ctx->cells.in_full_states += more->in_full_states;
    ctx->cells.indexed_directly += more->indexed_directly;
    ctx->cells.hashed += more->hashed;
    ctx->cells.partitioned += more->partitioned;
    ctx->cells.spilled += more->spilled;
    ctx->cells.from_digits += more->from_digits;
    pthread_mutex_unlock(&ctx->reports);
}

sheaf_status sheaf_ctx_member_count(sheaf_ctx *ctx, size_t *count)
{
    REQUIRE(ctx);
    REQUIRE(count);
    *count = ctx->has_cpu + ctx->device_count;
    return SHEAF_OK;
}

sheaf_status sheaf_ctx_report(sheaf_ctx *ctx, size_t member, sheaf_member_report *report)
{
    REQUIRE(ctx);
    REQUIRE(report);
    sheaf_member_report own = {0};
    if (member >= ctx->has_cpu + ctx->device_count)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no member %zu: the context has %zu", member,
                    ctx->has_cpu + ctx->device_count);
    if (ctx->has_cpu && member == 0) {
        pthread_mutex_lock(&ctx->reports);
        const cell_report cells = ctx->cells;
        pthread_mutex_unlock(&ctx->reports);
        own = (sheaf_member_report){.values = atomic_load(&ctx->cpu_values),
                                    .values_across = cells.across,
                                    .values_in_runs = cells.in_runs,
                                    .values_scattered = cells.scattered,
                                    .values_in_full_states = cells.in_full_states,
                                    .keys_indexed_directly = cells.indexed_directly,
                                    .keys_hashed = cells.hashed,
                                    .keys_partitioned = cells.partitioned,
                                    .terms_spilled = cells.spilled,
                                    .results_from_digits = cells.from_digits};
        (void)snprintf(own.name, sizeof own.name, "cpu:threads=%zu,isa=%s", ctx_threads(ctx),
                       isa_names[ctx->isa]);
    } else {
        own = device_report(ctx->devices[member - ctx->has_cpu]);
    }
    return sized_write(report, &own, sizeof own, "sheaf_member_report");
}
