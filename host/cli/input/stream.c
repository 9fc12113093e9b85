#include "stream.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t replay(void *cookie, char *bytes, size_t size)
{
    stream *s = cookie;
    size_t got = fread(bytes, 1, size, s->seen);
    if (got == 0) {
        got = fread(bytes, 1, size, s->pipe);
        if (s->recording && (fwrite(bytes, 1, got, s->seen) != got || fflush(s->seen) != 0))
            die(EXIT_BAD_INPUT, "%s: cannot keep a temporary copy: %s. With --type none is needed",
                s->name, strerror(errno));
    }
    return ferror(s->pipe) || ferror(s->seen) ? -1 : (ssize_t)got;
}

static FILE *opened(const stream *s, FILE *file)
{
    if (!file)
        die(EXIT_BAD_INPUT, "%s: %s", s->name, strerror(errno));
    return file;
}

static FILE *open_replay(stream *s)
{
    return opened(s, fopencookie(s, "r", (cookie_io_functions_t){.read = replay}));
}

typedef struct kept_pipe {
    struct kept_pipe *next;
    const char *path;
    FILE *copy;
} kept_pipe;

static bool keeps_pipes;
static kept_pipe *kept_pipes;

void stream_keep_pipes(void) { keeps_pipes = true; }

void stream_copy_rest(const stream *s, FILE *to)
{
    char bytes[BUFSIZ];
    for (size_t got = 0; !ferror(to) && (got = fread(bytes, 1, sizeof bytes, s->file)) > 0;)
        (void)fwrite(bytes, 1, got, to);
    if (ferror(s->file) || fflush(to) != 0 || ferror(to))
        die(EXIT_BAD_INPUT, "%s: cannot keep a temporary copy: %s", s->name, strerror(errno));
}

static void keep_pipe(const stream *s, const char *path)
{
    kept_pipe *kept = zeroed(1, sizeof *kept);
    *kept = (kept_pipe){kept_pipes, formatted("%s", path), opened(s, tmpfile())};
    kept_pipes = kept;
    stream_copy_rest(s, kept->copy);
    (void)fclose(s->file);
}

/* Null unless it is a pipe that was kept. */
static FILE *open_kept(const stream *s, const char *path)
{
    for (const kept_pipe *kept = kept_pipes; kept; kept = kept->next) {
        if (strcmp(kept->path, path) == 0) {
            char own_offset[32];
            (void)snprintf(own_offset, sizeof own_offset, "/dev/fd/%d", fileno(kept->copy));
            return opened(s, fopen(own_offset, "rb"));
        }
    }
    return NULL;
}

void stream_open(stream *s, const char *path)
{
    const bool standard = strcmp(path, "-") == 0;
    struct stat status;
    *s = (stream){.name = standard ? "standard input" : path, .size = -1};
    FILE *kept = open_kept(s, path);
    FILE *file =
        kept ? kept : opened(s, standard ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rb"));
    if (keeps_pipes && !kept && (standard || lseek(fileno(file), 0, SEEK_CUR) < 0)) {
        s->file = file;
        keep_pipe(s, path);
        file = open_kept(s, path);
    }
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
        ftello(file) == 0) {
        s->file = file;
        s->size = status.st_size;
    } else {
        s->pipe = file;
        s->seen = opened(s, tmpfile());
        s->recording = true;
        s->file = open_replay(s);
    }
}

void stream_open_temporary(stream *s, const char *name)
{
    *s = (stream){name};
    s->file = opened(s, tmpfile());
}

void stream_close(stream *s)
{
    if (s->file)
        (void)fclose(s->file);
    if (s->pipe) {
        (void)fclose(s->pipe);
        (void)fclose(s->seen);
    }
}

void stream_rewind(stream *s, bool last_time)
{
    rewind(s->pipe ? s->seen : s->file);
    if (s->pipe) {
        (void)fclose(s->file);
        s->recording = !last_time;
        s->file = open_replay(s);
    }
}

void stream_check(const stream *s)
{
    if (ferror(s->file))
        die(EXIT_BAD_INPUT, "%s: %s", s->name, strerror(errno));
}

size_t stream_read(stream *s, void *bytes, size_t size)
{
    const size_t got = fread(bytes, 1, size, s->file);
    stream_check(s);
    return got;
}
