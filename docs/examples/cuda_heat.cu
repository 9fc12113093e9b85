/* A CUDA stencil code that takes exact diagnostics and a time mean from its own arrays. */
#include <vector>

#include "must.h"

enum {
    SIDE = 1024,
    PITCH = SIDE + 2,
    CELLS = SIDE * SIDE,
    STEPS = 60,
    WATCH_EVERY = 20,
    BLOCK = 16
};

/* The halo stays cold. */
__global__ void diffuse(const double *before, double *after)
{
    const int i =
        (blockIdx.y * BLOCK + threadIdx.y + 1) * PITCH + blockIdx.x * BLOCK + threadIdx.x + 1;
    after[i] =
        0.2 * (before[i] + before[i - 1] + before[i + 1] + before[i - PITCH] + before[i + PITCH]);
}

static void must_cuda(cudaError_t error)
{
    must(error == cudaSuccess ? SHEAF_OK : sheaf_fail(SHEAF_ERR_DEVICE, cudaGetErrorString(error)));
}

static const size_t shape[] = {SIDE, SIDE};
static const ptrdiff_t strides[] = {PITCH * sizeof(double), sizeof(double)};

static sheaf_view interior_of(const double *plate)
{
    return sheaf_cuda_strided(SHEAF_F64, plate + PITCH + 1, 2, shape, strides);
}

int main()
{
    std::vector<double> plate(PITCH * PITCH);
    const size_t bytes = plate.size() * sizeof(double);
    double *plates[2];
    double *mean_map = nullptr;
    cudaStream_t stream = nullptr;
    for (size_t row = 1; row <= SIDE; row++)
        for (size_t i = 1; i <= SIDE; i++)
            plate[row * PITCH + i] = double(row * i % 601);
    must_cuda(cudaStreamCreate(&stream));
    must_cuda(cudaMalloc(&mean_map, CELLS * sizeof(double)));
    for (double *&each : plates) {
        must_cuda(cudaMalloc(&each, bytes));
        must_cuda(cudaMemcpy(each, plate.data(), bytes, cudaMemcpyHostToDevice));
    }

    sheaf_ctx *ctx = nullptr;
    sheaf_fn *diagnostics = nullptr;
    sheaf_fn *mean = nullptr;
    sheaf_grid *over_time = nullptr;
    double found[4];
    sheaf_output out = {SHEAF_F64, found, 4, 0};
    must(sheaf_ctx_from_stream(stream, nullptr, &ctx));
    must(sheaf_fn_parse("sum,min,max,stddev", SHEAF_F64, &diagnostics));
    must(sheaf_fn_mean(SHEAF_F64, &mean));
    must(sheaf_grid_create(mean, 2, shape, &over_time));

    for (int step = 1; step <= STEPS; step++) {
        double *now = plates[step % 2];
        diffuse<<<dim3(SIDE / BLOCK, SIDE / BLOCK), dim3(BLOCK, BLOCK), 0, stream>>>(
            plates[(step + 1) % 2], now);
        must(sheaf_grid_add(ctx, over_time, interior_of(now), 0, nullptr));
        if (step % WATCH_EVERY == 0) {
            must(sheaf_combine(ctx, diagnostics, interior_of(now), &out));
            printf("step %d: total %.17g, from %g to %g, stddev %g\n", step, found[0], found[1],
                   found[2], found[3]);
        }
    }

    const double on_card = found[0];
    must(sheaf_grid_extract_to(ctx, over_time, sheaf_cuda_array(SHEAF_F64, mean_map, CELLS)));
    must(sheaf_combine(ctx, diagnostics, sheaf_cuda_array(SHEAF_F64, mean_map, CELLS), &out));
    printf("time means: from %g to %g\n", found[1], found[2]);

    must_cuda(cudaMemcpy(plate.data(), plates[STEPS % 2], bytes, cudaMemcpyDeviceToHost));
    must(sheaf_combine(nullptr, diagnostics,
                       sheaf_strided(SHEAF_F64, &plate[PITCH + 1], 2, shape, strides), &out));
    printf("The last total %s the host's sum of a copy\n",
           on_card == found[0] ? "equals" : "DIFFERS FROM");

    sheaf_grid_free(over_time);
    sheaf_fn_free(mean);
    sheaf_fn_free(diagnostics);
    sheaf_ctx_free(ctx);
    for (double *each : {plates[0], plates[1], mean_map})
        cudaFree(each);
    cudaStreamDestroy(stream);
    return on_card != found[0];
}
