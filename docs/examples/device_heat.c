/* A simulation that lives on an OpenCL device, and is watched without being copied back. */
#include <inttypes.h>
#include <sheaf/opencl.h>

#include "must.h"

enum { SIDE = 1024, PITCH = SIDE + 2, STEPS = 60, WATCH_EVERY = 20 };

static const size_t shape[] = {SIDE, SIDE};
static const ptrdiff_t strides[] = {PITCH * sizeof(float), sizeof(float)};
static float plate[PITCH][PITCH];

typedef struct simulation {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel diffuse;
    cl_mem plates[2];
} simulation;

static void must_cl(cl_int error)
{
    must(error == CL_SUCCESS ? SHEAF_OK : sheaf_fail(SHEAF_ERR_DEVICE, "an OpenCL call failed"));
}

static cl_program load_program(cl_context context)
{
    char source[4096] = "";
    FILE *file = fopen(KERNEL_PATH, "r");
    if (!file || fread(source, 1, sizeof source - 1, file) == 0 || fclose(file) != 0)
        must(sheaf_fail(SHEAF_ERR_ARGUMENT, "cannot read " KERNEL_PATH));
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
    must_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static simulation start(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    simulation s;
    must_cl(clGetPlatformIDs(1, &platform, NULL));
    must_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    s.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    s.queue = clCreateCommandQueue(s.context, device, 0, NULL);
    s.program = load_program(s.context);
    s.diffuse = clCreateKernel(s.program, "diffuse", NULL);
    for (size_t row = 1; row <= SIDE; row++)
        for (size_t i = 1; i <= SIDE; i++)
            plate[row][i] = (float)(row * i % 601);
    for (size_t i = 0; i < 2; i++)
        s.plates[i] = clCreateBuffer(s.context, CL_MEM_COPY_HOST_PTR, sizeof plate, plate, NULL);
    return s;
}

static void stop(const simulation *s)
{
    clReleaseMemObject(s->plates[0]);
    clReleaseMemObject(s->plates[1]);
    clReleaseKernel(s->diffuse);
    clReleaseProgram(s->program);
    clReleaseCommandQueue(s->queue);
    clReleaseContext(s->context);
}

int main(void)
{
    const simulation s = start();
    sheaf_ctx *ctx = NULL;
    sheaf_fn *sum = NULL;
    double heat = 0;
    must(sheaf_ctx_from_queue(s.queue, NULL, &ctx));
    must(sheaf_fn_sum(SHEAF_F32, &sum));

    for (int step = 1; step <= STEPS; step++) {
        must_cl(clSetKernelArg(s.diffuse, 0, sizeof(cl_mem), &s.plates[(step + 1) % 2]));
        must_cl(clSetKernelArg(s.diffuse, 1, sizeof(cl_mem), &s.plates[step % 2]));
        must_cl(clEnqueueNDRangeKernel(s.queue, s.diffuse, 2, NULL, shape, NULL, 0, NULL, NULL));
        if (step % WATCH_EVERY == 0) {
            const sheaf_view interior = sheaf_cl_strided(
                SHEAF_F32, s.plates[step % 2], (PITCH + 1) * sizeof(float), 2, shape, strides);
            must(sheaf_combine(ctx, sum, interior, &(sheaf_output){SHEAF_F64, &heat, 1, 0}));
            printf("step %d: total heat %.17g\n", step, heat);
        }
    }

    sheaf_member_report report = {.size = sizeof report};
    must(sheaf_ctx_report(ctx, 0, &report));
    printf("%" PRIu64 " cells were summed, and %" PRIu64 " bytes came back\n", report.values,
           report.bytes_from_device);

    double on_host = 0;
    must_cl(clEnqueueReadBuffer(s.queue, s.plates[STEPS % 2], CL_TRUE, 0, sizeof plate, plate, 0,
                                NULL, NULL));
    must(sheaf_combine(NULL, sum, sheaf_strided(SHEAF_F32, &plate[1][1], 2, shape, strides),
                       &(sheaf_output){SHEAF_F64, &on_host, 1, 0}));
    printf("The last total %s the host's sum of a copy\n",
           heat == on_host ? "equals" : "DIFFERS FROM");

    sheaf_fn_free(sum);
    sheaf_ctx_free(ctx);
    stop(&s);
    return heat != on_host;
}
