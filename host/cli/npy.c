#include "npy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

enum { MAGIC_SIZE = sizeof magic - 1, LONGEST_HEADER = 65536 };

bool npy_has_magic(const unsigned char *head, size_t size)
{
    return size >= MAGIC_SIZE && memcmp(head, magic, MAGIC_SIZE) == 0;
}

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
    const dtype d = {*kind, *kind ? strtoul(kind + 1, &end, 10) : 0, text[1] == '>'};
    if (!natural_type(d) || !end || *end != *text)
        die(EXIT_BAD_INPUT, "%s: it holds '%.*s', and Sheaf reads booleans, integers and floats",
            s->name, (int)strcspn(text + 1, "'\""), text + 1);
    return d;
}

static void parse_shape(const stream *s, const char *text, npy_header *h)
{
    uint64_t bytes = 0;
    if (*text++ != '(')
        malformed(s, "the shape is not a tuple");
    h->count = 1;
    for (text += strspn(text, " "); *text != ')'; text += strspn(text, "L, ")) {
        char *end = NULL;
        errno = 0;
        const uint64_t length = strtoull(text, &end, 10);
        if (*text < '0' || *text > '9' || errno != 0)
            malformed(s, "the shape is not whole numbers");
        if (h->rank == NPY_MAX_RANK || __builtin_mul_overflow(h->count, length, &h->count) ||
            __builtin_mul_overflow(h->count, h->dtype.size, &bytes) || bytes > INT64_MAX)
            malformed(s, "the shape is too large");
        if (length != 1)
            h->shape[h->rank++] = length;
        text = end;
    }
}

npy_header npy_read_header(stream *s)
{
    unsigned char start[MAGIC_SIZE + 2];
    uint32_t length = 0;
    read_all(s, start, sizeof start);
    const unsigned version = start[MAGIC_SIZE];
    if (version < 1 || version > 3)
        die(EXIT_BAD_INPUT, "%s: it is .npy version %u, and Sheaf reads 1 to 3", s->name, version);
    const size_t length_size = version == 1 ? 2 : 4;
    read_all(s, &length, length_size);
    if (length > LONGEST_HEADER)
        malformed(s, "it is longer than 64 KiB");

    char *text = zeroed((size_t)length + 1, 1);
    read_all(s, text, length);
    npy_header h = {parse_dtype(s, value_of(s, text, "descr")),
                    .size = sizeof start + length_size + length};
    parse_shape(s, value_of(s, text, "shape"), &h);
    const char *order = value_of(s, text, "fortran_order");
    if (strncmp(order, "True", 4) != 0 && strncmp(order, "False", 5) != 0)
        malformed(s, "fortran_order is neither True nor False");
    h.fortran_order = *order == 'T' && h.rank > 1 && h.count > 0;
    free(text);
    return h;
}
