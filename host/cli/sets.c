/* sheaf sets */
#include "commands.h"
#include "input/chunks.h"
#include "output/print.h"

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

/* Reads each file into a block, and gives a view of it. */
static void read_sets(value_files *files, block *members, sheaf_view *sets)
{
    chunks c;
    chunks_open(&c, files, NULL, false);
    while (chunks_next(&c))
        append_present(&members[c.next_file - 1], &c.values, files->type);
    note_missing(files, c.missing, c.earlier_values);
    chunks_close(&c);
    for (size_t i = 0; i < files->count; i++)
        sets[i] = sheaf_array(files->type, members[i].elements.bytes, members[i].count);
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
    value_files files;
    prepare_pipes(o);
    value_files_open(&files, o);
    block *members = zeroed(files.count, sizeof *members);
    sheaf_view *sets = zeroed(files.count, sizeof *sets);
    read_sets(&files, members, sets);
    if (o->count) {
        size_t count = 0;
        must_work(sheaf_sets_count(ctx, op, sets, files.count, &count), NULL);
        printf(o->json ? "{\"count\": %zu}\n" : "%zu\n", count);
    } else {
        print_members(ctx, op, sets, files.count, files.type, o->json);
    }
    for (size_t i = 0; i < files.count; i++)
        block_free(&members[i]);
    free(members);
    free(sets);
    value_files_close(&files);
    sheaf_ctx_free(ctx);
}
