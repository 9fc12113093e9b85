#include "dispatch/team.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "core/memory.h"
#include "simd/float_mode.h"

/* A forked child would wait for ever on its parent's OpenMP threads, so it works alone. */
static pid_t loaded_by;

__attribute__((constructor)) static void note_process(void) { loaded_by = getpid(); }

static sheaf_status run_one(team_task *task, void *shared, size_t worker)
{
    const float_mode callers = float_mode_enter();
    const sheaf_status status = task(shared, worker);
    float_mode_leave(callers);
    return status;
}

static sheaf_status run_in_parallel(size_t workers, team_task *task, void *shared)
{
    _Atomic sheaf_status first = SHEAF_OK;
    const sheaf_allocator callers = allocator_in_force();
    char message[MESSAGE_BYTES];
#pragma omp parallel for num_threads((int)workers) schedule(static, 1)
    for (size_t worker = 0; worker < workers; worker++) {
        const sheaf_allocator own = allocator_in_force();
        allocator_put_in_force(callers);
        const sheaf_status status = run_one(task, shared, worker);
        allocator_put_in_force(own);
        sheaf_status none = SHEAF_OK;
        if (status != SHEAF_OK && atomic_compare_exchange_strong(&first, &none, status))
            (void)snprintf(message, sizeof message, "%s", sheaf_last_error());
    }
    return first == SHEAF_OK ? SHEAF_OK : FAIL((sheaf_status)first, "%s", message);
}

sheaf_status team_run(size_t workers, team_task *task, void *shared)
{
    if (workers > 1 && getpid() == loaded_by)
        return run_in_parallel(workers, task, shared);
    for (size_t worker = 0; worker < workers; worker++)
        TRY(run_one(task, shared, worker));
    return SHEAF_OK;
}
