/* Exact dot products, against a vector loop and on awkward data. */
#include <math.h>
#include <omp.h>
#include <stdio.h>

#include "data.h"
#include "native.h"

enum { AWKWARD_VALUES = 100000 };

static double exact_dot(void *views)
{
    const sheaf_view *v = views;
    double dot = 0;
    must(sheaf_dot_f64(v[0].data, v[1].data, v->shape[0], &dot));
    return dot;
}

static double ten_decades(double normal, size_t i)
{
    return copysign(pow(10, -10 * ldexp((double)random_bits(), -64)), normal);
}
static double rarely_tiny(double normal, size_t i)
{
    return random_bits() % 1000 == 0 ? normal * 1e-200 : normal;
}
static double bell(double normal, size_t i)
{
    return exp(-pow(50 * ((double)i / AWKWARD_VALUES - 0.5), 2));
}
static double rows_of_bells(double normal, size_t i)
{
    return exp(-pow(0.3 * ((double)(i % 100) - 50), 2));
}
static double tiny(double normal, size_t i) { return normal * 1e-150; }
static double half_zeros(double normal, size_t i) { return fmax(normal, 0); }

static void compare_awkward_data(void)
{
    static const struct {
        const char *name;
        double (*value)(double normal, size_t i);
        double target;
    } kinds[] = {{"ten decades", ten_decades, 0.4}, {"one in 1,000 tiny", rarely_tiny, 0.4},
                 {"a Gaussian bell", bell, 0.4},    {"near 1e-150", tiny, 0.4},
                 {"half zeros", half_zeros},        {"a bell in each 100 values", rows_of_bells}};
    comparison list[sizeof kinds / sizeof *kinds];
    const sheaf_view ordinary[] = {normal_values(AWKWARD_VALUES), normal_values(AWKWARD_VALUES)};
    timed *peer = new_case("normal values", exact_dot, ordinary, sizeof ordinary);
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        const sheaf_view pair[] = {normal_values(AWKWARD_VALUES), normal_values(AWKWARD_VALUES)};
        for (size_t i = 0; i < 2 * (size_t)AWKWARD_VALUES; i++) {
            double *value = (double *)pair[i % 2].data + i / 2;
            *value = kinds[k].value(*value, i / 2);
        }
        list[k] = (comparison){kinds[k].name, new_case(kinds[k].name, exact_dot, pair, sizeof pair),
                               peer, kinds[k].target, OTHER_WORK};
    }
    compare("One thread, an exact dot product of 100,000 values", AWKWARD_VALUES, list,
            sizeof kinds / sizeof *kinds);
}

void suite_solver(void)
{
    static const double allowed_slowdowns[] = {6, 3.5, 2.5, 1.2};
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    for (size_t i = 0, count = 1000; i < sizeof allowed_slowdowns / sizeof *allowed_slowdowns;
         i++, count *= 10) {
        const sheaf_view pair[] = {normal_values(count), normal_values(count)};
        char title[96];
        (void)snprintf(title, sizeof title, "One thread, a dot product of %zu normal values",
                       count);
        COMPARE(title, (double)count,
                {"exact dot", new_case("exact dot", exact_dot, pair, sizeof pair),
                 new_case("a vector loop", native_dot, pair, sizeof pair), 1 / allowed_slowdowns[i],
                 1e-9});
    }
    compare_awkward_data();
    omp_set_num_threads(threads);
}
