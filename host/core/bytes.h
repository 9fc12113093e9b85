/* Writing and reading saved state. */
#ifndef SHEAF_CORE_BYTES_H
#define SHEAF_CORE_BYTES_H

#include <stdbool.h>
#include <string.h>

#include "core/status.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are saved as they lie in memory");

/* `size` also counts the bytes that do not fit, so a writer with no capacity measures the
 * output. */
typedef struct byte_writer {
    unsigned char *bytes;
    size_t capacity;
    size_t size;
    bool needs_format_2; /* something was written that Sheaf 1.0 cannot read */
} byte_writer;

/* Takes the next `size` bytes for the caller to fill; null if they do not fit. */
static inline void *put_space(byte_writer *writer, size_t size)
{
    writer->size += size;
    return writer->bytes && writer->size <= writer->capacity ? writer->bytes + writer->size - size
                                                             : NULL;
}

static inline void put_bytes(byte_writer *writer, const void *bytes, size_t size)
{
    void *space = put_space(writer, size);
    if (space && size > 0)
        memcpy(space, bytes, size);
}

/* A varint has seven bits in each byte, low bits first. Tables write many varints of one byte, so
 * that case is inlined. */
enum { VARINT_BITS = 7, VARINT_MORE = 1 << VARINT_BITS };

void put_long_varint(byte_writer *writer, uint64_t value);

static inline void put_varint(byte_writer *writer, uint64_t value)
{
    if (value < VARINT_MORE)
        put_bytes(writer, &(uint8_t){(uint8_t)value}, 1);
    else
        put_long_varint(writer, value);
}

typedef struct byte_reader {
    const unsigned char *next;
    size_t left;
    bool has_format_2;
} byte_reader;

#define CORRUPT(cause) FAIL(SHEAF_ERR_CORRUPT, "the saved state is damaged: %s", cause)

/* Points into the reader's bytes, which need not be aligned. */
static inline sheaf_status get_span(byte_reader *reader, uint64_t size, const void **span)
{
    if (size > reader->left)
        return CORRUPT("it ends too soon");
    *span = reader->next;
    reader->next += size;
    reader->left -= size;
    return SHEAF_OK;
}

static inline sheaf_status get_bytes(byte_reader *reader, void *bytes, size_t size)
{
    const void *span = NULL;
    TRY(get_span(reader, size, &span));
    if (size > 0)
        memcpy(bytes, span, size);
    return SHEAF_OK;
}

sheaf_status get_long_varint(byte_reader *reader, uint64_t most, uint64_t *value);

static inline sheaf_status get_varint(byte_reader *reader, uint64_t most, uint64_t *value)
{
    if (reader->left == 0 || *reader->next >= VARINT_MORE || *reader->next > most)
        return get_long_varint(reader, most, value);
    reader->left--;
    *value = *reader->next++;
    return SHEAF_OK;
}

#endif
