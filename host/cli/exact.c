#include "exact.h"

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

bool can_be_exact(const sheaf_fn *fn, size_t part)
{
    return strcmp(sheaf_fn_part_name(fn, part), "quantiles") == 0;
}

void exact_begin(exact_parts *e, const sheaf_fn *fn)
{
    e->count = sheaf_fn_part_count(fn);
    for (size_t part = 0; part < e->count; part++)
        if (can_be_exact(fn, part))
            must_work(sheaf_selection_like(fn, part, &e->selections[part]), NULL);
    next_passes(e);
}

void exact_add(exact_parts *e, sheaf_ctx *ctx, const chunks *c)
{
    for (size_t part = 0; part < e->count; part++)
        if (e->passes[part])
            must_work(sheaf_acc_add_with(ctx, e->passes[part], c->views[ROLE_VALUES], &c->options),
                      NULL);
}

void exact_finish(exact_parts *e, sheaf_ctx *ctx, const chunks *first_pass)
{
    while (next_passes(e)) {
        chunks c;
        chunks_open(&c, first_pass->files, first_pass->has_region ? &first_pass->region : NULL,
                    true);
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
