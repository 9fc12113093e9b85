/* A *level* is a rung that collapses. One that merges c keys costs 1 / (2c) of epsilon. */
#include "fns/quantiles/design.h"

#include <math.h>

#include "common/buckets.h"

/* Costs are whole numbers of 2^-COST_BITS, so that every machine makes the same choices. */
enum { COST_BITS = 48, LEAST_BASE_LOG = 10, TOP_LOG_ABOVE_BASE = 3 };

static uint64_t cost_of(size_t log_keys) { return (uint64_t)1 << (COST_BITS - 1 - log_keys); }

/* Level l has weight 2^l, so its merges are of runs on this rung. */
static size_t rung_of(size_t level, size_t log_keys) { return level + log_keys - 1; }

design design_for(size_t q, double epsilon, uint64_t max_input)
{
    const uint64_t budget = (uint64_t)ldexp(epsilon, COST_BITS);
    size_t base = LEAST_BASE_LOG; /* the least with 2^base >= 10 / epsilon */
    while (20 * cost_of(base) > budget)
        base++;

    /* Level 0 does half of all the work, so it is short. The others start long enough for any n,
     * costing under 0.33 epsilon in all. Level 0 counts twice, to cover rounding the bound up. */
    size_t log_keys[RUNGS] = {base - 1};
    uint64_t spent = 2 * cost_of(base - 1);
    for (size_t level = 1; level < RUNGS; level++) {
        log_keys[level] = base + TOP_LOG_ABOVE_BASE;
        spent += rung_of(level, log_keys[level]) < RUNGS ? cost_of(log_keys[level]) : 0;
    }

    /* What is left of epsilon shortens the levels that max_input reaches, lowest first. */
    for (size_t shorter = base + TOP_LOG_ABOVE_BASE - 1; shorter >= base; shorter--) {
        for (size_t level = 1; log_keys[level] == shorter + 1; level++) {
            const size_t rung = rung_of(level, shorter);
            if (rung + 1 >= RUNGS || max_input >> rung == 0 ||
                spent + cost_of(shorter + 1) > budget)
                break;
            spent += cost_of(shorter + 1);
            log_keys[level] = shorter;
        }
    }

    design d = {.first_rung = rung_of(0, log_keys[0]), .exact_limit = greater(q, ALWAYS_EXACT)};
    for (size_t level = 0; rung_of(level, log_keys[level]) < RUNGS; level++)
        d.collapses |= (uint64_t)1 << rung_of(level, log_keys[level]);
    return d;
}

uint64_t total_collapsed(const design *d, uint64_t count)
{
    const uint64_t sorted = sorted_part(d, count);
    uint64_t total = 0;
    for (size_t rung = d->first_rung; sorted >> rung != 0; rung++)
        if (collapses_at(d->collapses, rung))
            total += run_weight(d->collapses, rung) * (sorted >> rung >> 1);
    return total;
}

/* The run may err as far each way as the collapses that it replaces, less half its own weight. */
size_t counting_slack(const design *d, size_t rung)
{
    const uint64_t weight = run_weight(d->collapses, rung);
    return (greater(total_collapsed(d, (uint64_t)1 << rung), weight) - weight) / 2;
}

size_t fullest_bucket(const design *d, size_t rung)
{
    enum { LEAST_WEIGHT = 16 * SAMPLES_A_KEY, LEAST_SAMPLES_IN_FULLEST = 5 };
    const uint64_t weight = run_weight(d->collapses, rung);
    if (rung < FIRST_COUNTED_RUNG || rung > LAST_COUNTED_RUNG || weight < LEAST_WEIGHT)
        return 0;
    const uint64_t fullest = counting_slack(d, rung);
    return fullest * SAMPLES_A_KEY >= LEAST_SAMPLES_IN_FULLEST * weight ? fullest : 0;
}
