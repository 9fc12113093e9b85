/* Runs tasks on OpenMP's threads. The library has no other parallel region. */
#ifndef SHEAF_DISPATCH_TEAM_H
#define SHEAF_DISPATCH_TEAM_H

#include "core/status.h"

typedef sheaf_status team_task(void *shared, size_t worker);

/* Runs the task once for each worker, in the default floating-point mode, on as many threads as
 * OpenMP grants. Returns the first failure, whose message becomes this thread's last error. */
sheaf_status team_run(size_t workers, team_task *task, void *shared);

#endif
