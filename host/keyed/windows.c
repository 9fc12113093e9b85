/* The calls that are for tables with windows alone. */
#include "keyed/table.h"
#include "simd/float_mode.h"

static sheaf_status create(const sheaf_fn *fn, sheaf_type key, windowing w, sheaf_table **table)
{
    TRY(windowing_check(&w));
    w.offset %= w.period;
    w.offset += w.offset < 0 ? w.period : 0;
    return table_create(fn, key, w, table);
}

sheaf_status sheaf_windows_fixed(const sheaf_fn *fn, sheaf_type key, int64_t size, int64_t offset,
                                 sheaf_table **table)
{
    return create(fn, key, (windowing){WINDOWS_SLIDING, size, size, offset}, table);
}

sheaf_status sheaf_windows_sliding(const sheaf_fn *fn, sheaf_type key, int64_t size, int64_t period,
                                   int64_t offset, sheaf_table **table)
{
    return create(fn, key, (windowing){WINDOWS_SLIDING, size, period, offset}, table);
}

sheaf_status sheaf_windows_sessions(const sheaf_fn *fn, sheaf_type key, int64_t gap,
                                    sheaf_table **table)
{
    return create(fn, key, (windowing){WINDOWS_SESSIONS, gap, gap, 0}, table);
}

int sheaf_table_has_windows(const sheaf_table *table) { return table && is_timed(&table->schema); }

sheaf_status sheaf_windows_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                               sheaf_view timestamps, sheaf_view values,
                               const sheaf_add_options *options)
{
    return table_add(ctx, table, keys, &timestamps, &values, options);
}

sheaf_status sheaf_windows_drain(sheaf_ctx *ctx, sheaf_table *table, int64_t until,
                                 const sheaf_rows *rows)
{
    REQUIRE(table);
    REQUIRE(rows);
    const schema *s = &table->schema;
    if (!is_timed(s))
        return FAIL(SHEAF_ERR_ARGUMENT, "the table has no windows");
    if (until < table->drained_until)
        until = table->drained_until;

    ledger panes;
    ledger windows = {0};
    ledger kept = {0};
    const float_mode callers = float_mode_enter();
    sheaf_status status = table_flatten(table, &panes);
    if (status == SHEAF_OK)
        status = make_windows(s, &panes, table->drained_until, until, &windows, &kept);
    if (status == SHEAF_OK)
        status = extract_ledger(ctx, s, &windows, rows);
    if (status == SHEAF_OK) {
        sheaf_table_reset(table);
        table->ledgers[table->ledger_count++] = kept;
        table->drained_until = until;
    } else {
        ledger_release(s, &kept);
    }
    ledger_release(s, &windows);
    ledger_release(s, &panes);
    float_mode_leave(callers);
    return status;
}
