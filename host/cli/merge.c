/* sheaf merge */
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "print.h"
#include "save.h"
#include "stream.h"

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

/* One or the other. */
typedef struct saved {
    sheaf_acc *acc;
    sheaf_table *table;
} saved;

static saved load(const char *path)
{
    saved s = {NULL, NULL};
    size_t size = 0;
    char *bytes = read_saved(path, &size);
    sheaf_status status = sheaf_acc_decode(NULL, bytes, size, &s.acc);
    if (status == SHEAF_ERR_MISMATCH)
        status = sheaf_table_decode(NULL, bytes, size, &s.table);
    if (status != SHEAF_OK)
        die(EXIT_BAD_INPUT, "%s: %s", path, sheaf_last_error());
    free(bytes);
    return s;
}

static void unload(saved s)
{
    sheaf_acc_free(s.acc);
    sheaf_table_free(s.table);
}

static const sheaf_fn *fn_of(saved s)
{
    return s.acc ? sheaf_acc_fn(s.acc) : sheaf_table_fn(s.table);
}

static void check_types(saved first, saved next, const char *first_path, const char *next_path)
{
    const sheaf_type wanted = sheaf_fn_input_type(fn_of(first));
    const sheaf_type found = sheaf_fn_input_type(fn_of(next));
    if (found != wanted)
        die(EXIT_BAD_INPUT,
            "%s: cannot merge a state of %s into %s, of %s; save both with the same --type",
            next_path, sheaf_type_name(found), first_path, sheaf_type_name(wanted));
}

void run_merge(const options *o)
{
    if (o->operand_count == 0)
        die(EXIT_USAGE, "merge needs at least one saved state; see sheaf --help");
    const saved merged = load(o->operands[0]);
    for (size_t i = 1; i < o->operand_count; i++) {
        const saved next = load(o->operands[i]);
        if (!merged.acc != !next.acc)
            die(EXIT_BAD_INPUT, "%s: only one of it and %s is per key", o->operands[i],
                o->operands[0]);
        check_types(merged, next, o->operands[0], o->operands[i]);
        must_work(merged.acc ? sheaf_acc_merge(merged.acc, next.acc)
                             : sheaf_table_merge(merged.table, next.table),
                  o->operands[i]);
        unload(next);
    }
    const char *function = sheaf_fn_describe(fn_of(merged));
    if (o->operand_count > 1 && (strstr(function, "argmin") || strstr(function, "argmax")))
        note("an index counts within the input of the state that it came from");

    if (merged.acc && o->save)
        save_acc(merged.acc, o->save);
    else if (o->save)
        save_table(merged.table, o->save);
    if (merged.acc)
        print_results(merged.acc, NULL, NULL, o);
    else
        print_table(merged.table, NULL, o);
    unload(merged);
}
