/* Loads the library, sums on threads and unloads it, as a plug-in's host does. Built with OpenMP,
 * it first runs a parallel region of its own and forks. Usage: plug_in_host LIBRARY */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sheaf/arrays.h"

enum { LENGTH = 1000000 };

static bool sums_right(const char *path)
{
    static double ones[LENGTH];
    double sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        ones[i] = 1;
    void *library = dlopen(path, RTLD_NOW);
    __typeof__(sheaf_sum_f64) *sum_f64 = library ? dlsym(library, "sheaf_sum_f64") : NULL;
    const bool is_right = sum_f64 && sum_f64(ones, LENGTH, &sum) == SHEAF_OK && sum == LENGTH;
    const bool is_closed = library && dlclose(library) == 0;
    usleep(50000); /* An idle thread whose code is gone crashes when it next runs. */
    return is_right && is_closed;
}

int main(int argc, char **argv)
{
#ifdef _OPENMP
    int threads = 0;
    int status = 0;
#pragma omp parallel reduction(+ : threads)
    threads++;
    const pid_t child = fork();
    if (child != 0)
        return threads < 2 || waitpid(child, &status, 0) != child || status != 0;
#endif
    alarm(30);
    for (int round = 0; round < 3; round++)
        if (argc != 2 || !sums_right(argv[1]))
            _exit(EXIT_FAILURE);
    _exit(EXIT_SUCCESS);
}
