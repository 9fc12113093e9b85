/* Exact quantiles along axes, against sorting. test_numpy.py checks every method against NumPy. */
#include <float.h>

#include "support/cells.h"
#include "support/distributions.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

enum { ASKED = 7, DENOMINATOR = 100 };
static const double probabilities[ASKED] = {0.5, 1, 0.28, 0, 0.99, 0.5, 0.07};

static sheaf_output answers(sheaf_view x, uint32_t axes, const sheaf_add_options *options,
                            sheaf_quantile_method method, sheaf_view asked, sheaf_type type)
{
    sheaf_output out = {type};
    const sheaf_status status =
        sheaf_exact_quantiles_axes(ctx, x, axes, options, asked.data, asked.shape[0], method, &out);
    if (out.count == 0) {
        OK(status);
        return out;
    }
    FAILS(SHEAF_ERR_CAPACITY, "needs", status);
    out = room_for(type, out.count);
    OK(sheaf_exact_quantiles_axes(ctx, x, axes, options, asked.data, asked.shape[0], method, &out));
    return out;
}

static sheaf_output picked(sheaf_view x, uint32_t axes, const sheaf_add_options *options)
{
    return answers(x, axes, options, SHEAF_QUANTILE_INVERTED_CDF,
                   sheaf_array(SHEAF_F64, probabilities, ASKED), x.type);
}

static void check_column(sheaf_output found, size_t cell, sheaf_view values,
                         const sheaf_view *weights)
{
    const size_t n = values.shape[0];
    const number *sorted = sorted_numbers(values);
    const number *weighted =
        weights ? oracle_weighted_quantiles(values, *weights, probabilities, ASKED) : NULL;
    for (size_t i = 0; i < ASKED; i++) {
        const size_t hundredths = (size_t)lround(probabilities[i] * DENOMINATOR);
        const number absent = is_float(found.type) ? NAN : 0;
        SAME(element(found.type, found.data, cell * ASKED + i),
             weights  ? (weighted ? weighted[i] : absent)
             : n == 0 ? absent
                      : sorted[hundredths == 0 ? 0 : (hundredths * n - 1) / DENOMINATOR]);
    }
}

static void any_layout_gives_each_cell_its_own_values(void **state)
{
    for (size_t round = 0; round < 300; round++) {
        const layout *l = random_layout(nth_type(round), round % 10 ? 600 : 20000);
        const uint32_t axes = (uint32_t)random_below((size_t)1 << l->rank);
        sheaf_add_options *options = all_options(l);
        options->second = NULL;
        if (l->options.skip_nan && is_float(l->second.type))
            continue; /* the oracle would drop the NaNs of the second operand too */
        trying("round %zu", round);
        const sorted_cells cells = cells_along(l, axes);
        const sheaf_output found = picked(host_view(l, &l->values), axes, options);
        SAME(found.count, cells.count * ASKED);
        for (size_t cell = 0; cell < cells.count; cell++)
            check_column(found, cell, cells.of[cell].values, NULL);
    }
}

/* Weights that a double holds, since the call rounds them to that. */
static sheaf_view real_weights(size_t count)
{
    const sheaf_view drawn = random_weights(count);
    for (size_t i = 0; !is_float(drawn.type) && i < count; i++)
        set_element(drawn.type, (void *)drawn.data, i,
                    fmodl(element(drawn.type, drawn.data, i), 0x1p53L));
    return drawn;
}

static sheaf_view kept_of_column(sheaf_view x, const uint8_t *mask, size_t first, size_t step,
                                 size_t length)
{
    const size_t width = sheaf_type_size(x.type);
    char *kept = scratch(length * width);
    size_t count = 0;
    for (size_t i = first; length > 0; i += step, length--)
        if (!mask || mask[i])
            memcpy(kept + count++ * width, (const char *)x.data + i * width, width);
    return sheaf_array(x.type, kept, count);
}

static void check_matrix(sheaf_view x, size_t rows, size_t columns, uint32_t axis, bool is_weighted)
{
    const uint8_t *mask = random_below(2) ? samples(SHEAF_U8, FEW_VALUES, rows * columns) : NULL;
    const sheaf_view flags = sheaf_strided(SHEAF_U8, mask, 2, (size_t[]){rows, columns}, NULL);
    const sheaf_view weights = real_weights(is_weighted ? rows * columns : 0);
    const sheaf_view second = is_weighted ? matrix(weights, rows, columns) : weights;
    const sheaf_add_options options = {sizeof options, mask ? &flags : NULL,
                                       is_weighted ? &second : NULL};
    trying("%zu x %zu %s along %u, with weights %d", rows, columns, sheaf_type_name(x.type), axis,
           is_weighted);
    const sheaf_output found = picked(matrix(x, rows, columns), 1U << axis, &options);
    const size_t cells = axis == 0 ? columns : rows;
    for (size_t cell = 0; cell < cells; cell += 1 + random_below(1 + cells / 20)) {
        const size_t first = axis == 0 ? cell : cell * columns;
        const size_t step = axis == 0 ? columns : 1;
        const size_t length = rows * columns / cells;
        const sheaf_view own = kept_of_column(weights, mask, first, step, is_weighted ? length : 0);
        check_column(found, cell, kept_of_column(x, mask, first, step, length),
                     is_weighted ? &own : NULL);
    }
}

static void short_and_middling_columns(void **state)
{
    static const size_t shapes[][2] = {{1, 40},   {9, 1100}, {120, 1300}, {256, 17},
                                       {257, 33}, {513, 35}, {3000, 50},  {9000, 17}};
    for (size_t round = 0; round < 4 * COUNT(shapes); round++) {
        const size_t *shape = shapes[round / 4];
        const sheaf_view x =
            random_view(nth_type(random_below(100)), (distribution)random_below(DISTRIBUTIONS),
                        shape[0] * shape[1]);
        check_matrix(x, shape[round % 2], shape[1 - round % 2], round % 2, round % 4 >= 2);
    }
}

/* One outlier puts all the rest in one bucket, which is then divided again. */
static void columns_too_long_to_copy(void **state)
{
    enum { LENGTH = 135000 };
    for (distribution d = 0; d < DISTRIBUTIONS; d++) {
        const size_t columns = d == DRIFTING ? 2 : 1;
        const sheaf_view x = random_view(d == ORDINARY ? SHEAF_I64 : nth_type(random_below(100)), d,
                                         LENGTH * columns);
        if (d == ORDINARY)
            set_element(x.type, (void *)x.data, 5, 0x1p62L);
        check_matrix(x, LENGTH, columns, 0, false);
        if (d <= FEW_VALUES || d == SPECIALS)
            check_matrix(x, LENGTH, columns, 0, true);
    }
}

static void every_value_can_be_asked_for(void **state)
{
    enum { LENGTH = 140001 };
    const sheaf_view x = random_view(SHEAF_F32, ORDINARY, LENGTH);
    const number *sorted = sorted_numbers(x);
    const sheaf_view equal =
        sheaf_strided(SHEAF_F64, &(double){0.1}, 1, &(size_t){LENGTH}, &(ptrdiff_t){0});
    double *asked = scratch(LENGTH * sizeof *asked);
    for (size_t i = 0; i < LENGTH; i++)
        asked[i] = (double)(LENGTH - i) / LENGTH;
    for (size_t weighs = 0; weighs < 2; weighs++) {
        const sheaf_add_options options = {sizeof options, .second = weighs ? &equal : NULL};
        const sheaf_output out = answers(x, 1, &options, SHEAF_QUANTILE_INVERTED_CDF,
                                         sheaf_array(SHEAF_F64, asked, LENGTH), SHEAF_F32);
        for (size_t i = 0; i < LENGTH; i++)
            SAME(((const float *)out.data)[i], sorted[LENGTH - 1 - i]);
    }
}

static sheaf_output linear(sheaf_view x, sheaf_view asked)
{
    return answers(x, 1, NULL, SHEAF_QUANTILE_LINEAR, asked, SHEAF_F64);
}

static void interpolation_gives_no_nan_and_does_not_overflow(void **state)
{
    int64_t squares[20000];
    for (int64_t i = 0; i < 20000; i++)
        squares[i] = (i + 1) * (i + 1);
    assert_column(linear(sheaf_array(SHEAF_I64, squares, 20000), F64S(0.5)), F64S(100010000.5));
    assert_column(linear(F64S(-INFINITY, 1, INFINITY), F64S(0, 0.25, 0.5, 0.75, 1)),
                  F64S(-INFINITY, -INFINITY, 1, INFINITY, INFINITY));
    assert_column(linear(F64S(INFINITY, -INFINITY), F64S(0.25, 0.75)), F64S(-INFINITY, INFINITY));
    assert_column(linear(F64S(INFINITY, INFINITY), F64S(0.5)), F64S(INFINITY));
    assert_column(linear(F64S(DBL_MAX, -DBL_MAX), F64S(0.5, 0.75)), F64S(0, DBL_MAX / 2));
    assert_column(linear(F32S(-NAN, 1, 3), F64S(0.25, 0.5, 0.75)), F64S(2, 3, NAN));
    assert_column(linear(I64S(INT64_MIN, INT64_MAX), F64S(0.75)), F64S(0x1p62));
    assert_column(linear(I64S(-(1LL << 60) - 1, (1LL << 60) + 1), F64S(0.5)), F64S(0));
}

static void bad_calls_are_refused_and_write_nothing(void **state)
{
    const sheaf_view weights = matrix(F64S(1, 1, 1, -1), 2, 2);
    const sheaf_view x = matrix(I32S(1, 2, 300, 4), 2, 2);
    const sheaf_add_options weighted = {sizeof weighted, .second = &weights};
    const double half = 0.5;
    sheaf_output out = room_for(SHEAF_I8, 2);
    FAILS(SHEAF_ERR_ARGUMENT, "is negative",
          sheaf_exact_quantiles_axes(ctx, x, 2, &weighted, &half, 1, 0, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "only inverted_cdf",
          sheaf_exact_quantiles_axes(ctx, x, 2, &weighted, &half, 1, SHEAF_QUANTILE_LOWER, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "interpolated",
          sheaf_exact_quantiles_axes(ctx, x, 2, NULL, &half, 1, SHEAF_QUANTILE_LINEAR, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "no quantile method",
          sheaf_exact_quantiles_axes(ctx, x, 2, NULL, &half, 1, 13, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "no axis 2",
          sheaf_exact_quantiles_axes(ctx, x, 4, NULL, &half, 1, 0, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "probability 0",
          sheaf_exact_quantiles_axes(ctx, x, 2, NULL, &(double){NAN}, 1, 0, &out));
    FAILS(SHEAF_ERR_OVERFLOW, "300",
          sheaf_exact_quantiles_axes(ctx, x, 2, NULL, &half, 1, SHEAF_QUANTILE_HIGHER, &out));
    assert_memory_equal(out.data, "\0", 2);
}

RUN_TESTS(TEST(any_layout_gives_each_cell_its_own_values), TEST(short_and_middling_columns),
          TEST(columns_too_long_to_copy), TEST(every_value_can_be_asked_for),
          TEST(interpolation_gives_no_nan_and_does_not_overflow),
          TEST(bad_calls_are_refused_and_write_nothing))
