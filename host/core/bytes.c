#include "core/bytes.h"

#include <string.h>

enum { VARINT_BITS = 7, VARINT_MORE = 1 << VARINT_BITS };

void *put_space(byte_writer *writer, size_t size)
{
    writer->size += size;
    return writer->bytes && writer->size <= writer->capacity ? writer->bytes + writer->size - size
                                                             : NULL;
}

void put_bytes(byte_writer *writer, const void *bytes, size_t size)
{
    void *space = put_space(writer, size);
    if (space && size > 0)
        memcpy(space, bytes, size);
}

void put_varint(byte_writer *writer, uint64_t value)
{
    do {
        const uint8_t byte =
            (uint8_t)(value % VARINT_MORE | (value >= VARINT_MORE ? VARINT_MORE : 0));
        put_bytes(writer, &byte, 1);
        value >>= VARINT_BITS;
    } while (value != 0);
}

sheaf_status get_span(byte_reader *reader, uint64_t size, const void **span)
{
    if (size > reader->left)
        return CORRUPT("it ends too soon");
    *span = reader->next;
    reader->next += size;
    reader->left -= size;
    return SHEAF_OK;
}

sheaf_status get_bytes(byte_reader *reader, void *bytes, size_t size)
{
    const void *span = NULL;
    TRY(get_span(reader, size, &span));
    if (size > 0)
        memcpy(bytes, span, size);
    return SHEAF_OK;
}

sheaf_status get_varint(byte_reader *reader, uint64_t most, uint64_t *value)
{
    uint64_t read = 0;
    uint8_t byte = VARINT_MORE;
    for (unsigned shift = 0; byte & VARINT_MORE; shift += VARINT_BITS) {
        TRY(get_bytes(reader, &byte, 1));
        if ((shift == 63 && byte > 1) || (shift > 0 && byte == 0))
            return CORRUPT("a number is malformed");
        read |= (uint64_t)(byte % VARINT_MORE) << shift;
    }
    if (read > most)
        return CORRUPT("a number is out of range");
    *value = read;
    return SHEAF_OK;
}
