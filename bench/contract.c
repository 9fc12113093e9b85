/* Moments, users' expressions, composition, strided input and small adds. */
#include <math.h>
#include <string.h>

#include "data.h"
#include "native.h"
#include "plain.h"
#include "python.h"

SHEAF_BINARY_EXPRESSION(max_abs, double, 0, fabs(a) > fabs(b) ? fabs(a) : fabs(b))

enum { SEPARATE = 4, SIDE = 256, HALO = 2, PITCH = SIDE + 2 * HALO, FEW = 1000 };

static void large_input(sheaf_ctx *one)
{
    const sheaf_view x = normal_values(LARGE);
    timed *separate[SEPARATE] = {sheaf_case("count", one, x), sheaf_case("min", one, x),
                                 sheaf_case("max", one, x), sheaf_case("sum", one, x)};
    sheaf_fn *expression = NULL;
    must(max_abs(&expression));
    COMPARE("One thread, 2^25 normal f64 values", LARGE,
            {"exact variance", sheaf_case("variance", one, x),
             python_case("NumPy var", "variance", &x, 1), 2, 1e-9},
            {"a user's max of absolute values", acc_case("", one, expression, x), separate[2], 0.8,
             OTHER_WORK},
            {"count,min,max,sum", sheaf_case("count,min,max,sum", one, x),
             in_sequence("the four separately", separate, SEPARATE), 1.5, 0});
    sheaf_fn_free(expression);
}

static void strided_input(sheaf_ctx *one)
{
    const sheaf_view dense = normal_values((size_t)SIDE * SIDE * SIDE);
    double(*field)[PITCH][PITCH] = shared_array(PITCH * sizeof *field);
    for (size_t row = 0; row < (size_t)SIDE * SIDE; row++)
        memcpy(&field[HALO + row / SIDE][HALO + row % SIDE][HALO],
               (const double *)dense.data + row * SIDE, SIDE * sizeof(double));
    const sheaf_view interior =
        sheaf_strided(SHEAF_F64, &field[HALO][HALO][HALO], 3, (size_t[]){SIDE, SIDE, SIDE},
                      (ptrdiff_t[]){sizeof field[0], sizeof field[0][0], sizeof(double)});
    COMPARE("One thread, 256^3 values", (double)dense.shape[0],
            {"exact sum inside a halo of 2", sheaf_case("sum", one, interior),
             sheaf_case("sum", one, dense), 0.7, 0});
}

typedef struct single_adds {
    sheaf_acc *acc;
    const double *values;
    bool as_arrays;
} single_adds;

static double add_singly(void *data)
{
    const single_adds *s = data;
    double total = 0;
    sheaf_acc_reset(s->acc);
    for (size_t i = 0; i < FEW; i++)
        must(s->as_arrays ? sheaf_acc_add(NULL, s->acc, sheaf_array(SHEAF_F64, s->values + i, 1))
                          : sheaf_acc_add_one(s->acc, s->values + i));
    must(sheaf_acc_extract(s->acc, &(sheaf_output){SHEAF_F64, &total, 1, 0}));
    return total;
}

static double call_singly(void *data)
{
    double total = 0;
    for (size_t i = 0; i < FEW; i++)
        add_to(&total, ((const single_adds *)data)->values[i]);
    return total;
}

static void small_input(void)
{
    const sheaf_view x = normal_values(FEW);
    const single_adds one = {new_acc(function("sum", SHEAF_F64)), x.data, false};
    timed *call = new_case("a call that adds to a double", call_singly, &one, sizeof one);
    timed *whole = sheaf_case("sum", NULL, x);
    COMPARE("1,000 values, exact sum", FEW,
            {"reset, add, extract", whole, new_case("a scalar loop", scalar_sum, &x, sizeof x), 1,
             1e-9},
            {"reset, add, extract", whole, new_case("a vector loop", native_sum, &x, sizeof x), 0,
             1e-9},
            {"sheaf_acc_add_one", new_case("", add_singly, &one, sizeof one), call, 0.1, 1e-9},
            {"sheaf_acc_add of one value",
             new_case("", add_singly, &(single_adds){one.acc, x.data, true}, sizeof one), call, 0,
             1e-9});
}

enum { CHAINED_CALLS = 100 };

typedef struct chained_work {
    sheaf_view values;
    double (*sum)(void *view);
} chained_work;

static double exact_sum(void *view)
{
    const sheaf_view *x = view;
    double sum = 0;
    must(sheaf_sum_f64(x->data, x->shape[0], &sum));
    return sum;
}

/* Each call's address depends on the last call's sum, though the offset is always zero. So the
 * processor cannot overlap the calls, as it cannot in a solver's loop. */
static double sum_in_chain(void *data)
{
    const chained_work *c = data;
    sheaf_view x = c->values;
    double sum = 0;
    for (size_t call = 0; call < CHAINED_CALLS; call++) {
        x.data = (const double *)c->values.data + (int64_t)(sum * 0x1p-100);
        sum = c->sum(&x);
    }
    return sum;
}

static timed *chained_case(const char *name, sheaf_view x, double (*sum)(void *view))
{
    return new_case(name, sum_in_chain, &(chained_work){x, sum}, sizeof(chained_work));
}

static void chained_calls(const char *title, size_t count, double target)
{
    const sheaf_view x = normal_values(count);
    timed *exact = chained_case("", x, exact_sum);
    COMPARE(title, (double)(CHAINED_CALLS * count),
            {"sheaf_sum_f64", exact, chained_case("a scalar loop", x, scalar_sum), target, 1e-9},
            {"sheaf_sum_f64", exact, chained_case("a vector loop", x, native_sum), 0, 1e-9});
}

void suite_contract(void)
{
    sheaf_ctx *one = context("cpu:threads=1");
    large_input(one);
    strided_input(one);
    small_input();
    chained_calls("100 values, each call waiting for the last", 100, 0.8);
    chained_calls("1,000 values, each call waiting for the last", 1000, 3);
}
