/* Makes contexts from their specs. */
#include "dispatch/context.h"

#include <stdlib.h>
#include <string.h>

#include "core/last_error.h"
#include "sheaf/cuda.h"
#ifdef HAS_OPENCL
#include "sheaf/opencl.h"
#endif

static sheaf_ctx *ctx_allocate(void)
{
    sheaf_ctx *ctx = allocate(sizeof *ctx);
    if (ctx) {
        ctx->isa = best_isa();
        pthread_mutex_init(&ctx->reports, NULL);
    }
    return ctx;
}

void sheaf_ctx_free(sheaf_ctx *ctx)
{
    if (!ctx)
        return;
    for (size_t i = 0; i < ctx->device_count; i++)
        device_release(ctx->devices[i]);
    pthread_mutex_destroy(&ctx->reports);
    release(ctx);
}

static sheaf_status add_cpu(sheaf_ctx *ctx, arguments *args)
{
    size_t set = ctx->isa;
    if (ctx->has_cpu)
        return FAIL(SHEAF_ERR_ARGUMENT, "the context names cpu twice");
    argument_whole(args, "threads", 1, MOST_THREADS, &ctx->threads);
    argument_choice(args, "isa", isa_names, &set);
    TRY(arguments_finish(args));
    if (!isa_is_usable((isa)set))
        return FAIL(SHEAF_ERR_UNSUPPORTED,
                    "isa=%s is not available on this processor; its best is %s", isa_names[set],
                    sheaf_cpu_isa());
    ctx->has_cpu = true;
    ctx->isa = (isa)set;
    return SHEAF_OK;
}

static sheaf_status add_device(sheaf_ctx *ctx, const driver *of, arguments *args)
{
    uint64_t named = UINT64_MAX;
    size_t present = 0;
    arguments_name_first(args, "device");
    argument_whole(args, "device", 0, INT32_MAX, &named);
    TRY(args->status);

    size_t index = named;
    if (named == UINT64_MAX) {
        if (ctx->has_cpu && device_count(of, &present) == SHEAF_OK && present == 0)
            return SHEAF_OK;
        TRY(device_preferred(of, &index));
    }
    TRY(device_open(of, index, args, &ctx->devices[ctx->device_count]));
    ctx->device_count++;
    return SHEAF_OK;
}

/* Cuts at a plus sign, as strsep would, but not at one inside a number such as 1e+6. */
static char *next_member(char **rest)
{
    char *start = *rest;
    char *plus = strchr(start, '+');
    while (plus && plus[1] >= '0' && plus[1] <= '9')
        plus = strchr(plus + 1, '+');
    *rest = plus ? plus + 1 : NULL;
    if (plus)
        *plus = '\0';
    return start;
}

/* The CPU is added first, since it decides whether a missing device is an error. */
static sheaf_status add_members(sheaf_ctx *ctx, char *spec)
{
    struct {
        const char *kind;
        char *options;
    } devices[MOST_DEVICES];
    size_t count = 0;
    while (spec) {
        char *options = next_member(&spec);
        const char *kind = trimmed(strsep(&options, ":"));
        if (strcmp(kind, "cpu") == 0) {
            arguments args = arguments_split(kind, options);
            TRY(add_cpu(ctx, &args));
        } else if (strcmp(kind, "opencl") != 0 && strcmp(kind, "cuda") != 0) {
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "unknown context '%.80s': it is cpu, opencl, cuda, or several joined by +",
                        kind);
        } else if (count == MOST_DEVICES) {
            return FAIL(SHEAF_ERR_ARGUMENT, "a context has at most %d devices", MOST_DEVICES);
        } else {
            devices[count].kind = kind;
            devices[count++].options = options;
        }
    }
    for (size_t i = 0; i < count; i++) {
        arguments args = arguments_split(devices[i].kind, devices[i].options);
        TRY(add_device(ctx, strcmp(devices[i].kind, "cuda") == 0 ? &cuda_driver : &opencl_driver,
                       &args));
    }
    return SHEAF_OK;
}

sheaf_status sheaf_ctx_create(const char *spec, sheaf_ctx **ctx)
{
    REQUIRE(spec);
    REQUIRE(ctx);
    char *text = NULL;
    TRY(spec_copy(spec, &text));
    sheaf_ctx *made = ctx_allocate();
    const sheaf_status status = made ? RECOVERING(add_members(made, text)) : SHEAF_ERR_MEMORY;
    release(text);
    if (status == SHEAF_OK)
        *ctx = made;
    else
        sheaf_ctx_free(made);
    return status;
}

static sheaf_status on_callers_queue(const driver *of, const char *kind, void *queue,
                                     const char *options, sheaf_ctx **ctx)
{
    char *text = NULL;
    TRY(spec_copy(options ? options : "", &text));
    arguments args = arguments_split(kind, text);
    sheaf_ctx *made = ctx_allocate();
    const sheaf_status status =
        made ? device_adopt(of, queue, &args, made->devices) : SHEAF_ERR_MEMORY;
    release(text);
    if (status != SHEAF_OK) {
        sheaf_ctx_free(made);
        return status;
    }
    made->device_count = 1;
    *ctx = made;
    return SHEAF_OK;
}

sheaf_status sheaf_ctx_from_stream(void *stream, const char *options, sheaf_ctx **ctx)
{
    REQUIRE(ctx);
    return on_callers_queue(&cuda_driver, "cuda", stream, options, ctx);
}

#ifdef HAS_OPENCL
sheaf_status sheaf_ctx_from_queue(cl_command_queue queue, const char *options, sheaf_ctx **ctx)
{
    REQUIRE(queue);
    REQUIRE(ctx);
    return on_callers_queue(&opencl_driver, "opencl", queue, options, ctx);
}
#endif

sheaf_status ctx_resolve(sheaf_ctx **ctx)
{
    static sheaf_ctx *_Atomic shared;
    if (!*ctx)
        *ctx = atomic_load_explicit(&shared, memory_order_acquire);
    if (*ctx)
        return SHEAF_OK;

    const char *spec = getenv("SHEAF_CONTEXT");
    sheaf_ctx *made = NULL;
    const sheaf_allocator callers = current_allocator();
    set_current_allocator((sheaf_allocator){0});
    const sheaf_status status = sheaf_ctx_create(spec && *spec ? spec : "cpu", &made);
    set_current_allocator(callers);
    if (status != SHEAF_OK)
        return FAIL(status, "the default context (SHEAF_CONTEXT): %s", sheaf_last_error());
    made->is_default = true;
    if (atomic_compare_exchange_strong(&shared, ctx, made))
        *ctx = made;
    else
        sheaf_ctx_free(made);
    return SHEAF_OK;
}

size_t ctx_threads(const sheaf_ctx *ctx)
{
    return ctx->threads ? ctx->threads : sheaf_cpu_threads();
}
