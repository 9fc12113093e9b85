/* A suite makes its data and cases, names its comparisons, and has them measured and printed. */
#ifndef SHEAF_BENCH_BENCH_H
#define SHEAF_BENCH_BENCH_H

#include <stdbool.h>

#include "sheaf/sheaf.h"
#include "shim.h"

enum { LARGE = 1 << 25 };

void must(sheaf_status status);

/* All of these live until the suite ends. */
void *keep(void *thing, void (*destroy)(void *thing));
void *keep_copy(const void *bytes, size_t size);
sheaf_ctx *context(const char *spec);
timed *new_case(const char *name, double (*run)(void *data), const void *data, size_t data_size);

/* Or they go sooner: all that was made since a mark. A null mark is the start. */
const void *suite_mark(void);
void release_since(const void *mark);

/* Reset, add and extract. The answer is the middle result. */
timed *acc_case(const char *name, sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values);
timed *sheaf_case(const char *spec, sheaf_ctx *ctx, sheaf_view values);
timed *case_with_options(const char *spec, sheaf_ctx *ctx, sheaf_view values,
                         sheaf_add_options options);

/* It lives until the suite ends. */
const sheaf_fn *function(const char *spec, sheaf_type type);

timed *named(const char *name, timed *one);
/* Runs the cases one after another. The answer is the middle one's. */
timed *in_sequence(const char *name, timed *const *cases, size_t count);

/* The subject should be `bar` times as fast as the peer, which is null if it is not installed. */
typedef struct comparison {
    const char *work;
    timed *subject, *peer;
    double bar;       /* 0 for none */
    double tolerance; /* for their answers, relative to 1 or more; negative if they are unlike */
} comparison;

/* Times are printed for each of `items`. If SHEAF_RESULTS names a file, each row is added to it
 * too, with tabs between its fields. */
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
