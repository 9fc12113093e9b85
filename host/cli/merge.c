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

static sheaf_acc *load(const char *path)
{
    sheaf_acc *acc = NULL;
    size_t size = 0;
    char *bytes = read_saved(path, &size);
    if (sheaf_acc_decode(NULL, bytes, size, &acc) != SHEAF_OK)
        die(EXIT_BAD_INPUT, "%s: %s", path, sheaf_last_error());
    free(bytes);
    return acc;
}

void run_merge(const options *o)
{
    if (o->operand_count == 0)
        die(EXIT_USAGE, "merge needs at least one saved state; see sheaf --help");
    sheaf_acc *merged = load(o->operands[0]);
    for (size_t i = 1; i < o->operand_count; i++) {
        sheaf_acc *next = load(o->operands[i]);
        must_work(sheaf_acc_merge(merged, next), o->operands[i]);
        sheaf_acc_free(next);
    }
    if (o->save)
        save_acc(merged, o->save);
    print_results(merged, NULL, o);
    sheaf_acc_free(merged);
}
