/* A context on the caller's own queue. Only a build with OpenCL has this file. */
#include "dispatch/context.h"
#include "sheaf/opencl.h"

sheaf_status sheaf_ctx_from_queue(cl_command_queue queue, const char *options, sheaf_ctx **ctx)
{
    REQUIRE(queue);
    REQUIRE(ctx);
    char *text = NULL;
    TRY(spec_copy(options ? options : "", &text));
    arguments args = arguments_split("opencl", text);
    sheaf_ctx *made = ctx_allocate();
    const sheaf_status status =
        made ? device_open_queue(queue, &args, &made->members[0].device) : SHEAF_ERR_MEMORY;
    release(text);
    if (status != SHEAF_OK) {
        sheaf_ctx_free(made);
        return status;
    }
    made->device_count = 1;
    *ctx = made;
    return SHEAF_OK;
}
