#include "save.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "write.h"

static _Noreturn void cannot_save(const char *path)
{
    die(EXIT_BAD_INPUT, "cannot save to %s: %s", path, strerror(errno));
}

/* Absolute, with its links followed, even if the file itself does not exist yet. */
static char *resolved(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole)
        return whole;
    char *copy = formatted("%s", path);
    char *folder = realpath(dirname(copy), NULL);
    const char *slash = strrchr(path, '/');
    if (!folder)
        cannot_save(path);
    whole = formatted("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, slash ? slash + 1 : path);
    free(folder);
    free(copy);
    return whole;
}

static void check_not_input(const char *option, const char *path, const struct stat *ours,
                            const char *argument)
{
    struct stat theirs;
    char *input = argument ? formatted("%.*s", (int)path_length(argument), argument) : NULL;
    if (input && stat(input, &theirs) == 0 && ours->st_dev == theirs.st_dev &&
        ours->st_ino == theirs.st_ino)
        die(EXIT_USAGE, "--%s %s would replace the input", option, path);
    free(input);
}

static void check_output(const options *o, const char *option, const char *path, size_t first_input)
{
    struct stat ours;
    if (stat(path, &ours) != 0) {
        char *copy = formatted("%s", path);
        if (access(dirname(copy), W_OK) != 0)
            cannot_save(path);
        free(copy);
        return;
    }
    check_not_input(option, path, &ours, o->mask);
    check_not_input(option, path, &ours, o->with);
    check_not_input(option, path, &ours, o->by);
    for (size_t i = first_input; i < o->operand_count; i++)
        check_not_input(option, path, &ours, o->operands[i]);
}

void check_outputs(const options *o, bool is_merge)
{
    if (o->json && (o->out || o->plot))
        die(EXIT_USAGE, "--json does not go with %s", o->out ? "--out" : "--plot");
    if (o->save)
        check_output(o, "save", o->save, is_merge ? o->operand_count : 1);
    if (!o->out)
        return;
    check_out_format(o->out);
    check_output(o, "out", o->out, !is_merge);
    char *out = resolved(o->out);
    char *save = o->save ? resolved(o->save) : NULL;
    if (save && strcmp(out, save) == 0)
        die(EXIT_USAGE, "--out and --save name the same file");
    free(out);
    free(save);
}

static mode_t usual_mode(void)
{
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

void replacement_begin(replacement *r, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    *r = (replacement){path, .mode = exists ? old.st_mode & 0777 : usual_mode()};
    if (exists && !S_ISREG(old.st_mode)) {
        r->temporary = formatted("%s%s", *path == '/' ? "" : "./", path);
        return;
    }
    r->target = resolved(path);
    r->temporary = formatted("%s.XXXXXX", r->target);
    const int descriptor = mkstemp(r->temporary);
    if (descriptor < 0)
        cannot_save(path);
    remove_on_failure(r->temporary);
    close(descriptor);
}

void replacement_commit(replacement *r)
{
    if (r->target) {
        const int descriptor = open(r->temporary, O_WRONLY);
        if (descriptor < 0 || fchmod(descriptor, r->mode) != 0 || fsync(descriptor) != 0 ||
            close(descriptor) != 0 || rename(r->temporary, r->target) != 0)
            cannot_save(r->path);
        keep_on_failure();
    }
    free(r->target);
    free(r->temporary);
}

static sheaf_status encode(state s, void *bytes, size_t capacity, size_t *size)
{
    return s.acc     ? sheaf_acc_encode(s.acc, bytes, capacity, size)
           : s.table ? sheaf_table_encode(s.table, bytes, capacity, size)
                     : sheaf_grid_encode(s.grid, bytes, capacity, size);
}

void save_state(state s, const char *path)
{
    replacement r;
    size_t size = 0;
    (void)encode(s, NULL, 0, &size);
    void *bytes = zeroed(size, 1);
    must_work(encode(s, bytes, size, &size), path);
    replacement_begin(&r, path);
    FILE *file = fopen(r.temporary, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        cannot_save(path);
    replacement_commit(&r);
    free(bytes);
}
