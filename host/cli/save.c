#include "save.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Noreturn void cannot_save(const char *path)
{
    die(EXIT_BAD_INPUT, "cannot save to %s: %s", path, strerror(errno));
}

void check_save_path(const char *path, const char *input)
{
    char folder[PATH_MAX];
    struct stat ours;
    struct stat theirs;
    (void)snprintf(folder, sizeof folder, "%s", path);
    if (stat(path, &ours) != 0) {
        if (access(dirname(folder), W_OK) != 0)
            cannot_save(path);
    } else if (input && stat(input, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
               ours.st_ino == theirs.st_ino) {
        die(EXIT_USAGE, "--save %s would replace the input", path);
    }
}

static bool write_and_close(FILE *file, const void *bytes, size_t size, bool to_disk)
{
    if (!file)
        return false;
    const bool written = fwrite(bytes, 1, size, file) == size && fflush(file) == 0 &&
                         (!to_disk || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

static mode_t usual_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static void save_bytes(const void *bytes, size_t size, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        if (!write_and_close(fopen(path, "wb"), bytes, size, false))
            cannot_save(path);
        return;
    }

    char resolved[PATH_MAX];
    char temporary[PATH_MAX + 16];
    const char *target = exists && realpath(path, resolved) ? resolved : path;
    (void)snprintf(temporary, sizeof temporary, "%s.XXXXXX", target);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        cannot_save(path);
    if (fchmod(descriptor, exists ? old.st_mode & 0777 : usual_mode()) != 0 ||
        !write_and_close(fdopen(descriptor, "wb"), bytes, size, true) ||
        rename(temporary, target) != 0) {
        const int cause = errno;
        unlink(temporary);
        errno = cause;
        cannot_save(path);
    }
}

void save_acc(const sheaf_acc *acc, const char *path)
{
    size_t size = 0;
    (void)sheaf_acc_encode(acc, NULL, 0, &size);
    void *bytes = zeroed(size, 1);
    must_work(sheaf_acc_encode(acc, bytes, size, &size), path);
    save_bytes(bytes, size, path);
    free(bytes);
}

void save_table(const sheaf_table *table, const char *path)
{
    size_t size = 0;
    (void)sheaf_table_encode(table, NULL, 0, &size);
    void *bytes = zeroed(size, 1);
    must_work(sheaf_table_encode(table, bytes, size, &size), path);
    save_bytes(bytes, size, path);
    free(bytes);
}
