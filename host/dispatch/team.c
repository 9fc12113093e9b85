#include "dispatch/team.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"
#include "simd/float_mode.h"

/* A forked child would wait for ever on its parent's OpenMP threads, so it works alone. This is the
 * one process that may use threads, or 0 if the library was loaded after the fork. */
static pid_t threaded_process;

/* Linux marks a process from its fork until its exec. The mark is in the ninth field, and the
 * second is a name in parentheses that may hold anything. */
static bool was_forked_without_exec(void)
{
    enum { PF_FORKNOEXEC = 0x40, FLAGS_FIELD = 9 };
    char text[256] = "";
    const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *field = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    for (int number = 2; field && number < FLAGS_FIELD; number++)
        field = strchr(field + 1, ' ');
    return field && (strtoul(field, NULL, 10) & PF_FORKNOEXEC) != 0;
}

__attribute__((constructor)) static void note_process(void)
{
    threaded_process = was_forked_without_exec() ? 0 : getpid();
}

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
    const sheaf_allocator callers = current_allocator();
    char message[MESSAGE_BYTES];
#pragma omp parallel for num_threads((int)workers) schedule(static, 1)
    for (size_t worker = 0; worker < workers; worker++) {
        const sheaf_allocator own = current_allocator();
        set_current_allocator(callers);
        const sheaf_status status = run_one(task, shared, worker);
        set_current_allocator(own);
        sheaf_status none = SHEAF_OK;
        if (status != SHEAF_OK && atomic_compare_exchange_strong(&first, &none, status))
            (void)snprintf(message, sizeof message, "%s", sheaf_last_error());
    }
    return first == SHEAF_OK ? SHEAF_OK : FAIL((sheaf_status)first, "%s", message);
}

sheaf_status team_run(size_t workers, team_task *task, void *shared)
{
    if (workers > 1 && getpid() == threaded_process)
        return run_in_parallel(workers, task, shared);
    for (size_t worker = 0; worker < workers; worker++)
        TRY(run_one(task, shared, worker));
    return SHEAF_OK;
}
