/* sheaf combine */
#include <inttypes.h>
#include <string.h>

#include "chunks.h"
#include "commands.h"
#include "exact.h"
#include "print.h"
#include "save.h"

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
    sheaf_fn_free(fn);
    if (o->keep_keys && !o->by)
        die(EXIT_USAGE, "--keep-keys needs --by");
    if (o->exact && (o->by || o->save))
        die(EXIT_USAGE, "--exact does not go with %s",
            o->by ? "--by" : "--save: only sketches merge");
    if (!o->save)
        return;
    check_save_path(o->save, o->mask);
    check_save_path(o->save, o->with);
    check_save_path(o->save, o->by);
    for (size_t i = 1; i < o->operand_count; i++)
        check_save_path(o->save, o->operands[i]);
}

static void combine_globally(sheaf_ctx *ctx, const sheaf_fn *fn, chunks *c, const options *o)
{
    sheaf_acc *acc = NULL;
    exact_parts exact = {0};
    must_work(sheaf_acc_create(fn, &acc), NULL);
    if (o->exact)
        exact_begin(&exact, fn);
    while (chunks_next(c)) {
        must_work(sheaf_acc_add_with(ctx, acc, c->columns[COLUMN_VALUES].view, &c->options), NULL);
        exact_add(&exact, ctx, c);
    }
    exact_finish(&exact, ctx, o);
    if (sheaf_acc_count(acc) == 0 && c->earlier_values > 0) /* a max of -inf looks like a value */
        note("no value was left: all %" PRIu64 " were masked out or NaN", c->earlier_values);
    if (o->save)
        save_acc(acc, o->save);
    print_results(acc, exact.selections, ctx, o);
    exact_free(&exact);
    sheaf_acc_free(acc);
}

static void combine_per_key(sheaf_ctx *ctx, const sheaf_fn *fn, chunks *c, const options *o)
{
    const column *keys = &c->columns[COLUMN_KEYS];
    sheaf_table *table = NULL;
    must_work(sheaf_table_create(fn, keys->type, &table), NULL);
    while (chunks_next(c))
        must_work(sheaf_table_add_with(ctx, table, keys->view, c->columns[COLUMN_VALUES].view,
                                       &c->options),
                  NULL);
    if (o->save)
        save_table(table, o->save);
    print_table(table, ctx, o);
    sheaf_table_free(table);
}

void run_combine(const options *o)
{
    sheaf_fn *fn = NULL;
    chunks c;
    check_usage(o);
    sheaf_ctx *ctx = context_for(o);
    if (o->exact)
        stream_keep_pipes();
    chunks_open(&c, o, o->operands + 1, o->operand_count - 1);
    must_parse(sheaf_fn_parse(o->operands[0], c.columns[COLUMN_VALUES].type, &fn));
    (o->by ? combine_per_key : combine_globally)(ctx, fn, &c, o);
    chunks_close(&c);
    sheaf_fn_free(fn);
    sheaf_ctx_free(ctx);
}
