#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "results.h"

void must(sheaf_status status)
{
    if (status != SHEAF_OK) {
        (void)fprintf(stderr, "%s\n", sheaf_last_error());
        exit(EXIT_FAILURE);
    }
}

typedef struct kept {
    struct kept *next;
    void *thing;
    void (*destroy)(void *thing);
} kept;

static kept *kept_things;

void *keep(void *thing, void (*destroy)(void *thing))
{
    kept *entry = malloc(sizeof *entry);
    if (!entry || !thing) {
        (void)fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    *entry = (kept){kept_things, thing, destroy};
    kept_things = entry;
    return thing;
}

const void *suite_mark(void) { return kept_things; }

void release_since(const void *mark)
{
    while (kept_things != mark) {
        kept *first = kept_things;
        kept_things = first->next;
        first->destroy(first->thing);
        free(first);
    }
}

void *keep_copy(const void *bytes, size_t size)
{
    return memcpy(keep(malloc(size), free), bytes, size);
}

static void free_ctx(void *ctx) { sheaf_ctx_free(ctx); }
static void free_fn(void *fn) { sheaf_fn_free(fn); }
static void free_acc(void *acc) { sheaf_acc_free(acc); }
static void free_grid(void *grid) { sheaf_grid_free(grid); }
static void free_table(void *table) { sheaf_table_free(table); }

sheaf_ctx *keep_ctx(sheaf_ctx *ctx) { return keep(ctx, free_ctx); }
sheaf_table *keep_table(sheaf_table *table) { return keep(table, free_table); }

sheaf_ctx *context(const char *spec)
{
    sheaf_ctx *ctx = NULL;
    must(sheaf_ctx_create(spec, &ctx));
    return keep_ctx(ctx);
}

const sheaf_fn *function(const char *spec, sheaf_type type)
{
    sheaf_fn *fn = NULL;
    must(sheaf_fn_parse(spec, type, &fn));
    return keep(fn, free_fn);
}

sheaf_acc *new_acc(const sheaf_fn *fn)
{
    sheaf_acc *acc = NULL;
    must(sheaf_acc_create(fn, &acc));
    return keep(acc, free_acc);
}

sheaf_grid *new_grid(const char *spec, size_t rank, const size_t *shape)
{
    sheaf_grid *grid = NULL;
    must(sheaf_grid_create(function(spec, SHEAF_F64), rank, shape, &grid));
    return keep(grid, free_grid);
}

timed *new_case(const char *name, double (*run)(void *data), const void *data, size_t data_size)
{
    timed made = {.run = run, .repeats = 1, .data = keep_copy(data, data_size)};
    (void)snprintf(made.name, sizeof made.name, "%s", name);
    return keep_copy(&made, sizeof made);
}

timed *with_results(sheaf_output *results, timed *one)
{
    one->results = results;
    return one;
}

/* Unlike new_results(), this uses no file descriptor, so a suite can have hundreds. */
static sheaf_output *private_results(size_t count)
{
    const sheaf_output out = {SHEAF_F64, keep(calloc(count, sizeof(double)), free), count, count};
    return keep_copy(&out, sizeof out);
}

typedef struct acc_work {
    sheaf_ctx *ctx;
    sheaf_acc *acc;
    sheaf_view values;
    sheaf_output *results;
    const sheaf_add_options *options;
} acc_work;

static double reset_add_extract(void *data)
{
    const acc_work *w = data;
    sheaf_acc_reset(w->acc);
    must(w->options ? sheaf_acc_add_with(w->ctx, w->acc, w->values, w->options)
                    : sheaf_acc_add(w->ctx, w->acc, w->values));
    must(sheaf_acc_extract(w->acc, w->results));
    return *(const double *)w->results->data;
}

timed *acc_case(const char *name, sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values)
{
    enum { MAX_RESULTS = 1024 };
    const acc_work w = {ctx, new_acc(fn), values, private_results(MAX_RESULTS)};
    return with_results(w.results, new_case(name, reset_add_extract, &w, sizeof w));
}

timed *sheaf_case(const char *spec, sheaf_ctx *ctx, sheaf_view values)
{
    return acc_case(spec, ctx, function(spec, values.type), values);
}

timed *case_with_options(const char *spec, sheaf_ctx *ctx, sheaf_view values,
                         sheaf_add_options options)
{
    timed *made = sheaf_case(spec, ctx, values);
    options.size = sizeof options;
    ((acc_work *)made->data)->options = keep_copy(&options, sizeof options);
    return made;
}

timed *named(const char *name, timed *one)
{
    (void)snprintf(one->name, sizeof one->name, "%s", name);
    return one;
}

typedef struct sequence {
    timed *const *cases;
    sheaf_output *answers;
} sequence;

static double run_sequence(void *data)
{
    const sequence *s = data;
    double *answers = s->answers->data;
    for (size_t i = 0; i < s->answers->count; i++)
        answers[i] = s->cases[i]->run(s->cases[i]->data);
    return answers[0];
}

timed *in_sequence(const char *name, timed *const *cases, size_t count)
{
    const sequence s = {keep_copy(cases, count * sizeof(timed *)), private_results(count)};
    return with_results(s.answers, new_case(name, run_sequence, &s, sizeof s));
}

/* A case that is in several comparisons is measured only once. */
static void measure_distinct_cases(const comparison *list, size_t count)
{
    timed **cases = keep(calloc(2 * count, sizeof(timed *)), free);
    size_t distinct = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        timed *one = i % 2 ? list[i / 2].peer : list[i / 2].subject;
        size_t place = 0;
        while (place < distinct && cases[place] != one)
            place++;
        if (one && place == distinct)
            cases[distinct++] = one;
    }
    shim_measure(cases, distinct);
}

static void record(const char *title, double items, const comparison *c)
{
    const char *path = getenv("SHEAF_RESULTS");
    if (!path)
        return;
    FILE *file = fopen(path, "a");
    const bool written =
        file && fprintf(file, "%s\t%s\t%s\t%.0f\t%g\t%g\t%g\n", title, c->work, c->peer->name,
                        items, c->subject->seconds, c->peer->seconds, c->target) > 0;
    must(file && fclose(file) == 0 && written
             ? SHEAF_OK
             : sheaf_fail(SHEAF_ERR_ARGUMENT, "cannot write SHEAF_RESULTS"));
}

void compare(const char *title, double items, const comparison *list, size_t count)
{
    measure_distinct_cases(list, count);
    printf("\n%s\n\n| Work | ns each | Peer | ns each | Speed ratio | Target "
           "|\n|---|--:|---|--:|--:|---|\n",
           title);
    for (const comparison *c = list; c < list + count; c++) {
        printf("| %s | %.3g | ", c->work, 1e9 * c->subject->seconds / items);
        if (!c->peer) {
            printf("not installed | | | |\n");
            continue;
        }
        const double ratio = c->peer->seconds / c->subject->seconds;
        check_answers(c);
        record(title, items, c);
        printf("%s | %.3g | %.2f | ", c->peer->name, 1e9 * c->peer->seconds / items, ratio);
        if (c->target > 0)
            printf("%.3g%s ", c->target, ratio >= c->target ? "" : ", missed");
        printf("|\n");
    }
    (void)fflush(stdout);
}
