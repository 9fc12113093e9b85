#include "bench.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

sheaf_ctx *context(const char *spec)
{
    sheaf_ctx *ctx = NULL;
    must(sheaf_ctx_create(spec, &ctx));
    return keep(ctx, free_ctx);
}

timed *new_case(const char *name, double (*run)(void *data), const void *data, size_t data_size)
{
    timed made = {.run = run, .repeats = 1, .data = keep_copy(data, data_size)};
    (void)snprintf(made.name, sizeof made.name, "%s", name);
    return keep_copy(&made, sizeof made);
}

typedef struct combining {
    sheaf_ctx *ctx;
    sheaf_acc *acc;
    sheaf_view values;
    const sheaf_add_options *options;
} combining;

static double combine(void *data)
{
    const combining *c = data;
    double results[1024];
    sheaf_output out = {SHEAF_F64, results, sizeof results / sizeof *results, 0};
    sheaf_acc_reset(c->acc);
    must(c->options ? sheaf_acc_add_with(c->ctx, c->acc, c->values, c->options)
                    : sheaf_acc_add(c->ctx, c->acc, c->values));
    must(sheaf_acc_extract(c->acc, &out));
    return results[out.count / 2];
}

timed *acc_case(const char *name, sheaf_ctx *ctx, const sheaf_fn *fn, sheaf_view values)
{
    combining c = {ctx, NULL, values};
    must(sheaf_acc_create(fn, &c.acc));
    keep(c.acc, free_acc);
    return new_case(name, combine, &c, sizeof c);
}

const sheaf_fn *function(const char *spec, sheaf_type type)
{
    sheaf_fn *fn = NULL;
    must(sheaf_fn_parse(spec, type, &fn));
    return keep(fn, free_fn);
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
    ((combining *)made->data)->options = keep_copy(&options, sizeof options);
    return made;
}

timed *named(const char *name, timed *one)
{
    (void)snprintf(one->name, sizeof one->name, "%s", name);
    return one;
}

typedef struct sequence {
    timed *const *cases;
    size_t count;
} sequence;

static double run_sequence(void *data)
{
    const sequence *s = data;
    for (size_t i = 0; i < s->count; i++)
        s->cases[i]->answer = s->cases[i]->run(s->cases[i]->data);
    return s->cases[s->count / 2]->answer;
}

timed *in_sequence(const char *name, timed *const *cases, size_t count)
{
    const sequence s = {keep_copy(cases, count * sizeof(timed *)), count};
    return new_case(name, run_sequence, &s, sizeof s);
}

static void measure_once_each(const comparison *list, size_t count)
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

static void check_answers(const comparison *c)
{
    const double ours = c->subject->answer;
    const double theirs = c->peer->answer;
    if (c->tolerance < 0 || fabs(ours - theirs) <= c->tolerance * fmax(1, fabs(theirs)))
        return;
    (void)fprintf(stderr, "%s gave %.17g, and %s gave %.17g\n", c->work, ours, c->peer->name,
                  theirs);
    exit(EXIT_FAILURE);
}

static void record(const char *title, double items, const comparison *c)
{
    const char *path = getenv("SHEAF_RESULTS");
    if (!path)
        return;
    FILE *file = fopen(path, "a");
    const bool written =
        file && fprintf(file, "%s\t%s\t%s\t%.0f\t%g\t%g\t%g\n", title, c->work, c->peer->name,
                        items, c->subject->seconds, c->peer->seconds, c->bar) > 0;
    must(file && fclose(file) == 0 && written
             ? SHEAF_OK
             : sheaf_fail(SHEAF_ERR_ARGUMENT, "cannot write SHEAF_RESULTS"));
}

void compare(const char *title, double items, const comparison *list, size_t count)
{
    measure_once_each(list, count);
    printf("\n%s\n\n| Work | ns each | Peer | ns each | Speed ratio | Bar "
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
        if (c->bar > 0)
            printf("%.3g%s ", c->bar, ratio >= c->bar ? "" : ", missed");
        printf("|\n");
    }
    (void)fflush(stdout);
}
