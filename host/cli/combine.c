/* sheaf combine */
#include "axes.h"
#include "commands.h"
#include "exact.h"
#include "output/print.h"
#include "output/save.h"

static void note_unweighted_parts(const sheaf_fn *fn)
{
    char names[SHEAF_MAX_PARTS * 24] = "";
    bool has_weights = false;
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++) {
        const char *name = sheaf_fn_part_name(fn, part);
        const size_t used = strlen(names);
        has_weights |= strncmp(name, "weighted_", strlen("weighted_")) == 0;
        if (!sheaf_fn_part_wants_second(fn, part))
            (void)snprintf(names + used, sizeof names - used, "%s%s", used > 0 ? ", " : "", name);
    }
    if (has_weights && *names != '\0')
        note("these parts ignore the weights: %s", names);
}

static void check_exact(const sheaf_fn *fn, const options *o)
{
    bool has_any = false;
    if (o->by || o->save)
        die(EXIT_USAGE, "--exact does not go with %s",
            o->by ? "--by" : "--save: only sketches merge");
    if (o->axis && strstr(sheaf_fn_describe(fn), "order=descending"))
        die(EXIT_USAGE,
            "--exact along axes does not take order=descending; list the probabilities with at=");
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++) {
        const char *name = sheaf_fn_part_name(fn, part);
        has_any |= can_be_exact(fn, part);
        if (strstr(name, "_quantiles"))
            note("--exact does not apply to %s, which stays an estimate", name);
    }
    if (!has_any)
        note("--exact affects only quantiles, and there are none");
}

/* Every function takes i64, so this finds a bad spec before any file is read. */
static void check_usage(const options *o)
{
    sheaf_fn *fn = NULL;
    if (o->operand_count == 0)
        die(EXIT_USAGE, "combine needs a SPEC, such as 'count,mean,max'; see sheaf --help");
    must_parse(sheaf_fn_parse(o->operands[0], SHEAF_I64, &fn));
    if (!o->with && sheaf_fn_wants_second(fn))
        die(EXIT_USAGE, "%s needs a second operand: give it with --with", sheaf_fn_describe(fn));
    if (o->with && !sheaf_fn_wants_second(fn))
        note("no function uses --with; perhaps you want weighted_mean, weighted_sum, "
             "weighted_quantiles or weighted_histogram");
    note_unweighted_parts(fn);
    if (o->keep_keys && !o->by)
        die(EXIT_USAGE, "--keep-keys needs --by");
    if (o->by && (o->axis || o->out || o->plot))
        die(EXIT_USAGE, "--by does not go with %s",
            o->axis  ? "--axis"
            : o->out ? "--out"
                     : "--plot");
    if (o->exact)
        check_exact(fn, o);
    if (o->plot && !o->axis)
        check_plot(fn, 0);
    sheaf_fn_free(fn);
    check_outputs(o, false);
}

static void combine_globally(sheaf_ctx *ctx, const sheaf_fn *fn, value_files *files)
{
    const options *o = files->options;
    sheaf_acc *acc = NULL;
    exact_parts exact = {0};
    chunks c;
    results r;
    must_work(sheaf_acc_create(fn, &acc), NULL);
    if (o->exact)
        exact_begin(&exact, fn);
    chunks_open(&c, files, NULL, false);
    while (chunks_next(&c)) {
        must_work(sheaf_acc_add_with(ctx, acc, c.views[ROLE_VALUES], &c.options), NULL);
        exact_add(&exact, ctx, &c);
    }
    chunks_close(&c);
    exact_finish(&exact, ctx, &c);
    note_missing(files, c.missing, c.earlier_values);
    if (sheaf_acc_count(acc) == 0 && c.earlier_values > 0) /* a max of -inf looks like a value */
        note("no value was left: all %zu were missing, masked out or NaN", c.earlier_values);
    if (o->save)
        save_state((state){acc}, o->save);
    results_of_acc(&r, acc, exact.selections);
    r.files = files;
    deliver_results(&r, acc, ctx, o);
    results_free(&r);
    exact_free(&exact);
    sheaf_acc_free(acc);
}

/* A missing key must get no row, so this adds only the others, with every value masked out. */
static void keep_present_keys(sheaf_ctx *ctx, sheaf_table *table, const chunks *c)
{
    const sheaf_type type = sheaf_table_key_type(table);
    block keys = {0};
    append_present(&keys, c->companions[ROLE_KEYS].elements, type);
    const uint64_t zero = 0;
    const ptrdiff_t repeated = 0;
    const sheaf_view none = sheaf_strided(SHEAF_U8, &zero, 1, &keys.count, &repeated);
    const sheaf_add_options options = {sizeof options, &none, &none, .keep_keys = 1};
    must_work(sheaf_table_add_with(
                  ctx, table,
                  type == SHEAF_STRING ? view_of_strings(&keys)
                                       : sheaf_array(type, keys.elements.bytes, keys.count),
                  sheaf_strided(c->files->type, &zero, 1, &keys.count, &repeated), &options),
              NULL);
    block_free(&keys);
}

static void combine_per_key(sheaf_ctx *ctx, const sheaf_fn *fn, value_files *files)
{
    const options *o = files->options;
    sheaf_table *table = NULL;
    chunks c;
    chunks_open(&c, files, NULL, false);
    const companion *keys = &c.companions[ROLE_KEYS];
    must_work(sheaf_table_create(fn, keys->source->type, &table), NULL);
    while (chunks_next(&c)) {
        c.options.keep_keys = o->keep_keys && count_missing(keys->elements) == 0;
        must_work(
            sheaf_table_add_with(ctx, table, c.views[ROLE_KEYS], c.views[ROLE_VALUES], &c.options),
            NULL);
        if (o->keep_keys && !c.options.keep_keys)
            keep_present_keys(ctx, table, &c);
    }
    note_missing(files, c.missing, c.earlier_values);
    chunks_close(&c);
    if (o->save)
        save_state((state){.table = table}, o->save);
    print_table(table, ctx, o);
    sheaf_table_free(table);
}

void run_combine(const options *o)
{
    sheaf_fn *fn = NULL;
    value_files files;
    check_usage(o);
    sheaf_ctx *ctx = context_for(o);
    prepare_pipes(o);
    value_files_open(&files, o);
    must_parse(sheaf_fn_parse(o->operands[0], files.type, &fn));
    (o->by ? combine_per_key : o->axis ? combine_along_axes : combine_globally)(ctx, fn, &files);
    value_files_close(&files);
    sheaf_fn_free(fn);
    sheaf_ctx_free(ctx);
}
