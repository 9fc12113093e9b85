/* Constructors, the text form, and what bad input gets. */
#include "support/samples.h"

static void descriptions_parse_back(void **state)
{
    static const char *const specs[][2] = {
        {" sum ( mode = fast ) , count() ", "sum(mode=fast),count"},
        {"sum(mode=exact),stddev(ddof=0),covariance", "sum,stddev(ddof=0),covariance(ddof=1)"},
        {"quantiles(5)", "quantiles(5,epsilon=0.01,max_input=1000000000)"},
        {"quantiles(q=301,max_input=1e6,order=descending,defaults=no)",
         "quantiles(301,epsilon=0.0033222591362126247,max_input=1000000,order=descending,defaults="
         "no)"},
    };
    for (size_t i = 0; i < COUNT(specs); i++) {
        assert_string_equal(sheaf_fn_describe(parsed(specs[i][0], SHEAF_F32)), specs[i][1]);
        OK(sheaf_acc_merge(acc_of(specs[i][0], sheaf_array(SHEAF_F32, NULL, 0)),
                           empty_acc(parsed(specs[i][1], SHEAF_F32))));
    }
}

static void typed_constructors_make_the_same_functions(void **state)
{
    const sheaf_quantiles_options options = {.size = sizeof options, .epsilon = 0.02};
    sheaf_fn *made[7] = {NULL};
    OK(sheaf_fn_quantiles(SHEAF_I64, 9, &options, &made[0]));
    OK(sheaf_fn_of_field(made[0], SHEAF_RECORD(24), 8, &made[1]));
    OK(sheaf_quantiles_with_max_input(made[1], 5000, &made[2]));
    OK(sheaf_quantiles_with_epsilon(made[2], 0.5, &made[3]));
    OK(sheaf_fn_count(SHEAF_RECORD(24), &made[4]));
    OK(sheaf_fn_without_defaults(made[4], &made[5]));
    OK(sheaf_fn_compose((sheaf_fn *[]){made[3], made[5]}, 2, &made[6]));
    assert_string_equal(sheaf_fn_describe(made[0]),
                        "quantiles(9,epsilon=0.02,max_input=1000000000)");
    sheaf_acc *acc = empty_acc(made[6]);
    for (size_t i = 0; i < 7; i++)
        sheaf_fn_free(made[i]);

    const sheaf_fn *fn = sheaf_acc_fn(acc);
    assert_string_equal(sheaf_fn_describe(fn),
                        "quantiles(9,epsilon=0.5,max_input=5000,field=i64@8),count(defaults=no)");
    OK(sheaf_acc_merge(acc, empty_acc(parsed(sheaf_fn_describe(fn), SHEAF_RECORD(24)))));
    assert_string_equal(sheaf_fn_part_name(fn, 0), "quantiles");
    assert_int_equal(sheaf_fn_part_length(fn, 0), 9);
    assert_int_equal(sheaf_fn_part_type(fn, 1), SHEAF_I64);
    assert_null(sheaf_fn_part_name(fn, 2));
}

#define CHECK_HELPERS(suffix, type, sum_type)                                     \
    do {                                                                          \
        const type x[] = {5, -1, 4, 2, 3};                                        \
        type found[3];                                                            \
        sum_type sum = 0;                                                         \
        double mean = 0;                                                          \
        OK(sheaf_sum_##suffix(x, 5, &sum));                                       \
        OK(sheaf_mean_##suffix(x, 5, &mean));                                     \
        OK(sheaf_min_##suffix(x, 5, &found[0]));                                  \
        OK(sheaf_max_##suffix(x, 5, &found[1]));                                  \
        assert_true(sum == 13 && mean == 2.6 && found[0] == -1 && found[1] == 5); \
        OK(sheaf_quantiles_##suffix(x, 5, 3, found));                             \
        assert_true(found[0] == -1 && found[1] == 3 && found[2] == 5);            \
    } while (0)

static void helpers_do_the_common_jobs(void **state)
{
    int64_t integer = 0;
    double real = 0;
    CHECK_HELPERS(i32, int32_t, int64_t);
    CHECK_HELPERS(i64, int64_t, int64_t);
    CHECK_HELPERS(f32, float, double);
    CHECK_HELPERS(f64, double, double);
    OK(sheaf_sum_i32((int32_t[]){INT32_MAX, 1}, 2, &integer));
    SAME(integer, 0x1p31);
    OK(sheaf_sum_f64((double[]){1e100, 1, -1e100}, 3, &real));
    SAME(real, 1);
    FAILS(SHEAF_ERR_ARGUMENT, "null", sheaf_sum_f64(&real, 1, NULL));
}

static void a_composed_result_is_its_parts_in_a_row(void **state)
{
    double all[5];
    sheaf_output out = {SHEAF_F64, all, 5, 0};
    OK(sheaf_combine(NULL, parsed("count,quantiles(3),mean", SHEAF_I32), I32S(4, 1, 2, 7), &out));
    assert_int_equal(out.count, 5);
    assert_memory_equal(all, ((double[]){4, 1, 2, 7, 3.5}), sizeof all);
}

static void single_values_are_numbered_as_they_come(void **state)
{
    sheaf_acc *acc = empty_acc(parsed("argmax,sum", SHEAF_F32));
    for (size_t i = 0; i < 4; i++)
        OK(sheaf_acc_add_one(acc, &(float[]){1, 2, 8, 4}[i]));
    SAME(result(acc, 0), 2);
    SAME(result(acc, 1), 15);
}

static void bad_function_specs_name_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "lacks a function's name"},
        {"sum,", "lacks a function's name"},
        {"summ", "unknown function 'summ'"},
        {"sum(", "parenthesis"},
        {"sum()x", "unexpected 'x'"},
        {"sum(mode=quick)", "exact, fast"},
        {"sum(fast)", "unknown argument 'fast'"},
        {"min(k=1)", "unknown argument 'k'"},
        {"xor", "takes integers, not f64"},
        {"quantiles", "how many"},
        {"quantiles(1)", "from 2"},
        {"quantiles(2.5)", "whole number"},
        {"quantiles(-3)", "whole number"},
        {"quantiles(99999999999999999999)", "whole number"},
        {"quantiles(5,0.1)", "needs a name"},
        {"quantiles(5,epsilon=0)", "epsilon"},
        {"quantiles(5,epsilon=1)", "epsilon"},
        {"quantiles(5,epsilon=nan)", "epsilon"},
        {"quantiles(5,q=6)", "twice"},
        {"quantiles(5,epsilon=)", "empty"},
        {"variance(ddof=-1)", "ddof"},
        {"sum(field=f64)", "f64@8"},
        {"sum(field=f64@0)", "only records"},
    };
    sheaf_fn *fn = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        trying("%s", cases[i][0]);
        FAILS(SHEAF_ERR_ARGUMENT, cases[i][1], sheaf_fn_parse(cases[i][0], SHEAF_F64, &fn));
    }
    char *many = scratch(100000);
    for (size_t i = 0; i < 4 * 300 - 1; i++)
        many[i] = "min,"[i % 4];
    FAILS(SHEAF_ERR_ARGUMENT, "256 parts", sheaf_fn_parse(many, SHEAF_F64, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "longer than",
          sheaf_fn_parse(memset(many, ' ', 99999), SHEAF_F64, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "unknown type 77", sheaf_fn_parse("sum", (sheaf_type)77, &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "does not fit",
          sheaf_fn_parse("sum(field=f64@5)", SHEAF_RECORD(12), &fn));
    FAILS(SHEAF_ERR_ARGUMENT, "cannot compose",
          sheaf_fn_compose((sheaf_fn *[]){parsed("sum", SHEAF_F64), parsed("sum", SHEAF_F32)}, 2,
                           &fn));
    assert_null(fn);
}

static void bad_context_specs_name_the_cause(void **state)
{
    static const char *const cases[][2] = {
        {"", "unknown context"},         {"gpu", "unknown context 'gpu'"},
        {"cpu+", "unknown context"},     {"cpu+cpu", "twice"},
        {"cpu:threads=0", "threads"},    {"cpu:isa=sse", "avx2"},
        {"cpu:cores=2", "threads, isa"}, {"opencl:x", "whole number"},
    };
    sheaf_ctx *made = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        trying("%s", cases[i][0]);
        FAILS(SHEAF_ERR_ARGUMENT, cases[i][1], sheaf_ctx_create(cases[i][0], &made));
    }
    FAILS(SHEAF_ERR_DEVICE, "no OpenCL device", sheaf_ctx_create("cpu+opencl:99", &made));
    FAILS(SHEAF_ERR_UNSUPPORTED, "not available",
          sheaf_ctx_create(strcmp(sheaf_cpu_isa(), "neon") != 0 ? "cpu:isa=neon" : "cpu:isa=avx2",
                           &made));
    assert_null(made);
}

static void null_pointers_are_refused(void **state)
{
    const sheaf_fn *fn = parsed("quantiles(3)", SHEAF_F64);
    sheaf_acc *acc = empty_acc(fn);
    sheaf_output out = {SHEAF_F64, NULL, 3, 0};
    FAILS(SHEAF_ERR_ARGUMENT, "spec is null", sheaf_fn_parse(NULL, SHEAF_F64, &(sheaf_fn *){NULL}));
    FAILS(SHEAF_ERR_ARGUMENT, "fn is null", sheaf_fn_sum(SHEAF_F64, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "ctx is null", sheaf_ctx_create("cpu", NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "fn is null", sheaf_acc_create(NULL, &acc));
    FAILS(SHEAF_ERR_ARGUMENT, "acc is null", sheaf_acc_add(ctx, NULL, F64S(1)));
    FAILS(SHEAF_ERR_ARGUMENT, "value is null", sheaf_acc_add_one(acc, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "other is null", sheaf_acc_merge(acc, NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "acc is null", sheaf_acc_compact(NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "out is null", sheaf_combine(ctx, fn, F64S(1), NULL));
    FAILS(SHEAF_ERR_ARGUMENT, "data of the output is null", sheaf_acc_extract(acc, &out));
    FAILS(SHEAF_ERR_ARGUMENT, "ranks is null", sheaf_quantiles_rank_error(acc, NULL));
    sheaf_acc_reset(NULL);
    sheaf_acc_free(NULL);
    sheaf_fn_free(NULL);
    sheaf_ctx_free(NULL);
}

static void a_refused_add_or_merge_changes_nothing(void **state)
{
    sheaf_acc *acc = acc_of("sum,argmin", F64S(1, 2));
    const sheaf_view x = F64S(3, 4);
    const sheaf_view longer = I32S(1, 1, 1);
    const size_t huge[8] = {1ULL << 40, 1ULL << 40};
    const size_t size = sizeof(sheaf_add_options);
    FAILS(SHEAF_ERR_ARGUMENT, "made for f64, and the values are f32",
          sheaf_acc_add(ctx, acc, F32S(1)));
    FAILS(SHEAF_ERR_ARGUMENT, "is null, with 2",
          sheaf_acc_add(ctx, acc, sheaf_array(SHEAF_F64, NULL, 2)));
    FAILS(SHEAF_ERR_ARGUMENT, "2^63",
          sheaf_acc_add(ctx, acc, sheaf_array(SHEAF_F64, x.data, SIZE_MAX)));
    FAILS(SHEAF_ERR_ARGUMENT, "2^63",
          sheaf_acc_add(ctx, acc, sheaf_strided(SHEAF_F64, x.data, 2, huge, (ptrdiff_t[]){0, 0})));
    FAILS(SHEAF_ERR_ARGUMENT, "is 8, and the limit is 7",
          sheaf_acc_add(ctx, acc, sheaf_strided(SHEAF_F64, x.data, 8, huge, NULL)));
    FAILS(SHEAF_ERR_ARGUMENT, "shape",
          sheaf_acc_add(ctx, acc, sheaf_strided(SHEAF_F64, x.data, 1, NULL, NULL)));
    FAILS(SHEAF_ERR_ARGUMENT, "sizeof",
          sheaf_acc_add_with(ctx, acc, x, &(sheaf_add_options){.skip_nan = 1}));
    FAILS(SHEAF_ERR_ARGUMENT, "u8 or i32",
          sheaf_acc_add_with(ctx, acc, x, &(sheaf_add_options){size, .mask = &x}));
    FAILS(SHEAF_ERR_ARGUMENT, "mask has 3",
          sheaf_acc_add_with(ctx, acc, x, &(sheaf_add_options){size, .mask = &longer}));
    FAILS(SHEAF_ERR_ARGUMENT, "operand has 3",
          sheaf_acc_add_with(ctx, acc, x, &(sheaf_add_options){size, .second = &longer}));
    FAILS(SHEAF_ERR_ARGUMENT, "indices",
          sheaf_acc_add_with(ctx, acc, x, &(sheaf_add_options){size, .index_origin = INT64_MAX}));
    FAILS(SHEAF_ERR_ARGUMENT, "itself", sheaf_acc_merge(acc, acc));
    FAILS(SHEAF_ERR_MISMATCH, "sum,argmax", sheaf_acc_merge(acc, acc_of("sum,argmax", x)));
    FAILS(SHEAF_ERR_MISMATCH, "i32", sheaf_acc_merge(acc, acc_of("sum,argmin", longer)));
    assert_same_state(acc, acc_of("sum,argmin", F64S(1, 2)));

    FAILS(SHEAF_ERR_MISMATCH, "epsilon=0.02",
          sheaf_acc_merge(acc_of("quantiles(3)", x), acc_of("quantiles(3,epsilon=0.02)", x)));
    FAILS(SHEAF_ERR_ARGUMENT, "second operand",
          sheaf_acc_add(ctx, empty_acc(parsed("covariance", SHEAF_F64)), x));
}

static void a_refused_extract_writes_nothing(void **state)
{
    const sheaf_acc *acc = acc_of("count,sum,quantiles(2)", I32S(INT32_MAX, 1));
    int32_t room[4] = {0};
    sheaf_output small = {SHEAF_F32, room, 3, 0};
    FAILS(SHEAF_ERR_CAPACITY, "needs 4", sheaf_acc_extract(acc, &small));
    assert_int_equal(small.count, 4);
    FAILS(SHEAF_ERR_OVERFLOW, "i32",
          sheaf_acc_extract(acc, &(sheaf_output){SHEAF_I32, room, 4, 0}));
    FAILS(SHEAF_ERR_ARGUMENT, "no part 3", sheaf_acc_extract_part(acc, 3, &small));
    FAILS(SHEAF_ERR_OVERFLOW, "u8", sheaf_acc_extract(acc, &(sheaf_output){SHEAF_U8, room, 4, 0}));
    FAILS(SHEAF_ERR_ARGUMENT, "string",
          sheaf_acc_extract(acc, &(sheaf_output){SHEAF_STRING, room, 4, 0}));
    FAILS(SHEAF_ERR_ARGUMENT, "mean gives f64",
          sheaf_acc_extract(acc_of("mean", I32S(1)), &(sheaf_output){SHEAF_I32, room, 4, 0}));
    FAILS(SHEAF_ERR_ARGUMENT, "from 0 to 1",
          sheaf_quantiles_at(acc, 2, (double[]){0.5, NAN}, 2, &small));
    FAILS(SHEAF_ERR_ARGUMENT, "not a quantile",
          sheaf_quantiles_at(acc, 1, (double[]){0.5}, 1, &small));
    FAILS(SHEAF_ERR_ARGUMENT, "no quantile",
          sheaf_quantiles_rank_error(acc_of("sum", I32S(1)), &(uint64_t){0}));
    assert_memory_equal(room, ((int32_t[4]){0}), sizeof room);
}

/* The check of the ABI passes a struct that has grown, so the old members' places are fixed
 * here. */
_Static_assert(offsetof(sheaf_add_options, mask) == 8 &&
                   offsetof(sheaf_add_options, second) == 16 &&
                   offsetof(sheaf_add_options, skip_nan) == 24 &&
                   offsetof(sheaf_add_options, index_origin) == 32 &&
                   offsetof(sheaf_add_options, index_strides) == 40 &&
                   offsetof(sheaf_add_options, fanout) == 48,
               "the options of 1.0 have moved");
_Static_assert(offsetof(sheaf_member_report, values) == 136 &&
                   offsetof(sheaf_member_report, bytes_to_device) == 144 &&
                   offsetof(sheaf_member_report, bytes_from_device) == 152 &&
                   offsetof(sheaf_member_report, kernel_seconds) == 160 &&
                   offsetof(sheaf_member_report, transfer_seconds) == 168 &&
                   offsetof(sheaf_member_report, failures) == 176 &&
                   offsetof(sheaf_member_report, values_handed_back) == 184 &&
                   offsetof(sheaf_member_report, last_failure) == 192,
               "the report of 1.0 has moved");

static void option_structs_may_be_older_or_newer(void **state)
{
    struct {
        sheaf_add_options known;
        uint64_t later;
    } newer = {{.size = sizeof newer, .skip_nan = 1}, 0};
    const sheaf_view x = F64S(1, NAN);
    sheaf_acc *acc = acc_with("count", x, &newer.known);
    SAME(result(acc, 0), 1);
    newer.later = 1;
    FAILS(SHEAF_ERR_UNSUPPORTED, "newer", sheaf_acc_add_with(ctx, acc, x, &newer.known));
    newer.known.size = offsetof(sheaf_add_options, skip_nan);
    SAME(result(acc_with("count", x, &newer.known), 0), 2);
}

RUN_TESTS(TEST(descriptions_parse_back), TEST(typed_constructors_make_the_same_functions),
          TEST(helpers_do_the_common_jobs), TEST(a_composed_result_is_its_parts_in_a_row),
          TEST(single_values_are_numbered_as_they_come), TEST(bad_function_specs_name_the_cause),
          TEST(bad_context_specs_name_the_cause), TEST(null_pointers_are_refused),
          TEST(a_refused_add_or_merge_changes_nothing), TEST(a_refused_extract_writes_nothing),
          TEST(option_structs_may_be_older_or_newer))
