#ifndef SHEAF_KEYED_TABLE_H
#define SHEAF_KEYED_TABLE_H

#include "keyed/stack.h"
#include "sheaf/windows.h"

struct sheaf_table {
    schema schema;
    int64_t drained_until;
    uint64_t most_values; /* an upper bound on the values ever added, capped at 2^63 - 1 */
    block_stack entries;  /* of keys; or of their panes, or their sessions */
};

sheaf_status table_create(const sheaf_fn *fn, sheaf_type key, windowing windows,
                          sheaf_table **table);
sheaf_status table_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                       const sheaf_view *timestamps, const sheaf_view *values,
                       const sheaf_add_options *options);

/* Calls the reader with all the table's entries in one list, in the default floating-point mode. */
typedef sheaf_status table_reader(const sheaf_table *table, const block_list *entries, void *own);
sheaf_status table_read(const sheaf_table *table, table_reader *reader, void *own);

/* The functions below need the default floating-point mode. */

/* sliding.c. These make or count the windows that end after `drained`. make_windows leaves out
 * those that end after `until`. */
sheaf_status make_windows(const schema *s, const block_list *panes, int64_t drained, int64_t until,
                          block_list *windows);
size_t count_windows(const schema *s, const block_list *panes, int64_t drained);

/* lookup.c. A session may lie in pieces, in several lists. Given one piece, this returns the times
 * of the whole session. */
time_span whole_session(const sheaf_table *table, entry_key piece);

/* extract.c. The entries are the table's, or some of them. Only sliding windows heed `until`. */
sheaf_status extract_entries(sheaf_ctx *ctx, const sheaf_table *table, const block_list *entries,
                             int64_t until, const sheaf_rows *rows);

/* saved_table.c. A key as it is saved, without its pane. `room` has eight bytes. */
string_ref saved_key(const schema *s, entry_key key, uint64_t *room);

#endif
