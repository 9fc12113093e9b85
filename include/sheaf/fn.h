/* Combine functions: what to compute. They never change once made. */
#ifndef SHEAF_FN_H
#define SHEAF_FN_H

#include "sheaf/view.h"

typedef struct sheaf_fn sheaf_fn;

enum { SHEAF_MAX_PARTS = 256 };

/* Makes built-in functions from text: "sum", "quantiles(101,epsilon=0.001)", "count,mean,max". A
 * spec has at most 65,536 bytes, and the locale has no effect. docs/results.md lists the names and
 * their parameters. */
SHEAF_API sheaf_status sheaf_fn_parse(const char *spec, sheaf_type input, sheaf_fn **fn);

/* Accumulators and compositions keep what they need of a function, so it may be freed first. */
SHEAF_API void sheaf_fn_free(sheaf_fn *fn);

/* Computes several functions of one input type in a single read of the input. The result is their
 * results one after another. Each function, or each part of a composed one, becomes a *part*. */
SHEAF_API sheaf_status sheaf_fn_compose(sheaf_fn *const *fns, size_t count, sheaf_fn **fn);

/* A function of records that gives `inner` the field at `offset` bytes into each. */
SHEAF_API sheaf_status sheaf_fn_of_field(const sheaf_fn *inner, sheaf_type record, size_t offset,
                                         sheaf_fn **fn);

/* Like `inner`, except that no input gives no output. */
SHEAF_API sheaf_status sheaf_fn_without_defaults(const sheaf_fn *inner, sheaf_fn **fn);

/* The function in full; for a built-in one, text that parses back to it. It lives as long as fn. */
SHEAF_API const char *sheaf_fn_describe(const sheaf_fn *fn);

SHEAF_API sheaf_type sheaf_fn_input_type(const sheaf_fn *fn);
SHEAF_API size_t sheaf_fn_part_count(const sheaf_fn *fn);

/* Nonzero if its adds need a second operand; and if that part uses it. */
SHEAF_API int sheaf_fn_wants_second(const sheaf_fn *fn);
SHEAF_API int sheaf_fn_part_wants_second(const sheaf_fn *fn, size_t part);

/* Of one part: its name without parameters, the type that suits its results (f64 for sums and
 * moments of floats), and the most results that it gives. Null or 0 if there is no such part. */
SHEAF_API const char *sheaf_fn_part_name(const sheaf_fn *fn, size_t part);
SHEAF_API sheaf_type sheaf_fn_part_type(const sheaf_fn *fn, size_t part);
SHEAF_API size_t sheaf_fn_part_length(const sheaf_fn *fn, size_t part);

#endif
