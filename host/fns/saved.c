#include "fns/saved.h"

#include <string.h>

#include "core/checksum.h"
#include "simd/float_mode.h"

enum { LATEST_FORMAT = 2 };

static const char magic[5] = {'S', 'H', 'E', 'A', 'F'};

static sheaf_status require_coder(const sheaf_fn *fn)
{
    EACH_STATEFUL (p, fn)
        if (!p->combiner->steps->encode)
            return FAIL(SHEAF_ERR_UNSUPPORTED, "%s has no encode and decode callbacks",
                        p->combiner->name);
    return SHEAF_OK;
}

static sheaf_status write_all(saved_kind kind, const sheaf_fn *fn, body_writer *write_body,
                              const void *object, byte_writer *out)
{
    const size_t length = strlen(fn->description);
    put_bytes(out, magic, sizeof magic);
    unsigned char *format = put_space(out, 1);
    put_varint(out, (uint64_t)kind + fn->custom);
    put_varint(out, fn->input);
    put_varint(out, length);
    put_bytes(out, fn->description, length);
    TRY(write_body(object, out));
    for (size_t i = 0; i < fn->part_count; i++)
        out->needs_format_2 |=
            fn->parts[i].combiner->needs_format_2 || needs_format_2(fn->parts[i].combiner->input);
    if (format)
        *format = out->needs_format_2 || kind == SAVED_GRID ? 2 : 1;
    const uint64_t checksum =
        out->bytes && out->size <= out->capacity ? checksum_of(out->bytes, out->size) : 0;
    put_bytes(out, &checksum, sizeof checksum);
    return SHEAF_OK;
}

sheaf_status saved_write(saved_kind kind, const sheaf_fn *fn, body_writer *write_body,
                         const void *object, void *bytes, size_t capacity, size_t *size)
{
    REQUIRE(size);
    if (capacity > 0)
        REQUIRE(bytes);
    TRY(require_coder(fn));

    byte_writer out = {0};
    const float_mode callers = float_mode_enter();
    sheaf_status status = write_all(kind, fn, write_body, object, &out);
    if (status == SHEAF_OK && out.size <= capacity) {
        out = (byte_writer){bytes, capacity, 0};
        status = write_all(kind, fn, write_body, object, &out);
    }
    float_mode_leave(callers);
    TRY(status);
    *size = out.size;
    if (out.size > capacity)
        return FAIL(SHEAF_ERR_CAPACITY,
                    "the saved state takes %zu bytes, and there is room for %zu", out.size,
                    capacity);
    return SHEAF_OK;
}

typedef struct header {
    bool custom;
    sheaf_type input;
    const char *description; /* not terminated */
    size_t length;
} header;

/* Every version has the same magic and checksum, so a newer one can be told from a damaged one. */
static sheaf_status open_envelope(const unsigned char *bytes, size_t size, byte_reader *in)
{
    uint64_t checksum = 0;
    uint64_t version = 0;
    if (size == 0 || memcmp(bytes, magic, lesser(size, sizeof magic)) != 0)
        return FAIL(SHEAF_ERR_CORRUPT, "the bytes are not a saved Sheaf state");
    if (size < sizeof magic + sizeof checksum)
        return CORRUPT("it ends too soon");
    size -= sizeof checksum;
    memcpy(&checksum, bytes + size, sizeof checksum);
    if (checksum != checksum_of(bytes, size))
        return CORRUPT("its checksum is wrong, so it was changed or cut short");
    *in = (byte_reader){bytes + sizeof magic, size - sizeof magic};
    TRY(get_varint(in, UINT32_MAX, &version));
    if (version < 1 || version > LATEST_FORMAT)
        return FAIL(SHEAF_ERR_UNSUPPORTED,
                    "the state has format %u, and Sheaf %s reads formats 1 to %d",
                    (unsigned)version, SHEAF_VERSION, LATEST_FORMAT);
    in->has_format_2 = version >= 2;
    return SHEAF_OK;
}

static sheaf_status read_header(byte_reader *in, saved_kind wanted, header *h)
{
    static const char *const names[] = {"an accumulator", "a table", "a grid"};
    uint64_t kind = 0;
    uint64_t input = 0;
    uint64_t length = 0;
    const void *description = NULL;
    TRY(get_varint(in, (in->has_format_2 ? SAVED_GRID : SAVED_TABLE) + 1, &kind));
    TRY(get_varint(in, SHEAF_RECORD(SHEAF_MAX_RECORD_SIZE), &input));
    TRY(get_varint(in, INT32_MAX, &length));
    TRY(get_span(in, length, &description));
    *h = (header){kind % 2 != 0, (sheaf_type)input, description, length};
    if (kind - h->custom != wanted)
        return FAIL(SHEAF_ERR_MISMATCH, "the saved state is %s, not %s", names[kind / 2],
                    names[wanted / 2]);
    return SHEAF_OK;
}

static sheaf_status parse_saved_fn(const header *h, sheaf_fn **fn)
{
    if (h->custom)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "%.*s is not built in: decoding it needs the function itself", (int)h->length,
                    h->description);
    char *text = allocate_text("%.*s", (int)h->length, h->description);
    const sheaf_status status = text ? sheaf_fn_parse(text, h->input, fn) : SHEAF_ERR_MEMORY;
    release(text);
    if (status == SHEAF_ERR_ARGUMENT)
        return FAIL(SHEAF_ERR_CORRUPT, "the state names a function that Sheaf %s lacks: %s",
                    SHEAF_VERSION, sheaf_last_error());
    return status;
}

static bool header_matches(const header *h, const sheaf_fn *fn)
{
    return fn->custom == h->custom && fn->input == h->input &&
           strlen(fn->description) == h->length &&
           memcmp(fn->description, h->description, h->length) == 0;
}

sheaf_status saved_read(saved_kind kind, const sheaf_fn *fn, body_reader *read_body, void *result,
                        const void *bytes, size_t size)
{
    if (size > 0)
        REQUIRE(bytes);
    byte_reader in;
    header h;
    sheaf_fn *parsed = NULL;
    TRY(open_envelope(bytes, size, &in));
    TRY(read_header(&in, kind, &h));
    if (fn && !header_matches(&h, fn))
        return FAIL(SHEAF_ERR_MISMATCH,
                    "the state was saved by %.*s of %s, a different function from %s of %s",
                    (int)h.length, h.description, label_of(h.input).text, fn->description,
                    label_of(fn->input).text);
    TRY(fn ? require_coder(fn) : parse_saved_fn(&h, &parsed));

    const float_mode callers = float_mode_enter();
    const sheaf_status status = fn || header_matches(&h, parsed)
                                    ? read_body(fn ? fn : parsed, &in, result)
                                    : CORRUPT("its function is not written as Sheaf writes it");
    float_mode_leave(callers);
    sheaf_fn_free(parsed);
    return status;
}
