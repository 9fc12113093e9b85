/* NumPy's .npy files, in versions 1 to 3. */
#include <errno.h>

#include "formats.h"

enum { MAGIC_SIZE = sizeof NPY_MAGIC - 1, LONGEST_HEADER = 65536 };

typedef struct npy_file {
    size_t header_size;
    char header[LONGEST_HEADER + 1];
} npy_file;

static _Noreturn void malformed(const stream *s, const char *what)
{
    die(EXIT_BAD_INPUT, "%s: the .npy header is damaged: %s", s->name, what);
}

static void read_all(stream *s, void *bytes, size_t size)
{
    if (stream_read(s, bytes, size) != size)
        malformed(s, "it is cut short");
}

/* The header is a Python dictionary; this finds where a key's value starts. */
static const char *value_of(const stream *s, const char *header, const char *key)
{
    const char *found = strstr(header, key);
    if (!found)
        die(EXIT_BAD_INPUT, "%s: the .npy header is damaged: it has no %s", s->name, key);
    found += strlen(key);
    found += strspn(found, "'\" ");
    if (*found != ':')
        malformed(s, "a colon is missing");
    return found + 1 + strspn(found + 1, " ");
}

static dtype parse_dtype(const stream *s, const char *text)
{
    if (*text != '\'' && *text != '"')
        die(EXIT_BAD_INPUT, "%s: it holds records; save one field of them", s->name);
    const char *kind = text + 1 + (text[1] != '\0' && strchr("<>|=", text[1]));
    char *end = NULL;
    const dtype d = {*kind, *kind ? strtoul(kind + 1, &end, 10) : 0};
    if (!natural_type(d) || !end || *end != *text)
        die(EXIT_BAD_INPUT, "%s: it holds '%.*s', and Sheaf reads booleans, integers and floats",
            s->name, (int)strcspn(text + 1, "'\""), text + 1);
    return d;
}

static void parse_shape(source *s, const char *text)
{
    layout *l = &s->layout;
    size_t bytes = s->stored.size;
    if (*text++ != '(')
        malformed(&s->stream, "the shape is not a tuple");
    for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
        char *end = NULL;
        errno = 0;
        const uint64_t length = strtoull(text, &end, 10);
        if (*text < '0' || *text > '9' || errno != 0)
            malformed(&s->stream, "the shape is not whole numbers");
        if (l->rank == MAX_AXES || __builtin_mul_overflow(bytes, length, &bytes) ||
            (bytes | length) > INT64_MAX)
            malformed(&s->stream, "the shape is too large");
        l->shape[l->rank++] = length;
        text = end;
    }
    s->count = bytes / s->stored.size;
}

static void read_header(source *s, npy_file *file)
{
    stream *from = &s->stream;
    unsigned char start[MAGIC_SIZE + 2];
    uint32_t length = 0;
    read_all(from, start, sizeof start);
    const unsigned version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        die(EXIT_BAD_INPUT, "%s: it is .npy version %u, and Sheaf reads 1 to 3", s->name, version);
    const size_t length_size = version == 1 ? 2 : 4;
    read_all(from, &length, length_size);
    if (length > LONGEST_HEADER)
        malformed(from, "it is longer than 64 KiB");
    read_all(from, file->header, length);
    file->header_size = sizeof start + length_size + length;

    const char *description = value_of(from, file->header, "descr");
    s->stored = parse_dtype(from, description);
    s->is_swapped = description[1] == '>';
    parse_shape(s, value_of(from, file->header, "shape"));
    const char *order = value_of(from, file->header, "fortran_order");
    if (strncmp(order, "True", 4) != 0 && strncmp(order, "False", 5) != 0)
        malformed(from, "fortran_order is neither True nor False");
    s->layout.fortran_order = *order == 'T' && squeezed_rank(&s->layout) > 1 && s->count > 0;
}

static _Noreturn void refuse_length(const source *s, bool is_short)
{
    die(EXIT_BAD_INPUT, "%s: it %s: the header promises %zu bytes of data", s->name,
        is_short ? "is cut short" : "goes on after its array", s->count * s->stored.size);
}

/* A pipe's length is known only at its end. */
static void check_end_of_pipe(source *s, size_t delivered)
{
    char more = 0;
    if (s->stream.pipe && delivered == s->count && stream_read(&s->stream, &more, 1) > 0)
        refuse_length(s, false);
}

static void read_npy(source *s, const box *b, block *to)
{
    const npy_file *file = s->state;
    const size_t size = s->stored.size;
    const size_t wanted = count_of(b->rank, b->shape);
    to->count = read_stored(s, &s->stream, file->header_size, size, b, to->elements.bytes) / size;
    if (to->count < wanted && (!s->stream.pipe || s->delivered + to->count < s->count))
        refuse_length(s, true);
    if (s->stream.pipe && s->delivered + to->count > s->count)
        refuse_length(s, false);
    check_end_of_pipe(s, s->delivered + to->count);
}

void open_npy(source *s)
{
    static const reader npy_reader = {read_npy, .is_flat = true};
    npy_file *file = s->state = zeroed(1, sizeof *file);
    s->reader = &npy_reader;
    s->is_sequential = s->stream.pipe != NULL;
    stream_rewind(&s->stream, true);
    read_header(s, file);
    const size_t promised = file->header_size + s->count * s->stored.size;
    if (!s->stream.pipe && (size_t)s->stream.size != promised)
        refuse_length(s, (size_t)s->stream.size < promised);
    check_end_of_pipe(s, 0);
}
