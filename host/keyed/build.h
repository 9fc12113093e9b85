/* Combines one add's input into a list of its own. The list starts empty, and is the caller's to
 * release even after a failure. */
#ifndef SHEAF_KEYED_BUILD_H
#define SHEAF_KEYED_BUILD_H

#include "dispatch/context.h"
#include "keyed/blocks.h"

sheaf_status build_on_cpu(sheaf_ctx *ctx, const keyed_input *source, block_list *built);
sheaf_status build_on_device(sheaf_ctx *ctx, const keyed_input *source, block_list *built);

#endif
