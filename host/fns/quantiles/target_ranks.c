#include "fns/quantiles/target_ranks.h"

#include <stdlib.h>

#include "core/arguments.h"
#include "sheaf/quantiles.h"
#include "simd/float_mode.h"

sheaf_status check_list_of_targets(const void *list, size_t count)
{
    if (count > SHEAF_MAX_QUANTILES)
        return FAIL(SHEAF_ERR_ARGUMENT, "%zu results are wanted, and the limit is %d", count,
                    SHEAF_MAX_QUANTILES);
    if (count > 0 && !list)
        return FAIL(SHEAF_ERR_ARGUMENT, "the list is null, with a count of %zu", count);
    return SHEAF_OK;
}

sheaf_status check_probabilities(const double *probabilities, size_t count)
{
    size_t i = 0;
    const float_mode callers = float_mode_enter();
    while (i < count && probabilities[i] >= 0 && probabilities[i] <= 1)
        i++;
    float_mode_leave(callers);
    return i == count ? SHEAF_OK
                      : FAIL(SHEAF_ERR_ARGUMENT, "probability %zu is %s, and must be from 0 to 1",
                             i, text_of_real(probabilities[i]).text);
}

/* The product is only a first guess: in doubles 7 / 25 * 25 is above 7. */
uint64_t least_numerator(double probability, uint64_t n)
{
    if (probability == 1 || n == 0)
        return n;
    uint64_t k = lesser((uint64_t)(probability * (double)n), n);
    while (k > 0 && (double)(k - 1) / (double)n >= probability)
        k--;
    while ((double)k / (double)n < probability)
        k++;
    return k;
}

uint64_t index_at(double probability, uint64_t values)
{
    return greater(least_numerator(probability, values), 1) - 1;
}

size_t quantile_result_count(quantile_request asked, uint64_t values)
{
    return asked.at && values > 0 ? asked.count : lesser(asked.count, values);
}

/* The index of an evenly spaced quantile is ceil(place * n / gaps) - 1. It is computed in parts
 * that cannot overflow. */
uint64_t index_of_result(quantile_request asked, size_t place, uint64_t values)
{
    const size_t gaps = asked.count - 1;
    if (asked.at)
        return index_at(asked.at[place], values);
    return place == 0 || values < asked.count
               ? place
               : values / gaps * place + divide_up(values % gaps * place, gaps) - 1;
}

static int by_index(const void *a, const void *b)
{
    const uint64_t x = ((const target_rank *)a)->index;
    const uint64_t y = ((const target_rank *)b)->index;
    return (x > y) - (x < y);
}

void sort_target_ranks(target_rank *targets, size_t count)
{
    qsort(targets, count, sizeof *targets, by_index);
}

/* Doubles that are not negative order as their bits do. */
void order_probabilities(quantile_request asked, target_rank *order)
{
    for (size_t i = 0; i < asked.count; i++)
        order[i] =
            (target_rank){asked.at ? load_bits(&asked.at[i], sizeof(double)) & INT64_MAX : i, i};
    if (asked.at)
        sort_target_ranks(order, asked.count);
}
