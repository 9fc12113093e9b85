/* A *stage* is a level whose merges collapse. A stage that merges c keys costs 1 / (2c) of
 * epsilon. */
#include "fns/quantiles/design.h"

#include <math.h>

#include "common/buckets.h"

/* Costs are whole numbers of 2^-COST_BITS, so that every machine makes the same choices. */
enum { COST_BITS = 48, LEAST_BASE_LOG = 10, TOP_LOG_ABOVE_BASE = 3 };

static uint64_t cost_of(size_t log_keys) { return (uint64_t)1 << (COST_BITS - 1 - log_keys); }

/* Returns the level of a stage. The keys of stage s have weight 2^s, and it merges 2^log_keys of
 * them. */
static size_t level_of_stage(size_t stage, size_t log_keys) { return stage + log_keys - 1; }

design design_for(size_t q, double epsilon, uint64_t max_input)
{
    const uint64_t budget = (uint64_t)ldexp(epsilon, COST_BITS);
    size_t base = LEAST_BASE_LOG; /* the least with 2^base >= 10 / epsilon */
    while (20 * cost_of(base) > budget)
        base++;

    /* Stage 0 does half of all the work, so its runs are short. The others start long enough for
     * any n, costing under 0.33 epsilon in all. Stage 0 counts twice, to cover rounding the bound
     * up. */
    size_t log_keys[LEVELS] = {base - 1};
    uint64_t spent = 2 * cost_of(base - 1);
    for (size_t stage = 1; stage < LEVELS; stage++) {
        log_keys[stage] = base + TOP_LOG_ABOVE_BASE;
        spent += level_of_stage(stage, log_keys[stage]) < LEVELS ? cost_of(log_keys[stage]) : 0;
    }

    /* What is left of epsilon shortens the stages that max_input reaches, lowest first. */
    for (size_t shorter = base + TOP_LOG_ABOVE_BASE - 1; shorter >= base; shorter--) {
        for (size_t stage = 1; log_keys[stage] == shorter + 1; stage++) {
            const size_t level = level_of_stage(stage, shorter);
            if (level + 1 >= LEVELS || max_input >> level == 0 ||
                spent + cost_of(shorter + 1) > budget)
                break;
            spent += cost_of(shorter + 1);
            log_keys[stage] = shorter;
        }
    }

    design d = {.first_level = level_of_stage(0, log_keys[0]),
                .exact_limit = greater(q, ALWAYS_EXACT)};
    for (size_t stage = 0; level_of_stage(stage, log_keys[stage]) < LEVELS; stage++)
        d.collapses |= (uint64_t)1 << level_of_stage(stage, log_keys[stage]);
    return d;
}

uint64_t total_collapsed(const design *d, uint64_t count)
{
    const uint64_t sorted = sorted_part(d, count);
    uint64_t total = 0;
    for (size_t level = d->first_level; sorted >> level != 0; level++)
        if (collapses_at(d->collapses, level))
            total += run_weight(d->collapses, level) * (sorted >> level >> 1);
    return total;
}

/* A counted run may be off, in either direction, by the error of the collapses that it replaces,
 * less half its own weight. */
size_t counting_slack(const design *d, size_t level)
{
    const uint64_t weight = run_weight(d->collapses, level);
    return (greater(total_collapsed(d, (uint64_t)1 << level), weight) - weight) / 2;
}

size_t fullest_bucket(const design *d, size_t level)
{
    enum { LEAST_WEIGHT = 16 * SAMPLES_PER_KEY, LEAST_SAMPLES_IN_FULLEST = 5 };
    const uint64_t weight = run_weight(d->collapses, level);
    if (level < FIRST_COUNTED_LEVEL || level > LAST_COUNTED_LEVEL || weight < LEAST_WEIGHT)
        return 0;
    const uint64_t fullest = counting_slack(d, level);
    return fullest * SAMPLES_PER_KEY >= LEAST_SAMPLES_IN_FULLEST * weight ? fullest : 0;
}
