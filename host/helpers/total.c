/* sheaf_total: values wait in the caller's struct, and go to the vector kernel a block at a time.
 */
#include <math.h>

#include "core/acc.h"
#include "sheaf/solver.h"
#include "simd/float_mode.h"

/* What the struct's words hold: a count, and then a wide sum. */
_Static_assert(sizeof(int64_t) + sizeof(wide_sum) + REAL_CELLS(1) * sizeof(int64_t) <=
                   SHEAF_TOTAL_WORDS * sizeof(int64_t),
               "they fit");

static wide_sum *sum_in_total(sheaf_total *total) { return (wide_sum *)(total->words + 1); }
static sum_form total_form(void) { return sum_form_of((powers){1}, SHEAF_F64); }

/* A count that would pass 2^63 - 1 becomes negative and stays so. The sum then takes no more. */
static bool add_to_count(sheaf_total *total, int64_t more)
{
    int64_t *count = &total->words[0];
    if (*count < 0 || more < 0 || __builtin_add_overflow(*count, more, count))
        *count = -1;
    return *count >= 0;
}

void sheaf_total_reset(sheaf_total *total)
{
    total->waiting = 0;
    memset(total->words, 0, sizeof total->words);
}

void sheaf_total_flush(sheaf_total *total)
{
    const sum_form f = total_form();
    const float_mode callers = float_mode_enter();
    if (add_to_count(total, (int64_t)total->waiting))
        wide_sum_add_tile(&f, sum_in_total(total),
                          &(tile){total->values, total->waiting, .isa = best_isa()});
    float_mode_leave(callers);
    total->waiting = 0;
}

static sheaf_total flushed(const sheaf_total *total)
{
    sheaf_total copy = *total;
    sheaf_total_flush(&copy);
    return copy;
}

void sheaf_total_merge(sheaf_total *total, const sheaf_total *other)
{
    const sum_form f = total_form();
    sheaf_total more = flushed(other);
    if (add_to_count(total, more.words[0]))
        wide_sum_add_digits(&f, sum_in_total(total), wide_sum_digits(&f, sum_in_total(&more)));
}

double sheaf_total_value(const sheaf_total *total)
{
    const sum_form f = total_form();
    sheaf_total all = flushed(total);
    const float_mode callers = float_mode_enter();
    double value = 0;
    store_bits(&value, sizeof value,
               bits_of_real(SHEAF_F64, wide_sum_round(&f, sum_in_total(&all))));
    float_mode_leave(callers);
    return all.words[0] < 0 ? NAN : value;
}

sheaf_status sheaf_acc_add_total(sheaf_acc *acc, const sheaf_total *total)
{
    REQUIRE(acc);
    REQUIRE(total);
    const sum_form f = total_form();
    sheaf_total all = flushed(total);
    if (all.words[0] < 0)
        return FAIL(SHEAF_ERR_OVERFLOW, "the total has taken more than 2^63 - 1 values");
    TRY(acc_check_sum(acc, &f, (uint64_t)all.words[0], "sum, mean or count"));
    acc_add_sum(acc, &f, sum_in_total(&all), (uint64_t)all.words[0]);
    return SHEAF_OK;
}
