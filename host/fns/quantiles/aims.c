#include "fns/quantiles/aims.h"

#include <stdlib.h>

#include "base/portable.h"
#include "core/arguments.h"

sheaf_status check_probabilities(const double *probabilities, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(probabilities[i] >= 0 && probabilities[i] <= 1))
            return FAIL(SHEAF_ERR_ARGUMENT, "probability %zu is %s, and must be from 0 to 1", i,
                        text_of_real(probabilities[i]).text);
    return SHEAF_OK;
}

/* The least k with k / n >= p, the quotient being rounded as p was. In doubles 7 / 25 * 25 is above
 * 7, and taking the ceiling of that would land one rank high. */
uint64_t index_at(double probability, uint64_t values)
{
    uint64_t low = 1;
    uint64_t high = values;
    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;
        if ((double)middle / (double)values < probability)
            low = middle + 1;
        else
            high = middle;
    }
    return probability == 1 ? values - 1 : low - 1;
}

/* ceil(i * n / gaps) - 1, in parts that cannot overflow. */
uint64_t even_index(size_t i, size_t q, uint64_t values)
{
    const size_t gaps = q - 1;
    return i == 0 || values < q ? i : values / gaps * i + divide_up(values % gaps * i, gaps) - 1;
}

static int by_index(const void *a, const void *b)
{
    const uint64_t x = ((const aim *)a)->index;
    const uint64_t y = ((const aim *)b)->index;
    return (x > y) - (x < y);
}

void sort_aims(aim *aims, size_t count) { qsort(aims, count, sizeof *aims, by_index); }
