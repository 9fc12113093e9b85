/* Every operation on tables and windows, as each of their sizes grows. */
#include <stdio.h>

#include "data.h"
#include "growth.h"
#include "sheaf/transport.h"

typedef enum kind { KEYS, SLIDING, SESSIONS, KINDS } kind;
enum { ROWS, DISTINCT, OVERLAP, CALLS, SIZES };
enum { MAX_RESULTS = 1 << 23, PIECES = 4 };

/* Row i has the timestamp i. */
typedef struct fixture {
    sheaf_ctx *ctx;
    const sheaf_fn *fn;
    kind kind;
    size_t sizes[SIZES];
    const int64_t *keys, *times;
    const double *values;
    sheaf_table *table; /* of all the rows */
    void *saved;
    size_t saved_size;
    sheaf_output results;
} fixture;

/* A key's rows are `DISTINCT` apart on average, and so about one to a pane and two to a session. */
static sheaf_table *new_table(const fixture *f)
{
    const int64_t apart = (int64_t)f->sizes[DISTINCT];
    sheaf_table *made = NULL;
    must(f->kind == KEYS ? sheaf_table_create(f->fn, SHEAF_I64, &made)
         : f->kind == SESSIONS
             ? sheaf_windows_sessions(f->fn, SHEAF_I64, apart + 1, &made)
             : sheaf_windows_sliding(f->fn, SHEAF_I64, apart * (int64_t)f->sizes[OVERLAP], apart, 0,
                                     &made));
    return made;
}

static sheaf_table *with_rows(const fixture *f, sheaf_table *table, size_t first, size_t count)
{
    const sheaf_view keys = sheaf_array(SHEAF_I64, f->keys + first, count);
    const sheaf_view values = sheaf_array(SHEAF_F64, f->values + first, count);
    must(f->kind == KEYS
             ? sheaf_table_add(f->ctx, table, keys, values)
             : sheaf_windows_add(f->ctx, table, &keys,
                                 sheaf_array(SHEAF_I64, f->times + first, count), values, NULL));
    return table;
}

static void drain(fixture *f, sheaf_table *table, int64_t until)
{
    must(sheaf_windows_drain(f->ctx, table, until,
                             &(sheaf_rows){sizeof(sheaf_rows), .results = &f->results}));
}

static size_t some_row(const fixture *f) { return random_bits() % f->sizes[ROWS]; }

static void add_all(fixture *f) { sheaf_table_free(with_rows(f, new_table(f), 0, f->sizes[ROWS])); }
static void add_one(fixture *f) { with_rows(f, f->table, some_row(f), 1); }
static void count_rows(fixture *f) { must(sheaf_table_row_count(f->table, &(size_t){0})); }
static void measure_memory(fixture *f) { f->results.count = sheaf_table_memory(f->table); }
static void drain_nothing(fixture *f) { drain(f, f->table, 0); }
static void encode(fixture *f)
{
    must(sheaf_table_encode(f->table, f->saved, f->saved_size, &f->saved_size));
}

static void extract(fixture *f)
{
    must(sheaf_table_extract_rows(f->ctx, f->table,
                                  &(sheaf_rows){sizeof(sheaf_rows), .results = &f->results}));
}

static void look_up(fixture *f)
{
    const size_t row = some_row(f);
    sheaf_acc *found = NULL;
    must(f->kind == KEYS ? sheaf_table_lookup(f->table, f->keys + row, 8, &found)
                         : sheaf_windows_lookup(f->table, f->keys + row, 8, f->times[row], &found));
    sheaf_acc_free(found);
}

static void decode(fixture *f)
{
    sheaf_table *copy = NULL;
    must(sheaf_table_decode(f->fn, f->saved, f->saved_size, &copy));
    sheaf_table_free(copy);
}

static void split(fixture *f)
{
    sheaf_table *pieces[PIECES];
    must(sheaf_table_split(f->table, PIECES, pieces));
    for (size_t i = 0; i < PIECES; i++)
        sheaf_table_free(pieces[i]);
}

static void merge_twice(fixture *f)
{
    sheaf_table *table = new_table(f);
    must(sheaf_table_merge(table, f->table));
    must(sheaf_table_merge(table, f->table));
    sheaf_table_free(table);
}

static void drain_a_copy(fixture *f)
{
    sheaf_table *table = new_table(f);
    must(sheaf_table_merge(table, f->table));
    drain(f, table, INT64_MAX);
    sheaf_table_free(table);
}

/* A small table of windows is drained first, so that the merge must check for closed windows. */
static void merge_small_ones(fixture *f)
{
    const size_t each = f->sizes[ROWS] / f->sizes[CALLS];
    sheaf_table *table = new_table(f);
    for (size_t i = 0; i < f->sizes[CALLS]; i++) {
        sheaf_table *small = with_rows(f, new_table(f), i * each, each);
        if (f->kind != KEYS)
            drain(f, small, (int64_t)i - (int64_t)f->sizes[CALLS]);
        must(sheaf_table_merge(table, small));
        sheaf_table_free(small);
    }
    sheaf_table_free(table);
}

static void stream(fixture *f)
{
    const size_t each = f->sizes[ROWS] / f->sizes[CALLS];
    sheaf_table *table = new_table(f);
    for (size_t i = 0; i < f->sizes[CALLS]; i++) {
        with_rows(f, table, i * each, each);
        if (f->kind != KEYS)
            drain(f, table, (int64_t)(i * each));
    }
    sheaf_table_free(table);
}

/* `sizes` are those at n, and `grown` has a bit for each one that is larger at 10n. */
typedef struct scaling {
    const char *name;
    unsigned grown;
    size_t sizes[SIZES];
} scaling;

enum { BY_ROWS, BY_KEYS, BY_OVERLAP, BY_CALLS, BY_CALLS_OF_ONE_KEY, SCALINGS };
static const scaling scalings[SCALINGS] = {
    {"rows", 1 << ROWS, {100000, 1000, 2, 1}},
    {"rows and keys", 1 << ROWS | 1 << DISTINCT, {100000, 25000, 2, 1}},
    {"rows and windows a value", 1 << ROWS | 1 << OVERLAP, {10000, 1, 1000, 1}},
    {"calls and keys", 1 << ROWS | 1 << DISTINCT | 1 << CALLS, {10000, 2500, 2, 1000}},
    {"calls, of one key", 1 << ROWS | 1 << CALLS, {1000, 1, 2, 1000}}};

typedef struct operation {
    const char *name;
    void (*run)(fixture *f);
    enum { WITH_ROWS, WITH_ENTRIES, WITH_OVERLAP, NEVER, WITH_CALLS } grows;
    bool needs_windows;
} operation;

static const operation operations[] = {{"add", add_all, WITH_ROWS},
                                       {"add one row", add_one, NEVER},
                                       {"extract", extract, WITH_ENTRIES},
                                       {"row count", count_rows, WITH_ENTRIES},
                                       {"memory", measure_memory, NEVER},
                                       {"lookup", look_up, WITH_OVERLAP},
                                       {"encode", encode, WITH_ENTRIES},
                                       {"decode", decode, WITH_ENTRIES},
                                       {"split", split, WITH_ENTRIES},
                                       {"merge", merge_twice, WITH_ENTRIES},
                                       {"drain all", drain_a_copy, WITH_ENTRIES, true},
                                       {"drain nothing", drain_nothing, NEVER, true},
                                       {"merge small ones", merge_small_ones, WITH_CALLS},
                                       {"stream", stream, WITH_CALLS}};

typedef struct table_work {
    fixture fixture;
    const operation *operation;
} table_work;

static double run(void *data)
{
    table_work *w = data;
    w->operation->run(&w->fixture);
    return 0;
}

static timed *case_of(fixture f, const operation *op, const scaling *s, size_t factor)
{
    for (size_t i = 0; i < SIZES; i++)
        f.sizes[i] = s->sizes[i] * (s->grown >> i & 1 ? factor : 1);
    int64_t *times = shared_array(f.sizes[ROWS] * sizeof *times);
    for (size_t i = 0; i < f.sizes[ROWS]; i++)
        times[i] = (int64_t)i;
    f.times = times;
    f.keys = scattered_keys(f.sizes[ROWS], f.sizes[DISTINCT], 0).data;
    f.table = keep_table(with_rows(&f, new_table(&f), 0, f.sizes[ROWS]));
    if (op->run == encode || op->run == decode) {
        (void)sheaf_table_encode(f.table, NULL, 0, &f.saved_size);
        f.saved = shared_array(f.saved_size);
        encode(&f);
    }
    return new_case(op->name, run, &(table_work){f, op}, sizeof(table_work));
}

static bool is_flat(kind k, const operation *op, size_t by)
{
    return op->grows == NEVER || (op->grows == WITH_OVERLAP && by != BY_OVERLAP) ||
           (op->grows == WITH_ENTRIES && k == KEYS && by == BY_ROWS);
}

static void grow(fixture f, const char *spec, const operation *op)
{
    static const char *const kinds[KINDS] = {"table", "sliding", "sessions"};
    char work[96];
    (void)snprintf(work, sizeof work, "%s of %s: %s", kinds[f.kind], spec, op->name);
    for (size_t by = 0; by < SCALINGS; by++) {
        if ((by >= BY_CALLS) != (op->grows == WITH_CALLS) ||
            (by == BY_OVERLAP && f.kind != SLIDING))
            continue;
        const void *before = suite_mark();
        compare_growth(work, scalings[by].name, is_flat(f.kind, op, by),
                       case_of(f, op, &scalings[by], 1), case_of(f, op, &scalings[by], GROWTH));
        release_since(before);
    }
}

/* The two functions cover both layouts of cells: sum has narrow ones, and product packed ones. */
void growth_of_tables(void)
{
    static const char *const specs[] = {"sum", "product"};
    fixture f = {
        context("cpu:threads=1"), .values = normal_values(GROWTH * scalings->sizes[ROWS]).data,
        .results = {SHEAF_F64, shared_array(MAX_RESULTS * sizeof(double)), MAX_RESULTS, 0}};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        f.fn = function(specs[i], SHEAF_F64);
        for (f.kind = KEYS; f.kind < KINDS; f.kind++)
            for (size_t j = 0; j < sizeof operations / sizeof *operations; j++)
                if (f.kind != KEYS || !operations[j].needs_windows)
                    grow(f, specs[i], &operations[j]);
    }
}
