/* Compiles a user's expression with NVRTC, which is opened only if there is one. */
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>

#include "device/cuda/calls.h"

// clang-format off
#define NVRTC_CALLS(X) \
    X(nvrtcCompileProgram) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcGetErrorString) \
    X(nvrtcGetPTX) X(nvrtcGetPTXSize) X(nvrtcGetProgramLog) X(nvrtcGetProgramLogSize)
// clang-format on

static struct {
    NVRTC_CALLS(CALL_MEMBER)
} nvrtc;

static library compiler;

static void load(void)
{
    static const char *const names[] = {NVRTC_CALLS(CALL_NAME) NULL};
    char file[32];
    (void)snprintf(file, sizeof file, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    compiler = library_load(file, names, &nvrtc);
}

static sheaf_status nvrtc_status(nvrtcResult result)
{
    return result == NVRTC_SUCCESS
               ? SHEAF_OK
               : FAIL(SHEAF_ERR_DEVICE, "NVRTC failed: %s", nvrtc.nvrtcGetErrorString(result));
}

/* The PTX, or else the log. */
static sheaf_status text_of(nvrtcProgram program, bool has_compiled, char **text)
{
    size_t size = 0;
    TRY(nvrtc_status(
        (has_compiled ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetProgramLogSize)(program, &size)));
    *text = allocate(size + 1);
    if (!*text)
        return SHEAF_ERR_MEMORY;
    TRY(nvrtc_status(
        (has_compiled ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetProgramLog)(program, *text)));
    return has_compiled
               ? SHEAF_OK
               : FAIL(SHEAF_ERR_DEVICE,
                      "NVRTC cannot compile the expression. The compiler's log:\n%s", *text);
}

sheaf_status cuda_compile(const program_recipe *recipe, char **ptx)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static const char architecture[] = "--gpu-architecture=" PTX_ARCHITECTURE;
    const char *const options[] = {"-w", "--fmad=false", architecture,
                                   width_of(recipe->element) == 4 ? "-DELEM_BITS=32"
                                                                  : "-DELEM_BITS=64",
                                   is_float(recipe->element) ? "-DELEM_FLOAT=1" : "-DELEM_FLOAT=0"};
    nvrtcProgram program = NULL;
    pthread_once(&once, load);
    if (!compiler.is_loaded)
        return FAIL(SHEAF_ERR_DEVICE, "an expression needs the CUDA toolkit's NVRTC: %s",
                    compiler.failure);
    char *source = allocate_text("%s%s", recipe->prelude, recipe->text->source);
    if (!source)
        return SHEAF_ERR_MEMORY;
    const nvrtcResult created =
        nvrtc.nvrtcCreateProgram(&program, source, "expression", 0, NULL, NULL);
    release(source);
    TRY(nvrtc_status(created));
    const bool has_compiled = nvrtc.nvrtcCompileProgram(program, sizeof options / sizeof *options,
                                                        options) == NVRTC_SUCCESS;
    const sheaf_status status = text_of(program, has_compiled, ptx);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}
