/* Grouped values: by offsets, and along an axis. */
#include "support/layouts.h"
#include "support/oracle.h"
#include "support/samples.h"
#include "support/tables.h"

static void any_mix_of_empty_tiny_and_huge_groups(void **state)
{
    for (size_t round = 0; round < 12; round++) {
        const size_t groups = round < 2 ? round : 1 + random_below(1 << round);
        const sheaf_type type = nth_type(round);
        int64_t *offsets = scratch((groups + 1) * sizeof *offsets);
        offsets[0] = (int64_t)random_below(3);
        for (size_t g = 0; g < groups; g++)
            offsets[g + 1] =
                offsets[g] +
                (int64_t)random_below(random_below(groups) < 2 ? 200000 : 1 + random_below(2) * 40);
        const size_t count = offsets[groups] + 2;
        const char *data = samples(type, ORDINARY, count);
        sheaf_output results = {SHEAF_F64, scratch(24 * groups), 3 * groups, 0};
        OK(sheaf_combine_grouped(ctx, parsed("count,sum,max", type), sheaf_array(type, data, count),
                                 sheaf_array(SHEAF_I64, offsets, groups + 1), NULL, &results,
                                 NULL));
        SAME(results.count, 3 * groups);
        for (size_t g = 0; g < groups; g++) {
            const sheaf_view x = sheaf_array(type, data + offsets[g] * sheaf_type_size(type),
                                             offsets[g + 1] - offsets[g]);
            const double *found = (double *)results.data + 3 * g;
            SAME(found[0], x.shape[0]);
            SAME(found[1], oracle_moment("sum", x, x, 0, SHEAF_F64));
            if (x.shape[0] > 0)
                SAME(found[2], (double)oracle_fold("max", x));
        }
    }
}

static void lists_come_with_offsets(void **state)
{
    const double x[] = {5, 1, 9, 4, 7, 2};
    const sheaf_view backwards = sheaf_strided(SHEAF_F64, x + 5, 1, &(size_t){6}, &(ptrdiff_t){-8});
    sheaf_output results = {SHEAF_F64, scratch(64), 8, 0};
    sheaf_output offsets = {SHEAF_I32, scratch(16), 4, 0};
    const sheaf_fn *fn = parsed("quantiles(2),argmax", SHEAF_F64);
    FAILS(SHEAF_ERR_ARGUMENT, "result offsets",
          sheaf_combine_grouped(ctx, fn, backwards, I32S(0, 1, 1, 6), NULL, &results, NULL));
    OK(sheaf_combine_grouped(ctx, fn, backwards, I32S(0, 1, 1, 6), NULL, &results, &offsets));
    assert_column(results, F64S(2, 0, 1, 9, 3));
    assert_column(offsets, I32S(0, 2, 2, 5));
}

static void a_result_for_each_index_of_any_axis(void **state)
{
    for (size_t round = 0; round < 60; round++) {
        const layout *l =
            random_layout(nth_type(round), round % 20 == 0 && has_cpu() ? 400000 : 300);
        if (l->rank == 0)
            continue;
        const size_t axis = random_below(l->rank);
        const size_t levels = l->shape[axis];
        const sheaf_view mask = host_view(l, &l->mask);
        number *totals = scratch(2 * levels * sizeof *totals);
        sheaf_output results = {SHEAF_F64, scratch(16 * levels), 2 * levels, 0};
        sheaf_add_options options = l->options;
        size_t inner = 1;
        options.mask = l->masked ? &mask : NULL;
        OK(sheaf_combine_slices(ctx, parsed("count,max", l->values.type), host_view(l, &l->values),
                                axis, &options, &results, NULL));

        for (size_t later = axis + 1; later < l->rank; later++)
            inner *= l->shape[later];
        for (size_t i = 0; i < l->count; i++) {
            const number value = element(l->values.type, l->values.dense, i);
            number *own = totals + 2 * (i / inner % levels);
            if (keeps_value(l, i))
                own[1] = own[0]++ == 0 || value > own[1] ? (double)value : own[1];
        }
        for (size_t i = 0; i < 2 * levels; i++)
            if (i % 2 == 0 || totals[i - 1] > 0)
                SAME(element(SHEAF_F64, results.data, i), totals[i]);
    }
}

static void bad_offsets_are_named(void **state)
{
    const sheaf_fn *sum = parsed("sum", SHEAF_F64);
    const sheaf_view x = F64S(1, 2, 3);
    sheaf_output out = {SHEAF_F64, scratch(16), 2, 0};
    FAILS(SHEAF_ERR_ARGUMENT, "offset 2 falls to 1",
          sheaf_combine_grouped(ctx, sum, x, I32S(0, 2, 1), NULL, &out, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "offset 0 falls to -1",
          sheaf_combine_grouped(ctx, sum, x, I64S(-1, 2), NULL, &out, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "overruns the 3",
          sheaf_combine_grouped(ctx, sum, x, I32S(0, 4), NULL, &out, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "i32 or i64",
          sheaf_combine_grouped(ctx, sum, x, F64S(0, 3), NULL, &out, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "no axis 1", sheaf_combine_slices(ctx, sum, x, 1, NULL, &out, NULL));
    FAILS(SHEAF_ERR_CAPACITY, "3 are needed",
          sheaf_combine_slices(ctx, sum, x, 0, NULL, &out, NULL));
    SAME(*(double *)out.data, 0);
}

RUN_TESTS(TEST(any_mix_of_empty_tiny_and_huge_groups), TEST(lists_come_with_offsets),
          TEST(a_result_for_each_index_of_any_axis), TEST(bad_offsets_are_named))
