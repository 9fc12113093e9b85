/* Tables with a row for each key and window. All of table.h applies, except its adds and lookup.
 *
 * A window is [start, end) over int64 timestamps. Rows come by key and then by start, for windows
 * that have values. A bound that lies outside the range of int64 is given as the nearest that does
 * not. */
#ifndef SHEAF_WINDOWS_H
#define SHEAF_WINDOWS_H

#include "sheaf/table.h"

/* The key may be SHEAF_NO_KEY. Windows start at the offset plus any multiple of their size or
 * period. With a period above the size, values between windows belong to none. A value costs one
 * add, however many windows it is in; size / period, rounded down, is at most 2^20. If they
 * overlap, the table takes up to 2^63 - 1 values in all. */
SHEAF_API sheaf_status sheaf_windows_fixed(const sheaf_fn *fn, sheaf_type key, int64_t size,
                                           int64_t offset, sheaf_table **table);
SHEAF_API sheaf_status sheaf_windows_sliding(const sheaf_fn *fn, sheaf_type key, int64_t size,
                                             int64_t period, int64_t offset, sheaf_table **table);

/* Each value opens [t, t + gap), and a key's windows merge where they overlap. */
SHEAF_API sheaf_status sheaf_windows_sessions(const sheaf_fn *fn, sheaf_type key, int64_t gap,
                                              sheaf_table **table);

/* Nonzero if it was made by one of those. */
SHEAF_API int sheaf_table_has_windows(const sheaf_table *table);

/* On the CPU. Timestamps are i64, in the shape of the values and in any order. The keys are null if
 * the table has none. */
SHEAF_API sheaf_status sheaf_windows_add(sheaf_ctx *ctx, sheaf_table *table, const sheaf_view *keys,
                                         sheaf_view timestamps, sheaf_view values,
                                         const sheaf_add_options *options);

/* Like sheaf_table_lookup, for the window that holds `time`: of sliding ones, the last to start. So
 * extracting from it gives the function's default if that window has no values. */
SHEAF_API sheaf_status sheaf_windows_lookup(const sheaf_table *table, const void *key,
                                            size_t key_size, int64_t time, sheaf_acc **acc);

/* Extracts the windows whose end is at most `until`, and forgets them. From then on an add is
 * refused if a value would fall in such a window or, for sessions, comes before `until`. */
SHEAF_API sheaf_status sheaf_windows_drain(sheaf_ctx *ctx, sheaf_table *table, int64_t until,
                                           const sheaf_rows *rows);

#endif
