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

void stream_open(stream *s, const char *path)
{
    const bool standard = strcmp(path, "-") == 0;
    struct stat status;
    *s = (stream){.name = standard ? "standard input" : path, .size = -1};
    FILE *file = opened(s, standard ? fdopen(dup(STDIN_FILENO), "rb") : fopen(path, "rb"));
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

void stream_close(stream *s)
{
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
