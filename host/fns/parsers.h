/* The parsers of the built-in functions that have parameters. */
#ifndef SHEAF_FNS_PARSERS_H
#define SHEAF_FNS_PARSERS_H

#include "core/arguments.h"
#include "sheaf/fn.h"

/* A parser reads its function's arguments, calls arguments_finish, and makes the function. */
typedef sheaf_status fn_parser(arguments *args, sheaf_type input, sheaf_fn **fn);

fn_parser parse_sum, parse_variance, parse_stddev, parse_covariance, parse_quantiles, parse_tdigest,
    parse_top_or_bottom, parse_sample, parse_distinct, parse_unique, parse_frequencies,
    parse_binned_quantiles, parse_weighted_quantiles, parse_histogram, parse_weighted_histogram;

#endif
