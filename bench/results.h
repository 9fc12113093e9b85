/* Answers of many numbers, and the check that two sides agree. */
#ifndef SHEAF_BENCH_RESULTS_H
#define SHEAF_BENCH_RESULTS_H

#include "data.h"

/* In memory that a Python peer can fill too. Its count starts at its capacity. */
sheaf_output *new_results(sheaf_type type, size_t count);

/* A view of the results that it holds. */
sheaf_view array_of(const sheaf_output *results);

/* Ends the program unless the last runs of the two cases agree in every result. */
void check_answers(const comparison *c);

#endif
