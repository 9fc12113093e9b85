/* Raw binary, whose type the user gives. */
#include "formats.h"

/* Fortran's sequential files put each record's length before and after it. A file is taken for one
 * if such markers lead from its first byte exactly to its last. */
typedef struct record_trail {
    size_t marker_size;
    bool is_big_endian;
    bool is_lost;
    size_t position; /* of the next byte of a marker */
    size_t markers, marker_bytes;
    uint64_t marker, record_size;
} record_trail;

typedef struct raw_file {
    record_trail trails[4];
    size_t bytes_read;
} raw_file;

/* A negative marker says that a long record goes on in another. */
static void take_marker(record_trail *t)
{
    const uint64_t size = t->marker_size == 4 ? (uint64_t)llabs((int32_t)t->marker) : t->marker;
    if (t->markers++ % 2 == 0) {
        t->record_size = size;
        t->position += size;
        t->is_lost = size > INT64_MAX || (size == 0 && t->markers == 1);
    } else {
        t->is_lost = size != t->record_size;
    }
    t->marker = t->marker_bytes = 0;
}

/* The bytes are those of the file from `first` to `end`. */
static void follow_records(record_trail *t, const unsigned char *bytes, size_t first, size_t end)
{
    while (!t->is_lost && t->position < end) {
        const uint64_t byte = bytes[t->position++ - first];
        t->marker =
            t->is_big_endian ? t->marker << 8 | byte : t->marker | byte << 8 * t->marker_bytes;
        if (++t->marker_bytes == t->marker_size)
            take_marker(t);
    }
}

static void check_length(const source *s, size_t bytes)
{
    if (bytes % s->stored.size != 0)
        die(EXIT_BAD_INPUT, "%s: its %zu bytes are not a whole number of %s values", s->name, bytes,
            sheaf_type_name(s->type));
}

static void refuse_records(const source *s, const raw_file *file)
{
    for (const record_trail *t = file->trails; t < file->trails + 4 && !s->options->raw; t++)
        if (!t->is_lost && t->markers > 0 && t->markers % 2 == 0 && t->marker_bytes == 0)
            die(EXIT_BAD_INPUT,
                "%s: it has the record markers of a Fortran sequential file; write it with "
                "access='stream', or give --raw if they are values",
                s->name);
}

static void read_raw(source *s, const box *b, block *to)
{
    raw_file *file = s->state;
    const size_t wanted = count_of(b->rank, b->shape) * s->stored.size;
    const size_t first = file->bytes_read;
    const size_t got = stream_read(&s->stream, to->elements.bytes, wanted);
    file->bytes_read += got;
    for (record_trail *t = file->trails; t < file->trails + 4; t++)
        follow_records(t, to->elements.bytes, first, file->bytes_read);
    if (got < wanted || file->bytes_read == (size_t)s->stream.size) {
        refuse_records(s, file);
        check_length(s, file->bytes_read);
    }
    to->count = got / s->stored.size;
}

void open_raw(source *s)
{
    static const reader raw_reader = {read_raw, .is_flat = true};
    raw_file *file = s->state = zeroed(1, sizeof *file);
    *file = (raw_file){{{4, false}, {4, true}, {8, false}, {8, true}}};
    s->reader = &raw_reader;
    s->is_sequential = true;
    s->stored = dtype_of(s->type);
    s->is_swapped = s->options->big_endian;
    stream_rewind(&s->stream, true);
    if (!s->stream.pipe)
        check_length(s, (size_t)s->stream.size);
    s->layout =
        (layout){1, {s->stream.pipe ? UNKNOWN_LENGTH : (size_t)s->stream.size / s->stored.size}};
}
