/* Results on standard output, as text or JSON. */
#ifndef SHEAF_CLI_PRINT_H
#define SHEAF_CLI_PRINT_H

#include "results.h"

void print_json_string(const char *text);

/* JSON has no infinity or NaN, so there they are strings. A record is its bytes in hexadecimal. */
void print_values(sheaf_type type, const void *values, size_t count, bool json);

/* In JSON, as a further member of an open object. A device that failed is noted even if unwanted.
 */
void print_report(sheaf_ctx *ctx, bool wanted, bool json);

/* Prints, writes or draws the results, as the options ask. The accumulator is null for a grid, and
 * the context is null for a saved state. */
void deliver_results(const results *r, const sheaf_acc *acc, sheaf_ctx *ctx, const options *o);
void print_table(const sheaf_table *table, sheaf_ctx *ctx, const options *o);

/* accuracy.c. The first is false unless the part is a histogram. */
bool read_outside(const sheaf_acc *acc, size_t part, uint64_t outside[3]);
void note_accuracy(const results *r, const sheaf_acc *acc, bool exact);
void note_accuracy_of_cells(const results *r, bool exact);

/* plot.c. The first dies unless results of that function and rank have something to draw. */
void check_plot(const sheaf_fn *fn, size_t rank);
void plot_results(const results *r);

#endif
