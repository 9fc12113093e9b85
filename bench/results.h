/* Many results of f32 or f64, in memory that a Python peer can fill too. */
#ifndef SHEAF_BENCH_RESULTS_H
#define SHEAF_BENCH_RESULTS_H

#include "data.h"

sheaf_view results_for(sheaf_type type, size_t count);
sheaf_output output_to(sheaf_view results);
double result_at(sheaf_view results, size_t i);

/* Ends the program unless the two agree, to within the rounding of a plain sum. */
void check_all(sheaf_view ours, sheaf_view theirs);

#endif
