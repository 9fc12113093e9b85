/* Results on standard output, as text or JSON. */
#ifndef SHEAF_CLI_PRINT_H
#define SHEAF_CLI_PRINT_H

#include "options.h"

void print_json_string(const char *text);

/* JSON has no infinity or NaN, so there they are strings. */
void print_values(sheaf_type type, const void *values, size_t count, bool json);

/* In JSON, as a further member of an open object. A device that failed is noted even if
 * unwanted. */
void print_report(sheaf_ctx *ctx, bool wanted, bool json);

/* Nothing is printed unless every part has a result. The context may be null, and so may
 * the selections, which take the place of the parts that have one. */
void print_results(const sheaf_acc *acc, sheaf_selection *const *selections, sheaf_ctx *ctx,
                   const options *o);
void print_table(const sheaf_table *table, sheaf_ctx *ctx, const options *o);

#endif
