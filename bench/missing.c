/* Missing values, against the same work on clean data; and narrow types, against NumPy. */
#include <math.h>
#include <stdio.h>

#include "python.h"
#include "results.h"

static const double fill = -9999;

static sheaf_view with_missing_as(sheaf_view x, sheaf_view mask, double marker)
{
    double *values = shared_array(LARGE * sizeof *values);
    for (size_t i = 0; i < LARGE; i++)
        values[i] = ((const uint8_t *)mask.data)[i] ? ((const double *)x.data)[i] : marker;
    return sheaf_array(SHEAF_F64, values, LARGE);
}

static const uint8_t *as_bits(sheaf_view mask)
{
    uint8_t *bits = shared_array(LARGE / 8);
    for (size_t i = 0; i < LARGE; i++)
        bits[i / 8] |= (uint8_t)(((const uint8_t *)mask.data)[i] << i % 8);
    return bits;
}

static void missing_values(sheaf_ctx *one)
{
    static const char *const specs[] = {"sum", "variance", "argmax", "quantiles(101)"};
    const sheaf_view x = normal_values(LARGE);
    const sheaf_view mask = random_flags(LARGE, 30);
    const sheaf_view nans = with_missing_as(x, mask, NAN);
    const sheaf_view filled = with_missing_as(x, mask, fill);
    const uint8_t *bits = as_bits(mask);
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        const double target = i < 3 ? 0.75 : 0;
        timed *clean = named("clean data", sheaf_case(specs[i], one, x));
        timed *ways[] = {
            case_with_options(specs[i], one, x, (sheaf_add_options){.mask = &mask}),
            case_with_options(specs[i], one, nans, (sheaf_add_options){.skip_nan = 1}),
            case_with_options(specs[i], one, filled, (sheaf_add_options){.fill = &fill}),
            case_with_options(specs[i], one, x, (sheaf_add_options){.valid_bits = bits})};
        char title[96];
        (void)snprintf(title, sizeof title, "One thread, %s of 2^25 f64 with 30%% missing",
                       specs[i]);
        COMPARE(title, LARGE, {"a mask", ways[0], clean, target, OTHER_WORK},
                {"NaN", ways[1], clean, target, OTHER_WORK},
                {"a fill value", ways[2], clean, target, OTHER_WORK},
                {"validity bits", ways[3], clean, target, OTHER_WORK});
        for (size_t way = 1; way < sizeof ways / sizeof(timed *); way++)
            check_answers(&(comparison){title, ways[way], named("a mask", ways[0])});
    }
    COMPARE("One thread, 2^25 f64 with 30% NaN", LARGE,
            {"max, skipping NaN",
             case_with_options("max", one, nans, (sheaf_add_options){.skip_nan = 1}),
             python_case("NumPy nanmax", "nanmax", &nans, 1), 0.9, 0});
}

static void narrow_types(sheaf_ctx *one)
{
    enum { COUNT = 4 * LARGE };
    uint64_t *words = shared_array(COUNT * sizeof(int16_t));
    for (size_t i = 0; i < COUNT * sizeof(int16_t) / sizeof *words; i++)
        words[i] = random_bits();
    const sheaf_view x = sheaf_array(SHEAF_I16, words, COUNT);
    COMPARE("One thread, 2^27 i16 values", COUNT,
            {"i16 sum", sheaf_case("sum", one, x), python_case("NumPy sum", "sum", &x, 1), 2, 0});
}

void suite_missing(void)
{
    sheaf_ctx *one = context("cpu:threads=1");
    missing_values(one);
    narrow_types(one);
}
