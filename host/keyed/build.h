/* Combines one add's input into a ledger of its own. The ledger starts empty, and is the caller's
 * to release even after a failure. */
#ifndef SHEAF_KEYED_BUILD_H
#define SHEAF_KEYED_BUILD_H

#include "keyed/rows.h"

sheaf_status build_on_cpu(sheaf_ctx *ctx, row_source *source, ledger *built);
sheaf_status build_on_device(sheaf_ctx *ctx, const schema *s, const input *in, ledger *built);

#endif
