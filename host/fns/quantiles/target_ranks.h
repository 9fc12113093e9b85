/* Turns probabilities into target ranks: zero-based indices into `values` sorted inputs. Sketches
 * and exact selections share this code, so they agree. These need the default floating-point mode,
 * unless they say otherwise. */
#ifndef SHEAF_FNS_QUANTILES_TARGET_RANKS_H
#define SHEAF_FNS_QUANTILES_TARGET_RANKS_H

#include "core/fn.h"

/* A wanted result: its index in the function's order, and its place in the output. */
typedef struct target_rank {
    uint64_t index;
    size_t place;
} target_rank;

/* These two work in any floating-point mode. The first is for probabilities or indices. */
sheaf_status check_list_of_targets(const void *list, size_t count);
sheaf_status check_probabilities(const double *probabilities, size_t count);

/* Returns the least k from 0 to n for which k / n, rounded to f64, is at least the probability. So
 * a probability that was written in decimal is treated as that decimal. */
uint64_t least_numerator(double probability, uint64_t n);

uint64_t index_at(double probability, uint64_t values);

/* Evenly spaced quantiles give no more results than there are values. */
size_t quantile_result_count(quantile_request asked, uint64_t values);
uint64_t index_of_result(quantile_request asked, size_t place, uint64_t values);

static inline double probability_of_result(quantile_request asked, size_t place)
{
    return asked.at ? asked.at[place] : (double)place / (double)(asked.count - 1);
}

void sort_target_ranks(target_rank *targets, size_t count);

/* Lists the places of the results in ascending order of their probabilities. */
void order_probabilities(quantile_request asked, target_rank *order);

#endif
