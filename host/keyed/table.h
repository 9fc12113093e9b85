#ifndef SHEAF_KEYED_TABLE_H
#define SHEAF_KEYED_TABLE_H

#include "keyed/ledger.h"
#include "sheaf/windows.h"

enum { MOST_LEDGERS = 48 };

/* Each ledger is under a quarter the size of the one before, and a key may be in several. So a
 * small add to a large table is quick, and the repeats take under a third more memory. */
struct sheaf_table {
    schema schema;
    int64_t drained_until;
    size_t ledger_count;
    ledger ledgers[MOST_LEDGERS];
};

sheaf_status table_create(const sheaf_fn *fn, sheaf_type key, windowing windows,
                          sheaf_table **table);
sheaf_status table_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                       const sheaf_view *timestamps, const sheaf_view *values,
                       const sheaf_add_options *options);

/* The rest need the default floating-point mode. */

/* All of the table in one ledger, which is the caller's to release even after a failure. */
sheaf_status table_flatten(const sheaf_table *table, ledger *flat);

/* panes.c. Makes the windows that end after `drained` and by `until`, with their bounds as their
 * spans. If `kept` is not null, it gets the panes that later windows need. */
sheaf_status make_windows(const schema *s, const ledger *panes, int64_t drained, int64_t until,
                          ledger *windows, ledger *kept);

/* extract.c */
sheaf_status extract_ledger(sheaf_ctx *ctx, const schema *s, const ledger *l,
                            const sheaf_rows *rows);

#endif
