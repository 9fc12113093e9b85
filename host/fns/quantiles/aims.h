/* Which sorted indices are wanted, of `values` inputs. Sketches and selections agree on them.
 * All of these need the default floating-point mode, unless they say otherwise. */
#ifndef SHEAF_FNS_QUANTILES_AIMS_H
#define SHEAF_FNS_QUANTILES_AIMS_H

#include "core/fn.h"

/* A wanted result: its index in the function's order, and its place in the output. */
typedef struct aim {
    uint64_t index;
    size_t place;
} aim;

/* These two work in any floating-point mode. The first is for probabilities or indices. */
sheaf_status check_list_of_targets(const void *list, size_t count);
sheaf_status check_probabilities(const double *probabilities, size_t count);

/* The least k from 0 to n with k / n >= p, the quotient being rounded as p was. So a probability
 * that was written in decimal means that decimal. */
uint64_t least_numerator(double probability, uint64_t n);

uint64_t index_at(double probability, uint64_t values);

/* Evenly spaced quantiles give no more results than there are values. */
size_t answers_to(quantile_question asked, uint64_t values);
uint64_t index_of_answer(quantile_question asked, size_t place, uint64_t values);

static inline double probability_of_answer(quantile_question asked, size_t place)
{
    return asked.at ? asked.at[place] : (double)place / (double)(asked.count - 1);
}

void sort_aims(aim *aims, size_t count);

/* Lists the places of the answers, from that of the least probability up. */
void order_probabilities(quantile_question asked, aim *order);

#endif
