/* The driver's table, for CUDA. A buffer is a device pointer. */
#include "device/cuda/calls.h"

/* Two events, recorded before and after a command. Events are slow to create, so a connection
 * reuses its timers. */
typedef struct timer {
    CUevent start, end;
    struct timer *next;
} timer;

/* Sheaf has streams of its own, since a grid's cells may outlive the caller's. */
typedef struct connection {
    CUdevice card;
    int ordinal;
    CUcontext context; /* the card's primary one */
    bool is_current;
    CUstream caller_stream; /* null is the default stream */
    CUstream compute, uploads;
    timer *spare_timers;
} connection;

static sheaf_status count_cards(size_t *count)
{
    int found = 0;
    if (cuda_is_started())
        TRY_CU(cuDeviceGetCount, &found);
    *count = (size_t)found;
    return SHEAF_OK;
}

static sheaf_status describe(size_t index, traits *t)
{
    CUdevice card = 0;
    size_t count = 0;
    int processors = 0;
    int is_integrated = 0;
    TRY(cuda_start());
    TRY(count_cards(&count));
    if (index >= count)
        return FAIL(SHEAF_ERR_DEVICE, "there is no CUDA device %zu: the driver finds %zu", index,
                    count);
    *t =
        (traits){{.platform = "CUDA", .is_gpu = true, .has_f64 = true, .rounds_f32_division = true},
                 .keeps_subnormal_floats = true,
                 .has_wide_atomics = true,
                 .largest_group = LARGEST_GROUP};
    TRY_CU(cuDeviceGet, &card, (int)index);
    TRY_CU(cuDeviceGetName, t->info.name, sizeof t->info.name - 1, card);
    TRY_CU(cuDeviceTotalMem, &t->info.memory_bytes, card);
    TRY_CU(cuDeviceGetAttribute, &processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card);
    TRY_CU(cuDeviceGetAttribute, &is_integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, card);
    t->info.compute_units = (uint32_t)processors;
    t->info.shares_host_memory = is_integrated != 0;
    t->largest_allocation = t->info.memory_bytes;
    return SHEAF_OK;
}

/* The caller's own current context is put back afterwards. */
static sheaf_status enter(void *own)
{
    connection *c = own;
    TRY_CU(cuCtxPushCurrent, c->context);
    c->is_current = true;
    return SHEAF_OK;
}

static void leave(void *own)
{
    connection *c = own;
    if (c->is_current)
        cu.cuCtxPopCurrent(&(CUcontext){NULL});
    c->is_current = false;
}

static sheaf_status create_streams(connection *c)
{
    TRY(enter(c));
    TRY_CU(cuStreamCreate, &c->compute, CU_STREAM_NON_BLOCKING);
    TRY_CU(cuStreamCreate, &c->uploads, CU_STREAM_NON_BLOCKING);
    return SHEAF_OK;
}

static sheaf_status open_numbered(size_t index, void **made, traits *t)
{
    TRY(describe(index, t));
    connection *c = *made = allocate(sizeof *c);
    if (!c)
        return SHEAF_ERR_MEMORY;
    c->ordinal = (int)index;
    TRY_CU(cuDeviceGet, &c->card, c->ordinal);
    TRY_CU(cuDevicePrimaryCtxRetain, &c->context, c->card);
    const sheaf_status status = create_streams(c);
    leave(c);
    return status;
}

static sheaf_status ordinal_of(CUcontext context, size_t *index)
{
    CUdevice own = 0;
    CUdevice card = 0;
    TRY_CU(cuCtxPushCurrent, context);
    const CUresult result = cu.cuCtxGetDevice(&own);
    cu.cuCtxPopCurrent(&context);
    TRY(cu_status(result, "cuCtxGetDevice"));
    for (*index = 0;; ++*index) {
        TRY_CU(cuDeviceGet, &card, (int)*index);
        if (card == own)
            return SHEAF_OK;
    }
}

/* A default stream belongs to this thread's current card. If there is none, card 0 is used, as the
 * CUDA runtime does. */
static sheaf_status adopt(void *stream, void **made, traits *t)
{
    CUcontext context = NULL;
    size_t index = 0;
    TRY(cuda_start());
    if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
        TRY_CU(cuCtxGetCurrent, &context);
    else
        TRY_CU(cuStreamGetCtx, stream, &context);
    if (context)
        TRY(ordinal_of(context, &index));
    TRY(open_numbered(index, made, t));
    connection *c = *made;
    c->caller_stream = stream;
    if (context && context != c->context)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the stream is not in the primary context of card %zu, which is the one that "
                    "Sheaf uses",
                    index);
    return SHEAF_OK;
}

static void destroy_timer(timer *t)
{
    if (t->start)
        cu.cuEventDestroy(t->start);
    if (t->end)
        cu.cuEventDestroy(t->end);
    release(t);
}

static void close_connection(void *own)
{
    connection *c = own;
    while (c->spare_timers) {
        timer *t = c->spare_timers;
        c->spare_timers = t->next;
        destroy_timer(t);
    }
    if (c->uploads)
        cu.cuStreamDestroy(c->uploads);
    if (c->compute)
        cu.cuStreamDestroy(c->compute);
    if (c->context)
        cu.cuDevicePrimaryCtxRelease(c->card);
    release(c);
}

/* Checks that the card can reach an address, and gives the allocation that contains it. For an
 * unknown address the driver answers with zeros. */
static sheaf_status check_address(const connection *c, const char *role, CUdeviceptr address,
                                  CUdeviceptr *start, size_t *size)
{
    CUpointer_attribute asked[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    unsigned type = 0;
    unsigned is_managed = 0;
    int ordinal = 0;
    void *answers[] = {&type, &is_managed, &ordinal, start, size};
    TRY_CU(cuPointerGetAttributes, sizeof asked / sizeof *asked, asked, answers, address);
    if (!is_managed && type != CU_MEMORYTYPE_DEVICE)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the view of the %s covers %#llx, which is neither CUDA device memory nor "
                    "managed memory",
                    role, address);
    if (!is_managed && ordinal != c->ordinal)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the memory of the %s is on card %d, and the context is on card %d", role,
                    ordinal, c->ordinal);
    return SHEAF_OK;
}

/* A range may be reserved and only partly mapped, so the last byte is asked about too. */
static sheaf_status check_view(void *own, const stream *s, bool is_written)
{
    const CUdeviceptr first = (CUdeviceptr)s->buffer + (CUdeviceptr)s->covered.begin;
    const uint64_t size = (uint64_t)(s->covered.end - s->covered.begin);
    CUdeviceptr start = 0;
    size_t room = 0;
    TRY(check_address(own, s->role, first, &start, &room));
    if (size > room - (first - start))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the view of the %s covers bytes %llu to %llu of an allocation of %zu", s->role,
                    first - start, first - start + size, room);
    return check_address(own, s->role, first + size - 1, &start, &room);
}

static sheaf_status wait_for_caller(void *own)
{
    return cu_status(cu.cuStreamSynchronize(((connection *)own)->caller_stream),
                     "cuStreamSynchronize");
}

static sheaf_status allocate_buffer(void *own, size_t size, void **buffer)
{
    CUdeviceptr pointer = 0;
    TRY_CU(cuMemAlloc, &pointer, size);
    memcpy(buffer, &pointer, sizeof *buffer);
    return SHEAF_OK;
}

static void free_buffer(void *buffer) { cu.cuMemFree((CUdeviceptr)buffer); }

static sheaf_status pin(void *own, size_t size, void **pinned, char **bytes)
{
    TRY_CU(cuMemAllocHost, pinned, size);
    *bytes = *pinned;
    return SHEAF_OK;
}

static void unpin(void *own, void *pinned, char *bytes) { cu.cuMemFreeHost(bytes); }

static sheaf_status build(void *own, const program_recipe *recipe, void **program)
{
    CUmodule module = NULL;
    char *compiled = NULL;
    sheaf_status status = *recipe->prelude ? cuda_compile(recipe, &compiled) : SHEAF_OK;
    if (status == SHEAF_OK)
        status = cu_status(
            cu.cuModuleLoadData(&module, compiled ? compiled : recipe->text->ptx[recipe->element]),
            "cuModuleLoadData");
    release(compiled);
    *program = module;
    return status;
}

static void free_program(void *program) { cu.cuModuleUnload(program); }

/* Every kernel is compiled for the largest group. */
static sheaf_status find_kernel(void *own, void *program, const char *entry, kernel *found)
{
    CUfunction function = NULL;
    TRY_CU(cuModuleGetFunction, &function, program, entry);
    *found = (kernel){function, LARGEST_GROUP};
    return SHEAF_OK;
}

static void free_event(void *own, void *event)
{
    connection *c = own;
    timer *t = event;
    t->next = c->spare_timers;
    c->spare_timers = t;
}

static sheaf_status take_timer(connection *c, timer **taken)
{
    timer *t = *taken = c->spare_timers ? c->spare_timers : allocate(sizeof *t);
    if (!t)
        return SHEAF_ERR_MEMORY;
    c->spare_timers = t->next;
    if (!t->start)
        TRY_CU(cuEventCreate, &t->start, CU_EVENT_DEFAULT);
    if (!t->end)
        TRY_CU(cuEventCreate, &t->end, CU_EVENT_DEFAULT);
    return SHEAF_OK;
}

static sheaf_status enqueue(const connection *c, const command *what, CUstream stream,
                            const timer *t)
{
    const CUdeviceptr on_device = (CUdeviceptr)what->buffers[0] + what->offset;
    void *parameters[MOST_BUFFERS + 1];
    for (size_t i = 0; i < what->buffer_count; i++)
        parameters[i] = (void *)&what->buffers[i];
    parameters[what->buffer_count] = what->bytes;
    TRY_CU(cuEventRecord, t->start, stream);
    if (what->kind == COMMAND_LAUNCH)
        TRY_CU(cuLaunchKernel, what->kernel.handle, (unsigned)what->groups, 1, 1,
               (unsigned)what->kernel.group_size, 1, 1, 0, stream, parameters, NULL);
    else if (what->kind == COMMAND_READ)
        TRY_CU(cuMemcpyDtoHAsync, what->bytes, on_device, what->size, stream);
    else
        TRY_CU(cuMemcpyHtoDAsync, on_device, what->bytes, what->size, stream);
    TRY_CU(cuEventRecord, t->end, stream);
    if (what->kind == COMMAND_UPLOAD)
        TRY_CU(cuStreamWaitEvent, c->compute, t->end, 0);
    return SHEAF_OK;
}

static sheaf_status submit(void *own, const command *what, void **event)
{
    connection *c = own;
    CUstream stream = what->kind == COMMAND_UPLOAD ? c->uploads : c->compute;
    timer *t = NULL;
    sheaf_status status = take_timer(c, &t);
    if (status == SHEAF_OK)
        status = enqueue(c, what, stream, t);
    if (status == SHEAF_OK) {
        *event = t;
    } else if (t) {
        /* The command may be under way, with no event to wait for. */
        cu.cuStreamSynchronize(stream);
        free_event(c, t);
    }
    return status;
}

static sheaf_status wait_for(void *event, double *seconds)
{
    const timer *t = event;
    float milliseconds = 0;
    const CUresult result = cu.cuEventSynchronize(t->end);
    if (!seconds)
        return SHEAF_OK;
    TRY(cu_status(result, "cuEventSynchronize"));
    TRY_CU(cuEventElapsedTime, &milliseconds, t->start, t->end);
    *seconds = (double)milliseconds / 1e3;
    return SHEAF_OK;
}

const driver cuda_driver = {.name = "CUDA",
                            .api = API_CUDA,
                            .count = count_cards,
                            .describe = describe,
                            .open = open_numbered,
                            .adopt = adopt,
                            .close = close_connection,
                            .check_view = check_view,
                            .enter = enter,
                            .leave = leave,
                            .wait_for_caller = wait_for_caller,
                            .allocate = allocate_buffer,
                            .free = free_buffer,
                            .pin = pin,
                            .unpin = unpin,
                            .build = build,
                            .free_program = free_program,
                            .find_kernel = find_kernel,
                            .submit = submit,
                            .wait = wait_for,
                            .free_event = free_event};
