#include "exact.h"

#include <string.h>

static bool next_passes(exact_parts *e)
{
    bool any = false;
    for (size_t part = 0; part < e->count; part++) {
        if (e->selections[part])
            must_work(sheaf_selection_next(e->selections[part], &e->passes[part]), NULL);
        any |= e->passes[part] != NULL;
    }
    return any;
}

void exact_begin(exact_parts *e, const sheaf_fn *fn)
{
    e->count = sheaf_fn_part_count(fn);
    for (size_t part = 0; part < e->count; part++) {
        const char *name = sheaf_fn_part_name(fn, part);
        if (strcmp(name, "quantiles") == 0)
            must_work(sheaf_selection_like(fn, part, &e->selections[part]), NULL);
        else if (strstr(name, "_quantiles"))
            note("--exact does not apply to %s, which stays an estimate", name);
    }
    if (!next_passes(e))
        note("--exact affects only quantiles, and there are none");
}

void exact_add(exact_parts *e, sheaf_ctx *ctx, const chunks *c)
{
    for (size_t part = 0; part < e->count; part++)
        if (e->passes[part])
            must_work(sheaf_acc_add_with(ctx, e->passes[part], c->columns[COLUMN_VALUES].view,
                                         &c->options),
                      NULL);
}

void exact_finish(exact_parts *e, sheaf_ctx *ctx, const options *o)
{
    options again = *o;
    again.quiet = true;
    while (next_passes(e)) {
        chunks c;
        chunks_open(&c, &again, o->operands + 1, o->operand_count - 1);
        while (chunks_next(&c))
            exact_add(e, ctx, &c);
        chunks_close(&c);
    }
}

void exact_free(exact_parts *e)
{
    for (size_t part = 0; part < e->count; part++)
        sheaf_selection_free(e->selections[part]);
}
