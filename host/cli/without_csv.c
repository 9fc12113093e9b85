#include "input/formats.h"

void open_csv(source *s)
{
    die(EXIT_BAD_INPUT,
        "%s: this sheaf reads no columns of tables, since it was built without libcsv (Debian's "
        "libcsv-dev)",
        s->name);
}
