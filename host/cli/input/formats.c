#include "formats.h"

#include <ctype.h>

enum { HEAD_BYTES = 4096, END_OF_FILE_MARK = 0x1A };

typedef struct head {
    unsigned char bytes[HEAD_BYTES];
    size_t size;
} head;

typedef struct signature {
    const char *bytes;
    size_t length;
    const char *advice;
    size_t offset;
} signature;

#define BYTES(text) text, sizeof(text) - 1
#define UNPACK "; unpack it"
#define CONVERT "; convert it to NetCDF, CSV or .npy"

/* With --type these would pass for raw binary, and give numbers that mean nothing. */
static const signature unread_formats[] = {
    {BYTES("SHEAF"), "a saved state; use sheaf merge"},
    {BYTES("PK\3\4"), "a zip archive, an .npz or a spreadsheet; unpack it, or save it as CSV"},
    {BYTES("\x1F\x8B\x08"), "compressed with gzip" UNPACK},
    {BYTES("\x1F\x9D\x90"), "compressed with compress" UNPACK},
    {BYTES("\3757zXZ\0"), "compressed with xz" UNPACK},
    {BYTES("\x5D\0\0\x80\0\xFF"), "compressed with lzma" UNPACK},
    {BYTES("LZIP\1"), "compressed with lzip" UNPACK},
    {BYTES("1AY&SY"), "compressed with bzip2" UNPACK, 4},
    {BYTES("\x28\xB5\x2F\xFD"), "compressed with zstd" UNPACK},
    {BYTES("\x04\x22\x4D\x18"), "compressed with lz4" UNPACK},
    {BYTES("7z\xBC\xAF\x27\x1C"), "a 7z archive" UNPACK},
    {BYTES("Rar!\x1A\x07"), "a RAR archive" UNPACK},
    {BYTES("ustar"), "a tar archive" UNPACK, 257},
    {BYTES("PAR1"), "Parquet" CONVERT},
    {BYTES("ARROW1"), "Arrow or Feather" CONVERT},
    {BYTES("FEA1"), "Feather" CONVERT},
    {BYTES("Obj\1"), "Avro" CONVERT},
    {BYTES("GRIB"), "GRIB" CONVERT},
    {BYTES("BUFR"), "BUFR" CONVERT},
    {BYTES("\x0E\x03\x13\x01"), "HDF4" CONVERT},
    {BYTES("\xCD\xF3\0\1"), "NASA's CDF" CONVERT},
    {BYTES("SIMPLE  ="), "FITS" CONVERT},
    {BYTES("MATLAB 5.0"), "a MATLAB file; save it with -v7.3"},
    {BYTES("RDX3\n"), "R data" CONVERT},
    {BYTES("\x80\x04\x95"), "a Python pickle" CONVERT},
    {BYTES("\x80\x05\x95"), "a Python pickle" CONVERT},
    {BYTES("SQLite format 3"), "an SQLite database" CONVERT},
    {BYTES("\xD0\xCF\x11\xE0"), "an Excel workbook; save it as CSV"},
    {BYTES("# vtk DataFile"), "VTK" CONVERT},
    {BYTES("II*\0"), "TIFF" CONVERT},
    {BYTES("MM\0*"), "TIFF" CONVERT},
    {BYTES("\x89PNG"), "a PNG image" CONVERT},
    {BYTES("\xFF\xD8\xFF\xE0"), "a JPEG image" CONVERT},
    {BYTES("\xFF\xD8\xFF\xE1"), "a JPEG image" CONVERT},
    {BYTES("%PDF-"), "a PDF document"},
};

static bool has_at(const head *h, size_t offset, const char *bytes, size_t length)
{
    return h->size >= offset + length && memcmp(h->bytes + offset, bytes, length) == 0;
}

/* A short raw file may be free of control bytes by chance, but hardly of all but ASCII too. */
static bool looks_like_text(const head *h)
{
    bool has_line = false;
    bool is_ascii = true;
    for (size_t i = has_at(h, 0, BYTES(BYTE_ORDER_MARK)) ? 3 : 0; i < h->size; i++) {
        const unsigned char c = h->bytes[i];
        if (iscntrl(c) && !isspace(c) && c != END_OF_FILE_MARK)
            return false;
        has_line |= c == '\n' || c == '\r';
        is_ascii &= c < 0x80;
    }
    return has_line || is_ascii;
}

/* HDF5 may follow a block of its writer's own, as it does in MATLAB's files. */
static bool is_netcdf(const head *h)
{
    for (size_t offset = 0; offset < HEAD_BYTES; offset = greater(512, 2 * offset))
        if (has_at(h, offset, BYTES("\x89HDF")))
            return true;
    return has_at(h, 0, BYTES("CDF\1")) || has_at(h, 0, BYTES("CDF\2")) ||
           has_at(h, 0, BYTES("CDF\5"));
}

/* A title line may begin with a short signature, such as GRIB, by chance. */
static void refuse_unread_formats(const source *s, const head *h)
{
    const unsigned char *b = h->bytes;
    for (size_t i = 0; i < sizeof unread_formats / sizeof *unread_formats; i++) {
        const signature *f = &unread_formats[i];
        if (has_at(h, f->offset, f->bytes, f->length) && (f->length > 8 || !looks_like_text(h)))
            die(EXIT_BAD_INPUT, "%s: it is %s", s->stream.name, f->advice);
    }
    if (h->size >= 4 && ((has_at(h, 0, BYTES("\xFF\xFE")) && b[2] && !b[3]) ||
                         (has_at(h, 0, BYTES("\xFE\xFF")) && !b[2] && b[3])))
        die(EXIT_BAD_INPUT, "%s: it is UTF-16 text; save it as UTF-8, or give raw binary --raw",
            s->stream.name);
}

/* A download that failed leaves an empty or damaged file under such a name. Text is read as text,
 * unless it is named as the first. */
static void refuse_false_extension(const source *s, bool is_text)
{
    static const char *const extensions[] = {".npy", ".nc",   ".nc4",  ".h5",   ".hdf5",
                                             ".grb", ".grb2", ".grib", ".grib2"};
    const char *extension = strrchr(s->path, '.');
    for (size_t i = 0; extension && i < sizeof extensions / sizeof *extensions; i++)
        if (strcasecmp(extension, extensions[i]) == 0 && (i == 0 || !is_text))
            die(EXIT_BAD_INPUT, "%s: it does not begin as a %s file does", s->path, extensions[i]);
}

static void open_unnamed(source *s, void (*open)(source *s), const char *format)
{
    if (s->variable)
        die(EXIT_BAD_INPUT, "%s: it is %s, which has no variables or columns such as '%s'",
            s->stream.name, format, s->variable);
    open(s);
}

void open_format(source *s)
{
    const bool may_be_raw = s->role == ROLE_VALUES && s->options->type;
    if (may_be_raw && s->options->raw) {
        open_unnamed(s, open_raw, "raw binary");
        return;
    }
    head h;
    h.size = stream_read(&s->stream, h.bytes, sizeof h.bytes);
    if (has_at(&h, 0, BYTES(NPY_MAGIC))) {
        open_unnamed(s, open_npy, ".npy");
        return;
    }
    if (is_netcdf(&h)) {
        open_netcdf(s);
        return;
    }
    refuse_unread_formats(s, &h);
    refuse_false_extension(s, h.size > 0 && looks_like_text(&h));
    if (s->variable ||
        (s->role == ROLE_VALUES && (s->options->header || s->options->decimal_comma)))
        open_csv(s);
    else if (may_be_raw && !looks_like_text(&h))
        open_raw(s);
    else
        open_text(s);
}
