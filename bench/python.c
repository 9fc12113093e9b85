#include "python.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "results.h"

enum { LINE = 256, MAX_ARRAYS = 4 };

static FILE *requests;
static FILE *answers;

static void check(bool good)
{
    must(good ? SHEAF_OK : sheaf_fail(SHEAF_ERR_CALLBACK, "a Python peer failed"));
}

static void start(char *command)
{
    int to[2] = {-1, -1};
    int from[2] = {-1, -1};
    pid_t child = 0;
    posix_spawn_file_actions_t actions;
    check(pipe2(to, O_CLOEXEC) == 0 && pipe2(from, O_CLOEXEC) == 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, to[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, from[1], STDOUT_FILENO);
    check(posix_spawnp(&child, "sh", &actions, NULL, (char *[]){"sh", "-c", command, NULL},
                       environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(to[0]);
    close(from[1]);
    requests = fdopen(to[1], "w");
    answers = fdopen(from[0], "r");
}

static double ask(void *request)
{
    char answer[LINE] = "";
    check(fprintf(requests, "%s\n", (char *)request) > 0 && fflush(requests) == 0 &&
          fgets(answer, sizeof answer, answers));
    return strtod(answer, NULL);
}

static void forget_arrays(void *unused) { ask("forget"); }

static void write_request(char *request, const char *verb, const char *peer,
                          const sheaf_view *arrays, size_t count)
{
    if (!requests)
        start(getenv("SHEAF_PEERS"));
    (void)snprintf(request, LINE, "%s %s", verb, peer);
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(request + strlen(request), LINE - strlen(request), " %s:/proc/%d/fd/%d",
                       sheaf_type_name(arrays[i].type), getpid(), descriptor_of(arrays[i].data));
        for (size_t axis = 0; axis < arrays[i].rank; axis++)
            (void)snprintf(request + strlen(request), LINE - strlen(request), ":%zu",
                           arrays[i].shape[axis]);
    }
    keep(requests, forget_arrays);
}

timed *python_case(const char *name, const char *peer, const sheaf_view *arrays, size_t count)
{
    char request[LINE];
    if (!getenv("SHEAF_PEERS"))
        return NULL;
    write_request(request, "prepare", peer, arrays, count);
    const size_t repeats = (size_t)ask(request);
    write_request(request, "run", peer, arrays, count);
    timed *made = new_case(name, ask, request, sizeof request);
    made->repeats = repeats;
    return made;
}

timed *python_case_with_results(const char *name, const char *peer, const sheaf_view *arrays,
                                size_t count, sheaf_type result_type, size_t result_count)
{
    sheaf_view all[MAX_ARRAYS];
    sheaf_output *results = new_results(result_type, result_count);
    memcpy(all, arrays, count * sizeof *all);
    all[count] = array_of(results);
    timed *made = python_case(name, peer, all, count + 1);
    return made ? with_results(results, made) : NULL;
}

timed *python_quantiles(const char *name, const char *peer, sheaf_view values)
{
    return python_case_with_results(name, peer, &values, 1, SHEAF_F64, 101);
}

double python_answer(const char *peer, const sheaf_view *arrays, size_t count)
{
    char request[LINE];
    write_request(request, "once", peer, arrays, count);
    return ask(request);
}
