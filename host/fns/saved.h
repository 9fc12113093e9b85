/* The envelope that saved accumulators, tables and grids share; see docs/saved-state.md. */
#ifndef SHEAF_FNS_SAVED_H
#define SHEAF_FNS_SAVED_H

#include "core/fn.h"

typedef enum saved_kind { SAVED_ACC = 0, SAVED_TABLE = 2, SAVED_GRID = 4 } saved_kind;

/* Both run in the default floating-point mode. A writer runs twice, first to measure. */
typedef sheaf_status body_writer(const void *object, byte_writer *out);
typedef sheaf_status body_reader(const sheaf_fn *fn, byte_reader *in, void *result);

sheaf_status saved_write(saved_kind kind, const sheaf_fn *fn, body_writer *write_body,
                         const void *object, void *bytes, size_t capacity, size_t *size);

/* If `fn` is null, the function is parsed from the saved description. `read_body` must read the
 * body to its end. */
sheaf_status saved_read(saved_kind kind, const sheaf_fn *fn, body_reader *read_body, void *result,
                        const void *bytes, size_t size);

static inline sheaf_status require_end(const byte_reader *in)
{
    return in->left == 0 ? SHEAF_OK : CORRUPT("there are bytes after its end");
}

#endif
