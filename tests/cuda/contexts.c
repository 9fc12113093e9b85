/* The stand-in's cards and contexts. */
#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

enum { MOST_PUSHED = 8 };

struct CUctx_st {
    int card;
};

pthread_mutex_t stand_in_lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primary[MOST_CARDS] = {{0}, {1}};
static _Thread_local CUcontext pushed[MOST_PUSHED];
static _Thread_local size_t depth;

#pragma weak driver

fault_plan *plan_of_faults(void)
{
    static fault_plan none;
    return &driver ? &driver : &none;
}

void die(const char *why)
{
    (void)fprintf(stderr, "the stand-in CUDA driver: %s\n", why);
    abort();
}

void *new_object(size_t size)
{
    void *object = calloc(1, size);
    if (!object)
        die("out of memory");
    plan_of_faults()->objects++;
    return object;
}

CUresult free_object(void *object)
{
    plan_of_faults()->objects--;
    free(object);
    return CUDA_SUCCESS;
}

CUcontext current_context(void) { return depth > 0 ? pushed[depth - 1] : NULL; }
int current_card(void) { return depth > 0 ? current_context()->card : -1; }

static int setting(const char *name, int usual)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : usual;
}

static int card_count(void) { return setting("STAND_IN_CARDS", MOST_CARDS); }

#define ANSWER(place, value) \
    (call_fails() ? CUDA_ERROR_UNKNOWN : (*(place) = (value), CUDA_SUCCESS))

CUresult cuInit(unsigned flags) { return card_count() > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDeviceGetCount(int *count) { return ANSWER(count, card_count()); }
CUresult cuCtxGetCurrent(CUcontext *context) { return ANSWER(context, current_context()); }

CUresult cuDriverGetVersion(int *version)
{
    *version = setting("STAND_IN_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == CUDA_ERROR_NO_DEVICE ? "the stand-in has no card" : "the stand-in refuses";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *card, int ordinal)
{
    return ordinal < card_count() ? ANSWER(card, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int room, CUdevice card)
{
    (void)snprintf(name, (size_t)room, "Stand-in %d", card);
    return call_fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice card)
{
    const size_t claimed = plan_of_faults()->memory_bytes;
    return ANSWER(bytes, claimed > 0 ? claimed : (size_t)4 << 30);
}

/* One multiprocessor, and no to every other question. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice card)
{
    return ANSWER(value, attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card)
{
    const CUresult result = ANSWER(context, &primary[card]);
    plan_of_faults()->objects += result == CUDA_SUCCESS;
    return result;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) { return free_object(NULL); }

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                     CUdevice card)
#else
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice card)
#endif
{
    *context = new_object(sizeof **context);
    (*context)->card = card;
    return cuCtxPushCurrent(*context);
}

CUresult cuCtxDestroy(CUcontext context)
{
    depth -= current_context() == context;
    return free_object(context);
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    if (depth == MOST_PUSHED)
        die("contexts are pushed and never popped");
    return ANSWER(&pushed[depth++], context);
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    if (depth == 0)
        die("there is no context to pop");
    *context = pushed[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *card)
{
    return depth > 0 ? ANSWER(card, current_card()) : CUDA_ERROR_INVALID_CONTEXT;
}

/* NVRTC asks for the driver's cache through this, and crashes if the call is missing. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) { return CUDA_ERROR_NOT_SUPPORTED; }
