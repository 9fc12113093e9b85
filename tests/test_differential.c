/* Draws a function, a type, a view, axes, missing values, a split, contexts and a merge tree, and
 * compares with the oracles. SHEAF_CASES sets how many times. */
#include "support/cells.h"
#include "support/oracle.h"
#include "support/samples.h"

enum { MOST_PIECES = 8, K = 5 };

static const char *const specs[] = {"count",
                                    "sum",
                                    "min",
                                    "max",
                                    "argmin",
                                    "argmax",
                                    "mean",
                                    "variance",
                                    "stddev",
                                    "covariance",
                                    "weighted_sum",
                                    "weighted_mean",
                                    "weighted_variance",
                                    "norm1",
                                    "norm2",
                                    "max_abs",
                                    "correlation",
                                    "quantiles(7)",
                                    "frequencies",
                                    "distinct(6)",
                                    "histogram(edges=-1:0:50)",
                                    "binned_quantiles(at=0:0.3:1,bins=16)",
                                    "top(5)",
                                    "bottom(5)",
                                    "unique(5000)",
                                    "sample(5)",
                                    "tdigest(q=2)",
                                    "and",
                                    "or",
                                    "xor",
                                    "product"};
enum { FIRST_ON_CPU = 22, FIRST_ON_INTEGERS = 27 };

static sheaf_ctx *contexts[8];
static size_t context_count;

static sheaf_view rows_of(const layout *l, const strided *s, size_t first, size_t count)
{
    size_t shape[SHEAF_MAX_RANK];
    memcpy(shape, l->shape, sizeof shape);
    shape[0] = count;
    return sheaf_strided(s->type, s->memory + s->first + (ptrdiff_t)first * s->strides[0], l->rank,
                         shape, s->strides);
}

/* Some rows of a layout, with the options that keep their elements' indices. */
typedef struct piece {
    sheaf_view values, second, mask;
    sheaf_add_options options;
} piece;

/* Default indices count through the combined axes alone. */
static piece *piece_of(const layout *l, uint32_t axes, size_t first, size_t count)
{
    piece *p = scratch(sizeof *p);
    int64_t index_stride = axes & 1;
    *p = (piece){rows_of(l, &l->values, first, count), rows_of(l, &l->second, first, count),
                 rows_of(l, &l->mask, first, count), l->options};
    p->options.second = &p->second;
    p->options.mask = l->masked ? &p->mask : NULL;
    for (size_t axis = 1; axis < l->rank; axis++)
        index_stride *= axes >> axis & 1 ? (int64_t)l->shape[axis] : 1;
    if (first > 0) {
        p->options.first_valid_bit += first * (l->count / l->shape[0]);
        p->options.index_origin +=
            (int64_t)first * (l->options.index_strides ? l->index_strides[0] : index_stride);
    }
    return p;
}

static sheaf_ctx *some_context(bool may_offload)
{
    return may_offload && random_below(8) == 0 ? ctx : contexts[random_below(context_count)];
}

static sheaf_acc *disturbed(sheaf_acc *acc)
{
    if (random_below(4) == 0)
        OK(sheaf_acc_compact(acc));
    if (random_below(4) > 0)
        return acc;
    const saved s = encoded(acc);
    OK(sheaf_acc_decode(NULL, s.bytes, s.size, &acc));
    return kept_acc(acc);
}

static sheaf_acc *combine_somehow(const sheaf_fn *fn, const layout *l, bool may_offload)
{
    sheaf_acc *accs[MOST_PIECES] = {0};
    size_t count = 1 + random_below(MOST_PIECES);
    const size_t rows = l->rank > 0 ? l->shape[0] : 1;
    for (size_t i = 0; i < count; i++)
        accs[i] = empty_acc(fn);
    for (size_t first = 0, length; first < rows; first += length) {
        sheaf_acc **acc = &accs[random_below(count)];
        length = 1 + random_below(rows - first);
        const piece *p = piece_of(l, UINT32_MAX, first, length);
        OK(sheaf_acc_add_with(some_context(may_offload), *acc, p->values, &p->options));
        *acc = disturbed(*acc);
    }
    for (; count > 1; count--) {
        const size_t from = random_below(count);
        const sheaf_acc *other = disturbed(accs[from]);
        accs[from] = accs[count - 1];
        OK(sheaf_acc_merge(accs[random_below(count - 1)], other));
    }
    return accs[0];
}

static void check_counts(const char *spec, const sheaf_acc *acc, sheaf_view x, const number *sorted)
{
    size_t distinct = 0;
    size_t commonest = 0;
    for (size_t i = 0, copies = 0; i < x.shape[0]; i++) {
        copies = i > 0 && (sorted[i] == sorted[i - 1] || isnan(sorted[i - 1])) ? copies + 1 : 1;
        distinct += copies == 1;
        commonest = copies > commonest ? copies : commonest;
    }
    sheaf_acc *whole = empty_acc(sheaf_acc_fn(acc));
    OK(sheaf_acc_add(NULL, whole, x));
    assert_same_state(acc, whole);
    if (spec[0] == 'u' && distinct < 5000)
        SAME(result(acc, 0), distinct);
    if (spec[0] == 'f')
        assert_in_range(result(acc, 0), commonest, x.shape[0] <= 256 ? commonest : x.shape[0]);
}

static void check_list(const char *spec, const sheaf_acc *acc, const number *sorted, size_t n)
{
    const sheaf_output out = extracted(acc, 0);
    const bool is_digest = spec[1] == 'd';
    SAME(out.count, is_digest ? 2 : n < K ? n : K);
    for (size_t i = 0; i < out.count; i++) {
        const number found = element(out.type, out.data, i);
        if (spec[0] == 's')
            rank_distance(sorted, n, found, 0);
        else
            SAME(found, is_digest ? (double)sorted[i * (n - 1)] + 0.0
                                  : sorted[spec[0] == 't' ? n - 1 - i : i]);
    }
}

static void check_histogram(const sheaf_acc *acc, sheaf_view x)
{
    int64_t counts[2] = {0};
    for (size_t i = 0; i < x.shape[0]; i++) {
        const double value = (double)element(x.type, x.data, i);
        counts[value >= 0] += value >= -1 && value <= 50;
    }
    assert_results(acc, 0, sheaf_array(SHEAF_I64, counts, 2));
}

static void check_bins(const sheaf_acc *acc, sheaf_view x, const number *sorted)
{
    const number aimed = sorted[(3 * x.shape[0] + 9) / 10 - 1];
    sheaf_output low = room_for(SHEAF_F64, 1);
    sheaf_output high = room_for(SHEAF_F64, 1);
    sheaf_acc *whole = empty_acc(sheaf_acc_fn(acc));
    OK(sheaf_acc_add(NULL, whole, x));
    assert_same_state(acc, whole);
    OK(sheaf_quantiles_bounds(acc, 0, &(double){0.3}, 1, &low, &high));
    assert_true(isnan(aimed) ? isnan(*(double *)high.data)
                             : *(double *)low.data <= aimed && aimed <= *(double *)high.data);
}

static void check(const char *spec, const sheaf_acc *acc, kept_elements k)
{
    const size_t n = k.values.shape[0];
    double real = 0;
    SAME(sheaf_acc_count(acc), n);
    if (n == 0) {
        assert_same_results(acc, empty_acc(sheaf_acc_fn(acc)));
    } else if (strcmp(spec, "count") == 0) {
        SAME(result(acc, 0), n);
    } else if (strstr(spec, "arg")) {
        SAME(result(acc, 0), lowest_index_of(spec + strlen("arg"), k));
    } else if (strstr("min max and or xor product", spec)) {
        SAME(result(acc, 0), oracle_fold(spec, k.values));
    } else if (spec[0] == 'q') {
        check_quantiles(acc, 0, sorted_numbers(k.values), 0.01);
    } else if (spec[0] == 'h') {
        check_histogram(acc, k.values);
    } else if (strstr(spec, "binned")) {
        check_bins(acc, k.values, sorted_numbers(k.values));
    } else if (strchr("fdu", spec[0])) {
        check_counts(spec, acc, k.values, sorted_numbers(k.values));
    } else if (strchr(spec, '(')) {
        check_list(spec, acc, sorted_numbers(k.values), n);
    } else {
        OK(sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64, &real, 1}));
        SAME(real, strstr(spec, "norm") || strstr(spec, "abs") ? oracle_norm(spec, k.values)
                   : strcmp(spec, "correlation") == 0
                       ? oracle_correlation(k.values, k.second)
                       : oracle_moment(spec, k.values, k.second, 1, SHEAF_F64));
    }
}

static void one_case(size_t number)
{
    const sheaf_type type = nth_type(random_bits());
    const size_t which = random_below(is_float(type) ? FIRST_ON_INTEGERS : COUNT(specs));
    const bool is_moment = which > 5 && which < 17;
    const layout *l = random_layout(
        type, number % 500 == 0 && !is_moment ? 600000 : 1 << random_below(is_moment ? 9 : 13));
    const sheaf_fn *fn = parsed(specs[which], type);
    redraw(l, &l->values);
    if (random_below(4) == 0)
        redraw(l, &l->second);
    trying("case %zu: %s of %zu %s", number, specs[which], l->count, sheaf_type_name(type));
    check(specs[which], combine_somehow(fn, l, which < FIRST_ON_CPU || which >= FIRST_ON_INTEGERS),
          elements_kept(l));
}

/* Each piece of rows goes to the whole grid, or to a grid of its own that may be saved and opened,
 * and is then merged into its box. */
static void one_case_of_cells(size_t number)
{
    const layout *l = random_layout(nth_type(random_bits()), 4 << random_below(9));
    const sheaf_fn *fn = random_cell_fn(l->values.type);
    const uint32_t axes = (uint32_t)random_below(1 << l->rank);
    const bool splits_cells = l->rank > 0 && !(axes & 1);
    redraw(l, &l->values);
    trying("case %zu: %s of %zu %s, axes %x", number, sheaf_fn_describe(fn), l->count,
           sheaf_type_name(l->values.type), axes);
    const sorted_cells cells = cells_along(l, axes);
    sheaf_grid *whole = empty_grid(fn, cells.rank, cells.shape);
    for (size_t first = 0, rows = l->rank > 0 ? l->shape[0] : 1, length; first < rows;
         first += length) {
        size_t shape[SHEAF_MAX_RANK];
        length = 1 + random_below(rows - first);
        memcpy(shape, cells.shape, sizeof shape);
        shape[0] = splits_cells ? length : shape[0];
        const size_t origin[SHEAF_MAX_RANK] = {splits_cells ? first : 0};
        const piece *p = piece_of(l, axes, first, length);
        sheaf_grid *grid =
            splits_cells || random_below(2) ? empty_grid(fn, cells.rank, shape) : whole;
        OK(sheaf_grid_add(some_context(true), grid, p->values, axes, &p->options));
        if (grid != whole)
            OK(sheaf_grid_merge_box(whole, origin,
                                    random_below(3) ? grid : decoded_grid(encoded_grid(grid)), NULL,
                                    shape));
    }
    check_cells(fn, cells, grid_results(whole, SHEAF_F64));
}

static void random_cases_agree_with_the_oracles(void **state)
{
    static const char *const cpus[] = {"cpu:isa=scalar", "cpu:isa=avx2", "cpu:isa=avx512",
                                       "cpu:isa=neon", "cpu:threads=3"};
    const char *given = getenv("SHEAF_CASES");
    const size_t cases = given ? strtoull(given, NULL, 10) : 3600;
    for (size_t i = 0; i < COUNT(cpus); i++)
        context_count += sheaf_ctx_create(cpus[i], &contexts[context_count]) == SHEAF_OK;
    for (size_t number = 0; number < cases; number++) {
        (number % 6 == 5 ? one_case_of_cells : one_case)(number);
        test_end(state);
    }
    while (context_count > 0)
        sheaf_ctx_free(contexts[--context_count]);
}

RUN_TESTS(TEST(random_cases_agree_with_the_oracles))
