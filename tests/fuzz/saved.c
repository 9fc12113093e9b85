/* The input gets a good checksum. Whatever then decodes must be fit to use, and to save again. */
#include "core/checksum.h"
#include "fuzz.h"
#include "keyed/table.h"

enum { ROOM = 1 << 22 };
static _Alignas(double) unsigned char room[ROOM];

static void use_acc(sheaf_acc *acc)
{
    static const uint64_t values[600] = {1, 2, 3};
    const sheaf_fn *fn = sheaf_acc_fn(acc);
    const sheaf_type type = sheaf_fn_input_type(fn);
    const size_t count = sheaf_type_size(type) > 0 ? sizeof values / sheaf_type_size(type) : 0;
    const sheaf_view second = sheaf_strided(SHEAF_I64, values, 1, &count, &(ptrdiff_t){0});
    sheaf_acc *copy = NULL;
    size_t size = 0;
    for (int turn = 0; turn < 2 && sheaf_acc_encode(acc, room, ROOM, &size) == SHEAF_OK; turn++) {
        EXPECT(sheaf_acc_decode(fn, room, size, &copy) == SHEAF_OK);
        for (size_t part = 0; part < sheaf_fn_part_count(fn) && has_few_results(fn); part++)
            (void)sheaf_acc_extract_part(acc, part, &(sheaf_output){sheaf_fn_part_type(fn, part)});
        if (turn == 0 &&
            !strstr(sheaf_fn_describe(fn), "e-")) { /* a tiny epsilon rightly takes much memory */
            (void)sheaf_acc_merge(acc, copy);
            (void)sheaf_acc_add_with(
                NULL, acc, sheaf_array(type, values, count),
                &(sheaf_add_options){sizeof(sheaf_add_options), .second = &second});
        }
        sheaf_acc_free(copy);
    }
}

/* One value in windows that overlap a million times rightly gives a million rows. */
static bool has_few_rows(const sheaf_table *table)
{
    const windowing *w = &table->schema.windows;
    return !is_timed(&table->schema) || w->size / w->period <= 256;
}

static void use_table(sheaf_table *table)
{
    sheaf_table *copy = NULL;
    size_t size = 0;
    if (sheaf_table_encode(table, room, ROOM, &size) != SHEAF_OK)
        return;
    EXPECT(sheaf_table_decode(NULL, room, size, &copy) == SHEAF_OK);
    (void)sheaf_table_merge(table, copy);
    if (has_few_results(sheaf_table_fn(table)) && has_few_rows(table))
        (void)sheaf_table_extract_rows(
            NULL, table, &(sheaf_rows){sizeof(sheaf_rows), .results = &(sheaf_output){SHEAF_F64}});
    sheaf_table_free(copy);
}

static void use_grid(sheaf_grid *grid)
{
    const sheaf_fn *fn = sheaf_grid_fn(grid);
    sheaf_grid *copy = NULL;
    size_t size = 0;
    if (sheaf_grid_encode(grid, room, ROOM, &size) != SHEAF_OK)
        return;
    EXPECT(sheaf_grid_decode(NULL, room, size, &copy) == SHEAF_OK);
    if (!strstr(sheaf_fn_describe(fn), "e-"))
        (void)sheaf_grid_merge(grid, copy);
    if (has_few_results(fn))
        (void)sheaf_grid_extract(NULL, grid,
                                 &(sheaf_output){SHEAF_F64, room, ROOM / sizeof(double)});
    sheaf_grid_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint64_t checksum = checksum_of(data, size);
    unsigned char *sealed = malloc(size + sizeof checksum);
    sheaf_acc *acc = NULL;
    sheaf_table *table = NULL;
    sheaf_grid *grid = NULL;
    memcpy(sealed, data, size);
    memcpy(sealed + size, &checksum, sizeof checksum);
    if (sheaf_acc_decode(NULL, sealed, size + sizeof checksum, &acc) == SHEAF_OK)
        use_acc(acc);
    if (sheaf_table_decode(NULL, sealed, size + sizeof checksum, &table) == SHEAF_OK)
        use_table(table);
    if (sheaf_grid_decode(NULL, sealed, size + sizeof checksum, &grid) == SHEAF_OK)
        use_grid(grid);
    sheaf_acc_free(acc);
    sheaf_table_free(table);
    sheaf_grid_free(grid);
    free(sealed);
    return 0;
}
