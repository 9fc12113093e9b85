/* A suite makes its data and cases, names its comparisons, and has them measured and printed. */
#ifndef SHEAF_BENCH_BENCH_H
#define SHEAF_BENCH_BENCH_H

#include <stdbool.h>

#include "sheaf/sheaf.h"
#include "shim.h"

enum { LARGE = 1 << 25 };

void must(sheaf_status status);

/* keep() has the thing destroyed when the suite ends. All that the functions in this file return
 * is kept in that way. */
void *keep(void *thing, void (*destroy)(void *thing));
void *keep_copy(const void *bytes, size_t size);
sheaf_ctx *keep_ctx(sheaf_ctx *ctx);
sheaf_table *keep_table(sheaf_table *table);

/* release_since() destroys all that was kept after the mark; with a null mark, everything. */
const void *suite_mark(void);
void release_since(const void *mark);

sheaf_ctx *context(const char *spec);
const sheaf_fn *function(const char *spec, sheaf_type type);
sheaf_acc *new_acc(const sheaf_fn *fn);
sheaf_grid *new_grid(const char *spec, size_t rank, const size_t *shape); /* of f64 */

timed *new_case(const char *name, double (*run)(void *data), const void *data, size_t data_size);
timed *named(const char *name, timed *one);
timed *with_results(sheaf_output *results, timed *one);

/* These reset an accumulator, add and extract. A run returns the first of its results. */
timed *acc_case(const char *name, sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values);
timed *sheaf_case(const char *spec, sheaf_ctx *ctx, sheaf_view values);
timed *case_with_options(const char *spec, sheaf_ctx *ctx, sheaf_view values,
                         sheaf_add_options options);

/* Runs the cases one after another. Its results are their answers. */
timed *in_sequence(const char *name, timed *const *cases, size_t count);

/* Tolerances with which compare() checks nothing. */
enum {
    OTHER_WORK = -1,   /* the peer computes something else, and is only a measure of speed */
    CHECKED_APART = -2 /* the suite compares the answers itself */
};

/* The subject should be `target` times as fast as the peer, which is null if it is not installed.
 */
typedef struct comparison {
    const char *work;
    timed *subject, *peer;
    double target;    /* 0 for none */
    double tolerance; /* relative for a result above 1, and absolute below */
    /* If this is set, each side gives evenly spaced quantiles of these values in host memory, or
     * their median. The tolerance is then on each result's rank, as a fraction of the values. */
    const sheaf_view *quantiles_of;
} comparison;

/* Measures, checks the answers, and prints the times divided by `items`. If SHEAF_RESULTS names a
 * file, each row is added to it too, with tabs between its fields. */
void compare(const char *title, double items, const comparison *list, size_t count);

#define COMPARE(title, items, ...)                           \
    compare(title, items, (const comparison[]){__VA_ARGS__}, \
            sizeof((const comparison[]){__VA_ARGS__}) / sizeof(comparison))

void suite_core(void);
void suite_contract(void);
void suite_fields(void);
void suite_missing(void);
void suite_distributions(void);
void suite_exact_quantiles(void);
void suite_solver(void);
void suite_sizes(void);
void suite_keyed(void);
void suite_growth(void);
void suite_sets(void);
void suite_summaries(void);
void suite_device(void);
void suite_gpu(void);
void suite_gpu_fields(void);
void suite_offload(void);
void suite_sweep(void);

#endif
