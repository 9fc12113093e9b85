/* sheaf merge */
#include "commands.h"
#include "output/print.h"
#include "output/save.h"

enum { FIRST_READ = 65536 };

/* Only a file that begins as a saved state is read to its end. */
static char *read_saved(const char *path, size_t *size)
{
    stream s;
    char *bytes = NULL;
    stream_open(&s, path);
    stream_rewind(&s, true);
    *size = 0;
    for (size_t capacity = FIRST_READ;; capacity *= 2) {
        bytes = resized(bytes, capacity);
        *size += stream_read(&s, bytes + *size, capacity - *size);
        if (*size < capacity || memcmp(bytes, "SHEAF", 5) != 0)
            break;
    }
    stream_close(&s);
    return bytes;
}

static state load(const char *path)
{
    state s = {0};
    size_t size = 0;
    char *bytes = read_saved(path, &size);
    sheaf_status status = sheaf_acc_decode(NULL, bytes, size, &s.acc);
    if (status == SHEAF_ERR_MISMATCH)
        status = sheaf_table_decode(NULL, bytes, size, &s.table);
    if (status == SHEAF_ERR_MISMATCH)
        status = sheaf_grid_decode(NULL, bytes, size, &s.grid);
    if (status != SHEAF_OK)
        die(EXIT_BAD_INPUT, "%s: %s", path, sheaf_last_error());
    free(bytes);
    return s;
}

static void unload(state s)
{
    sheaf_acc_free(s.acc);
    sheaf_table_free(s.table);
    sheaf_grid_free(s.grid);
}

static const sheaf_fn *fn_of(state s)
{
    return s.acc ? sheaf_acc_fn(s.acc) : s.table ? sheaf_table_fn(s.table) : sheaf_grid_fn(s.grid);
}

static void merge_into(state merged, const char *first_path, const char *path)
{
    const state next = load(path);
    const sheaf_type wanted = sheaf_fn_input_type(fn_of(merged));
    const sheaf_type found = sheaf_fn_input_type(fn_of(next));
    if (!merged.table != !next.table || !merged.grid != !next.grid)
        die(EXIT_BAD_INPUT, "%s: only one of it and %s is %s", path, first_path,
            merged.table || next.table ? "per key" : "a grid");
    if (found != wanted)
        die(EXIT_BAD_INPUT,
            "%s: cannot merge a state of %s into %s, of %s; save both with the same --type", path,
            sheaf_type_name(found), first_path, sheaf_type_name(wanted));
    must_work(merged.acc     ? sheaf_acc_merge(merged.acc, next.acc)
              : merged.table ? sheaf_table_merge(merged.table, next.table)
                             : sheaf_grid_merge(merged.grid, next.grid),
              path);
    unload(next);
}

static void deliver(state merged, const options *o)
{
    results r;
    if (merged.acc) {
        results_of_acc(&r, merged.acc, NULL);
    } else {
        layout cells = {sheaf_grid_rank(merged.grid)};
        memcpy(cells.shape, sheaf_grid_shape(merged.grid), cells.rank * sizeof *cells.shape);
        results_for_cells(&r, fn_of(merged), &cells);
        take_grid(&r, NULL, merged.grid, 0);
    }
    deliver_results(&r, merged.acc, NULL, o);
    results_free(&r);
}

void run_merge(const options *o)
{
    if (o->operand_count == 0)
        die(EXIT_USAGE, "merge needs at least one saved state; see sheaf --help");
    check_outputs(o, true);
    const state merged = load(o->operands[0]);
    if (merged.table && (o->out || o->plot))
        die(EXIT_USAGE, "%s does not take a table, which %s is", o->out ? "--out" : "--plot",
            o->operands[0]);
    if (o->plot)
        check_plot(fn_of(merged), merged.grid ? sheaf_grid_rank(merged.grid) : 0);
    for (size_t i = 1; i < o->operand_count; i++)
        merge_into(merged, o->operands[0], o->operands[i]);
    const char *function = sheaf_fn_describe(fn_of(merged));
    if (o->operand_count > 1 && (strstr(function, "argmin") || strstr(function, "argmax")))
        note("an index counts within the input of the state that it came from");

    if (o->save)
        save_state(merged, o->save);
    if (merged.table)
        print_table(merged.table, NULL, o);
    else
        deliver(merged, o);
    unload(merged);
}
