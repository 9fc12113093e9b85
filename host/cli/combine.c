/* sheaf combine */
#include "chunks.h"
#include "commands.h"
#include "print.h"
#include "save.h"

/* Every function takes i64, so this finds a bad spec before any file is read. */
static void check_usage(const options *o)
{
    sheaf_fn *fn = NULL;
    if (o->operand_count == 0)
        die(EXIT_USAGE, "combine needs a SPEC, such as 'count,mean,max'; see sheaf --help");
    must_parse(sheaf_fn_parse(o->operands[0], SHEAF_I64, &fn));
    if (!o->with && sheaf_fn_wants_second(fn))
        die(EXIT_USAGE, "%s needs a second operand: give it with --with", sheaf_fn_describe(fn));
    sheaf_fn_free(fn);
    if (!o->save)
        return;
    check_save_path(o->save, o->mask);
    check_save_path(o->save, o->with);
    for (size_t i = 1; i < o->operand_count; i++)
        check_save_path(o->save, o->operands[i]);
}

static void combine_globally(sheaf_ctx *ctx, const sheaf_fn *fn, chunks *c, const options *o)
{
    sheaf_acc *acc = NULL;
    must_work(sheaf_acc_create(fn, &acc), NULL);
    while (chunks_next(c))
        must_work(sheaf_acc_add_with(ctx, acc, c->columns[COLUMN_VALUES].view, &c->options), NULL);
    if (c->earlier_values == 0)
        note("the input has no values");
    if (o->save)
        save_acc(acc, o->save);
    print_results(acc, ctx, o);
    sheaf_acc_free(acc);
}

void run_combine(const options *o)
{
    sheaf_fn *fn = NULL;
    chunks c;
    check_usage(o);
    sheaf_ctx *ctx = context_for(o);
    chunks_open(&c, o, o->operands + 1, o->operand_count - 1);
    must_parse(sheaf_fn_parse(o->operands[0], c.columns[COLUMN_VALUES].type, &fn));
    combine_globally(ctx, fn, &c, o);
    chunks_close(&c);
    sheaf_fn_free(fn);
    sheaf_ctx_free(ctx);
}
