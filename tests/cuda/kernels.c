/* The stand-in's modules and launches. A kernel is translated when it is first asked for, and the
 * result is kept in the build folder. */
#include <dlfcn.h>
#include <fenv.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "stand_in.h"

enum { LONGEST_PATH = 4096, MOST_PARAMETER_BYTES = 4096, LARGEST_BLOCK = 1024, JUNK = 0xA5 };

struct CUmod_st {
    unsigned long long hash;
    char ptx[];
};

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    plan_of_faults()->builds++;
    ENTER();
    if (!image || !strstr(image, ".entry"))
        return CUDA_ERROR_INVALID_PTX;
    const size_t size = strlen(image) + 1;
    *module = new_object(sizeof **module + size);
    (*module)->hash = XXH64(image, size, TRANSLATOR_HASH);
    memcpy((*module)->ptx, image, size);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) { return free_object(module); }

static void translate(CUmodule module, const char *name, char *library)
{
    char ptx[LONGEST_PATH + 32];
    (void)snprintf(ptx, sizeof ptx, "%s.%d.ptx", library, (int)getpid());
    char *const arguments[] = {PYTHON, "-B", TRANSLATOR, ptx, (char *)name, library, NULL};
    FILE *file = fopen(ptx, "w");
    pid_t child = 0;
    int status = 1;
    if (!file || fputs(module->ptx, file) < 0 || fclose(file) != 0 ||
        posix_spawn(&child, PYTHON, NULL, NULL, arguments, environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0)
        die("a kernel cannot be translated");
    (void)remove(ptx);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    ENTER();
    char path[LONGEST_PATH];
    (void)snprintf(path, sizeof path, "%s/%s-%llx.so", TRANSLATED_FOLDER, name, module->hash);
    if (access(path, R_OK) != 0)
        translate(module, name, path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    *function = library ? dlsym(library, "kernel") : NULL;
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

static void *in_space(space s, u64 address, size_t size)
{
    if (address & (size - 1) || address > s.size || size > s.size - address)
        die("a kernel's access to its own memory is misaligned or out of bounds");
    return s.bytes + address;
}

/* Each thread runs to the next barrier in turn: upwards in even groups, and downwards in odd
 * ones. */
static void run_group(const translated_kernel *k, const group *g, reg *registers)
{
    char *locals = (char *)(registers + g->size * k->register_count);
    memset(g->shared.bytes, JUNK, g->shared.size);
    for (int at = 0, next = 0; at != ENDED; at = next) {
        for (u32 turn = 0; turn < g->size; turn++) {
            const u32 id = g->id % 2 ? g->size - 1 - turn : turn;
            thread t = {id, at, {locals + id * k->local_bytes, k->local_bytes}};
            const int reached = k->run(g, &t, registers + id * k->register_count);
            if (turn > 0 && reached != next)
                die("the threads of a group do not reach the same barrier");
            next = reached;
        }
    }
}

typedef struct launch {
    const translated_kernel *kernel;
    u32 groups, size;
    _Alignas(max_align_t) char parameters[MOST_PARAMETER_BYTES];
} launch;

static void run_launch(void *data)
{
    launch *l = data;
    const translated_kernel *k = l->kernel;
    reg *registers = malloc(l->size * (k->register_count * sizeof(reg) + k->local_bytes));
    group g = {0,
               l->groups,
               l->size,
               {l->parameters, k->parameter_bytes},
               {malloc(k->shared_bytes + 1), k->shared_bytes},
               in_space,
               in_allocation};
    fenv_t callers;
    if (!registers || !g.shared.bytes)
        die("out of memory");
    (void)fegetenv(&callers);
    (void)fesetenv(FE_DFL_ENV);
    for (; g.id < g.count; g.id++)
        run_group(k, &g, registers);
    (void)fesetenv(&callers);
    free(g.shared.bytes);
    free(registers);
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned grid_y, unsigned grid_z,
                        unsigned size, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    note_launch(plan_of_faults());
    ENTER();
    launch l = {(const translated_kernel *)function, groups, size};
    if (groups == 0 || size == 0 || size > LARGEST_BLOCK ||
        grid_y * grid_z * block_y * block_z != 1)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < l.kernel->parameter_count; i++)
        memcpy(l.parameters + l.kernel->parameters[i].offset, parameters[i],
               l.kernel->parameters[i].size);
    enqueue(stream, run_launch, &l, sizeof l);
    return CUDA_SUCCESS;
}
