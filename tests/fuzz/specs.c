/* The first byte chooses a type, and the rest is tried as the spec of a function and of a
 * context. */
#include "fuzz.h"

static void try_function(const char *spec, sheaf_type type)
{
    static const uint64_t values[8] = {3, 0x7FF8000000000000, 1, 0x8000000000000000, 4, 1, 5, 9};
    const sheaf_view x = sheaf_array(type, values, 3);
    const sheaf_view y = sheaf_array(SHEAF_I64, values, 3);
    sheaf_fn *fn = NULL;
    sheaf_fn *again = NULL;
    sheaf_acc *acc = NULL;
    if (sheaf_fn_parse(spec, type, &fn) != SHEAF_OK)
        return;
    EXPECT(sheaf_fn_parse(sheaf_fn_describe(fn), type, &again) == SHEAF_OK);
    EXPECT(strcmp(sheaf_fn_describe(fn), sheaf_fn_describe(again)) == 0);
    EXPECT(sheaf_acc_create(fn, &acc) == SHEAF_OK);
    EXPECT(sheaf_acc_add_with(NULL, acc, x,
                              &(sheaf_add_options){sizeof(sheaf_add_options), .second = &y}) ==
           SHEAF_OK);
    if (has_few_results(fn))
        (void)sheaf_acc_extract(acc, &(sheaf_output){SHEAF_F64});
    sheaf_acc_free(acc);
    sheaf_fn_free(again);
    sheaf_fn_free(fn);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const sheaf_type types[] = {SHEAF_I32, SHEAF_I64, SHEAF_F32, SHEAF_F64,
                                       SHEAF_RECORD(16)};
    if (size == 0)
        return 0;
    char *spec = strndup((const char *)data + 1, size - 1);
    sheaf_ctx *ctx = NULL;
    try_function(spec, types[*data % (sizeof types / sizeof *types)]);
    if (sheaf_ctx_create(spec, &ctx) == SHEAF_OK)
        sheaf_ctx_free(ctx);
    free(spec);
    return 0;
}
