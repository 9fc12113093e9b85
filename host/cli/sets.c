/* sheaf sets */
#include <stdlib.h>
#include <string.h>

#include "chunks.h"
#include "commands.h"
#include "print.h"

static sheaf_set_op op_named(const char *name)
{
    static const char *const names[] = {"intersect",  "intersect-all", "except",
                                        "except-all", "union",         "union-all"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(name, names[i]) == 0)
            return (sheaf_set_op)(SHEAF_INTERSECT_DISTINCT + i);
    die(EXIT_USAGE,
        "OP must be intersect, intersect-all, except, except-all, union or union-all, not '%s'",
        name);
}

/* Reads the files end to end, and gives a view of each. The caller frees what this returns. */
static char *read_sets(chunks *c, sheaf_view *sets)
{
    const column *values = &c->columns[COLUMN_VALUES];
    const size_t width = sheaf_type_size(values->type);
    size_t *counts = zeroed(c->path_count, sizeof *counts);
    char *all = zeroed(1, width);
    for (size_t total = 0; chunks_next(c); total += c->length) {
        all = resized(all, (total + c->length) * width);
        memcpy(all + total * width, values->elements, c->length * width);
        counts[c->next_path - 1] += c->length;
    }
    for (size_t i = 0, first = 0; i < c->path_count; first += counts[i++])
        sets[i] = sheaf_array(values->type, all + first * width, counts[i]);
    free(counts);
    return all;
}

static void print_members(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *sets, size_t count,
                          sheaf_type type, bool json)
{
    sheaf_output out = {type};
    must_work(sheaf_sets_bound(op, sets, count, &out.capacity), NULL);
    out.data = zeroed(out.capacity, sheaf_type_size(type));
    must_work(sheaf_sets(ctx, op, sets, count, &out), NULL);
    if (json) {
        printf("{\"type\": \"%s\", \"count\": %zu, \"values\": [", sheaf_type_name(type),
               out.count);
        print_values(type, out.data, out.count, true);
        puts("]}");
    }
    for (size_t i = 0; !json && i < out.count; i++) {
        print_values(type, (char *)out.data + i * sheaf_type_size(type), 1, false);
        putchar('\n');
    }
    free(out.data);
}

void run_sets(const options *o)
{
    if (o->operand_count == 0)
        die(EXIT_USAGE, "sets needs an OP, such as intersect; see sheaf --help");
    const sheaf_set_op op = op_named(o->operands[0]);
    if (o->operand_count < 3 && op != SHEAF_UNION_ALL)
        die(EXIT_USAGE, "%s needs at least two files", o->operands[0]);
    sheaf_ctx *ctx = context_for(o);
    chunks c;
    chunks_open(&c, o, o->operands + 1, o->operand_count - 1);
    sheaf_view *sets = zeroed(c.path_count, sizeof *sets);
    char *elements = read_sets(&c, sets);
    if (o->count) {
        size_t members = 0;
        must_work(sheaf_sets_count(ctx, op, sets, c.path_count, &members), NULL);
        printf(o->json ? "{\"count\": %zu}\n" : "%zu\n", members);
    } else {
        print_members(ctx, op, sets, c.path_count, c.columns[COLUMN_VALUES].type, o->json);
    }
    chunks_close(&c);
    free(elements);
    free(sets);
    sheaf_ctx_free(ctx);
}
