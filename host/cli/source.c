#include "source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "widen.h"

enum { HEAD_BYTES = 4096, CONVERSION_BYTES = 65536 };

/* With --type these would pass for raw binary, and give numbers that mean nothing. */
static void refuse_other_formats(const source *s, const unsigned char *head, size_t size)
{
    static const struct {
        const char *start;
        size_t length;
        const char *advice;
    } formats[] = {
        {"PK\3\4", 4, "a zip or .npz archive; unpack it"},
        {"\x1F\x8B\x08", 3, "compressed with gzip; unpack it"},
        {"\x89HDF", 4, "HDF5 or NetCDF; save a variable as .npy"},
        {"SHEAF", 5, "a saved state; use sheaf merge"},
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (size >= formats[i].length && memcmp(head, formats[i].start, formats[i].length) == 0)
            die(EXIT_BAD_INPUT, "%s: it is %s", s->stream.name, formats[i].advice);
    if (size >= 4 && ((memcmp(head, "\xFF\xFE", 2) == 0 && head[2] && !head[3]) ||
                      (memcmp(head, "\xFE\xFF", 2) == 0 && !head[2] && head[3])))
        die(EXIT_BAD_INPUT, "%s: it is UTF-16 text; save it as UTF-8, or give raw binary --raw",
            s->stream.name);
}

static format format_of(source *s, const char *path, declared said)
{
    unsigned char head[HEAD_BYTES];
    const size_t size = stream_read(&s->stream, head, sizeof head);
    const char *extension = strrchr(path, '.');
    if (said.raw)
        return FORMAT_RAW;
    if (npy_has_magic(head, size))
        return FORMAT_NPY;
    refuse_other_formats(s, head, size);
    if (extension && strcasecmp(extension, ".npy") == 0)
        die(EXIT_BAD_INPUT, "%s: it does not begin as an .npy file does", path);
    return said.type && !looks_like_text(head, size) ? FORMAT_RAW : FORMAT_TEXT;
}

static _Noreturn void refuse_length(const source *s, uint64_t bytes)
{
    const npy_header *h = &s->layout;
    if (s->format == FORMAT_RAW)
        die(EXIT_BAD_INPUT, "%s: its %" PRIu64 " bytes are not a whole number of %s values",
            s->stream.name, bytes, sheaf_type_name(s->type));
    die(EXIT_BAD_INPUT, "%s: it %s: the header promises %" PRIu64 " bytes of data", s->stream.name,
        bytes < h->count * h->dtype.size ? "is cut short" : "goes on after its array",
        h->count * h->dtype.size);
}

static void open_text(source *s, bool quiet)
{
    s->text = zeroed(1, sizeof *s->text);
    if (!s->type) {
        stream_rewind(&s->stream, false);
        *s->text = (text_reader){&s->stream, .quiet = true};
        s->type = text_survey(s->text);
    }
    stream_rewind(&s->stream, true);
    *s->text = (text_reader){&s->stream, quiet};
}

static void open_binary(source *s)
{
    stream_rewind(&s->stream, true);
    s->layout =
        s->format == FORMAT_NPY ? npy_read_header(&s->stream) : (npy_header){dtype_of(s->type)};
    if (!s->type)
        s->type = natural_type(s->layout.dtype);
    if (s->stream.size < 0)
        return;
    const uint64_t bytes = (uint64_t)s->stream.size - s->layout.size;
    if (s->format == FORMAT_RAW)
        s->layout.count = bytes / s->layout.dtype.size;
    if (bytes != s->layout.count * s->layout.dtype.size)
        refuse_length(s, bytes);
}

source *source_open(const char *path, declared said)
{
    source *s = zeroed(1, sizeof *s);
    stream_open(&s->stream, path);
    s->format = format_of(s, path, said);
    s->type = said.type;
    s->how = said.type ? MAY_ROUND : EXACTLY;
    if (s->format == FORMAT_TEXT)
        open_text(s, said.quiet);
    else
        open_binary(s);
    return s;
}

void source_close(source *s)
{
    if (s->mapped)
        munmap((void *)s->mapped, (size_t)s->stream.size);
    stream_close(&s->stream);
    free(s->text);
    free(s);
}

static void convert(source *s, const unsigned char *stored, sheaf_type type, void *element)
{
    const number n = number_load(s->layout.dtype, stored);
    if (!number_store(n, type, s->how, element))
        die(EXIT_BAD_INPUT, "%s: element %" PRIu64 " is %.21Lg, which %s cannot hold%s",
            s->stream.name, s->delivered, n, sheaf_type_name(type),
            s->how == MAY_ROUND ? ""
            : s->layout.dtype.kind == 'u' && type == SHEAF_I64
                ? "; --type u64 holds it, and --type f64 allows rounding"
                : "; --type f64 allows rounding");
    s->delivered++;
}

/* A pipe's length is known only here, at its end. */
static size_t read_stored(source *s, void *bytes, size_t count)
{
    const size_t size = s->layout.dtype.size;
    const size_t got = stream_read(&s->stream, bytes, count * size);
    const uint64_t total = s->delivered * size + got;
    const uint64_t promised = s->layout.count * size;
    if (got % size != 0 ||
        (s->format == FORMAT_NPY && (total > promised || (got < count * size && total < promised))))
        refuse_length(s, total);
    return got / size;
}

static size_t read_converting(source *s, sheaf_type type, char *elements, size_t count)
{
    _Alignas(uint64_t) unsigned char stored[CONVERSION_BYTES];
    const size_t size = s->layout.dtype.size;
    size_t done = 0;
    for (size_t got = 1; got > 0 && done < count; done += got) {
        got = read_stored(
            s, stored, count - done < sizeof stored / size ? count - done : sizeof stored / size);
        char *to = elements + done * sheaf_type_size(type);
        if (widen(s->layout.dtype, stored, got, type, to))
            s->delivered += got;
        else
            for (size_t i = 0; i < got; i++)
                convert(s, stored + i * size, type, to + i * sheaf_type_size(type));
    }
    return done;
}

size_t source_read(source *s, sheaf_type type, void *elements, size_t count)
{
    const dtype stored = s->layout.dtype;
    size_t done = 0;
    if (s->format == FORMAT_TEXT) {
        while (done < count &&
               text_next(s->text, type, s->how, (char *)elements + done * sheaf_type_size(type)))
            done++;
    } else if (stored.size == sheaf_type_size(type) &&
               (s->how == TO_FLAG ||
                (stored.kind == dtype_of(type).kind && (!stored.swapped || stored.size == 1)))) {
        done = read_stored(s, elements, count);
    } else {
        return read_converting(s, type, elements, count);
    }
    s->delivered += done;
    return done;
}

/* Reverses the digits of a position, whose bases are the shape. */
static uint64_t transposed(const npy_header *h, uint64_t position)
{
    uint64_t place = 0;
    for (size_t i = 0; i < h->rank; i++) {
        const uint64_t length = h->shape[h->fortran_order ? h->rank - 1 - i : i];
        place = place * length + position % length;
        position /= length;
    }
    return place;
}

size_t source_read_transposed(source *s, sheaf_type type, void *elements, size_t count)
{
    const npy_header *h = &s->layout;
    if (s->stream.pipe)
        die(EXIT_BAD_INPUT,
            "%s: it is not in the order of the values, so it must be a file and not a pipe",
            s->stream.name);
    if (!s->mapped)
        s->mapped =
            mmap(NULL, (size_t)s->stream.size, PROT_READ, MAP_PRIVATE, fileno(s->stream.file), 0);
    if (s->mapped == MAP_FAILED)
        die(EXIT_BAD_INPUT, "%s: %s", s->stream.name, strerror(errno));
    size_t done = 0;
    for (; done < count && s->delivered < h->count; done++)
        convert(s, s->mapped + h->size + transposed(h, s->delivered) * h->dtype.size, type,
                (char *)elements + done * sheaf_type_size(type));
    return done;
}
