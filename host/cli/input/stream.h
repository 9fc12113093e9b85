/* A file or a pipe that can be read again from its start. */
#ifndef SHEAF_CLI_STREAM_H
#define SHEAF_CLI_STREAM_H

#include <sys/types.h>

#include "allocate.h"

typedef struct stream {
    const char *name; /* for messages */
    FILE *file;
    off_t size; /* -1 for a pipe */
    FILE *pipe; /* of a pipe, `file` replays `seen` and then goes on with this */
    FILE *seen;
    bool recording;
} stream;

/* From now on each pipe is copied whole to a temporary file, so that it can be opened again. */
void stream_keep_pipes(void);

/* The path "-" is standard input. The stream must not move until it is closed. */
void stream_open(stream *s, const char *path);
void stream_open_temporary(stream *s, const char *name);
void stream_close(stream *s);

/* What is read of a pipe goes to a temporary file, until it is rewound for the last time. */
void stream_rewind(stream *s, bool last_time);

/* Fewer bytes than asked only at the end. */
size_t stream_read(stream *s, void *bytes, size_t size);
void stream_check(const stream *s);
void stream_copy_rest(const stream *s, FILE *to);

#endif
