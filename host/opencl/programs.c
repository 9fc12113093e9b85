/* Builds each program when it is first needed, and keeps it with the device. */
#include <stdio.h>
#include <string.h>

#include "opencl/driver.h"

enum { MOST_ENTRIES = 8 };

struct program {
    program *next;
    const char *source;
    sheaf_type element;
    cl_program handle;
    const char *entries[MOST_ENTRIES];
    kernel kernels[MOST_ENTRIES];
    size_t kernel_count;
    char prelude[];
};

static sheaf_status fail_with_log(const device *d, cl_program handle, cl_int error)
{
    size_t size = 0;
    TRY_CL(clGetProgramBuildInfo, handle, d->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1);
    if (!log)
        return SHEAF_ERR_MEMORY;
    clGetProgramBuildInfo(handle, d->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    set_last_error("clBuildProgram failed with OpenCL error %d. The compiler's log:\n%s", error,
                   log);
    release(log);
    return SHEAF_ERR_DEVICE;
}

static sheaf_status build(const device *d, program *p)
{
    /* Oclgrind cannot run some instructions that its own optimiser and inliner emit. */
    const bool simulated = strcmp(d->traits.info.platform, "Oclgrind") == 0;
    char options[160];
    const char *texts[] = {p->prelude, p->source};
    cl_int error = CL_SUCCESS;
    (void)snprintf(
        options, sizeof options,
        "-w -cl-std=CL1.2 -DELEM_BITS=%zu -DELEM_FLOAT=%d -DCPU_SHAPE=%d -DHAS_WIDE_REAL=%u%s",
        8 * width_of(p->element), is_float(p->element), d->tuning.cpu_shape, d->traits.info.has_f64,
        simulated ? " -cl-opt-disable -DINLINE=static" : "");
    const bool has_prelude = *p->prelude != '\0';
    p->handle =
        clCreateProgramWithSource(d->context, 1U + has_prelude, texts + !has_prelude, NULL, &error);
    TRY(cl_status(error, "clCreateProgramWithSource"));
    error = clBuildProgram(p->handle, 1, &d->id, options, NULL, NULL);
    if (error == CL_SUCCESS)
        return SHEAF_OK;
    const sheaf_status status = fail_with_log(d, p->handle, error);
    clReleaseProgram(p->handle);
    return status;
}

static sheaf_status program_for(device *d, const char *prelude, const device_pass *pass,
                                program **found)
{
    for (*found = d->programs; *found; *found = (*found)->next)
        if ((*found)->source == pass->source && (*found)->element == pass->element &&
            strcmp((*found)->prelude, prelude) == 0)
            return SHEAF_OK;

    const size_t prelude_size = strlen(prelude) + 1;
    program *p = allocate(sizeof *p + prelude_size);
    if (!p)
        return SHEAF_ERR_MEMORY;
    *p = (program){.next = d->programs, .source = pass->source, .element = pass->element};
    memcpy(p->prelude, prelude, prelude_size);
    const sheaf_status status = build(d, p);
    if (status == SHEAF_OK)
        *found = d->programs = p;
    else
        release(p);
    return status;
}

static sheaf_status add_kernel(const device *d, program *p, const char *entry)
{
    if (p->kernel_count == MOST_ENTRIES)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "a program has more than %d kernels", MOST_ENTRIES);
    cl_int error = CL_SUCCESS;
    size_t limit = 0;
    cl_kernel handle = clCreateKernel(p->handle, entry, &error);
    TRY(cl_status(error, "clCreateKernel"));
    error = clGetKernelWorkGroupInfo(handle, d->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                                     NULL);
    if (error != CL_SUCCESS) {
        clReleaseKernel(handle);
        return cl_status(error, "clGetKernelWorkGroupInfo");
    }
    p->entries[p->kernel_count] = entry;
    p->kernels[p->kernel_count++] = (kernel){handle, lesser(limit, d->tuning.group_size)};
    return SHEAF_OK;
}

sheaf_status kernel_for(device *d, const char *prelude, const device_pass *pass, kernel *found)
{
    program *p = NULL;
    TRY(program_for(d, prelude ? prelude : "", pass, &p));
    size_t i = 0;
    while (i < p->kernel_count && strcmp(p->entries[i], pass->entry) != 0)
        i++;
    if (i == p->kernel_count)
        TRY(add_kernel(d, p, pass->entry));
    *found = p->kernels[i];
    return SHEAF_OK;
}

void programs_release(device *d)
{
    while (d->programs) {
        program *p = d->programs;
        d->programs = p->next;
        for (size_t i = 0; i < p->kernel_count; i++)
            clReleaseKernel(p->kernels[i].handle);
        clReleaseProgram(p->handle);
        release(p);
    }
}
