#include "python.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "data.h"

enum { LINE = 256 };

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

static void forget_arrays(void *unused) { ask("forget 1"); }

static void write_request(char *request, const char *peer, size_t repeats, const sheaf_view *arrays,
                          size_t count)
{
    (void)snprintf(request, LINE, "%s %zu", peer, repeats);
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(request + strlen(request), LINE - strlen(request), " %s:/proc/%d/fd/%d",
                       sheaf_type_name(arrays[i].type), getpid(), descriptor_of(arrays[i].data));
        for (size_t axis = 0; arrays[i].rank > 1 && axis < arrays[i].rank; axis++)
            (void)snprintf(request + strlen(request), LINE - strlen(request), ":%zu",
                           arrays[i].shape[axis]);
    }
    keep(requests, forget_arrays);
}

timed *python_case(const char *name, const char *peer, const sheaf_view *arrays, size_t count)
{
    char request[LINE];
    char *command = getenv("SHEAF_PEERS");
    if (!command)
        return NULL;
    if (!requests)
        start(command);
    /* Short work is repeated, so that the time of the pipe does not count against the peer. */
    const size_t repeats = 1 + 1000000 / (elements_of(*arrays) + 1000);
    write_request(request, peer, repeats, arrays, count);
    timed *made = new_case(name, ask, request, sizeof request);
    made->repeats = repeats;
    return made;
}

double python_answer(const char *peer, const sheaf_view *arrays, size_t count)
{
    char request[LINE];
    write_request(request, peer, 1, arrays, count);
    return ask(request);
}
