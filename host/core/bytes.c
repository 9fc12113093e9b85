#include "core/bytes.h"

void put_long_varint(byte_writer *writer, uint64_t value)
{
    do {
        const uint8_t byte =
            (uint8_t)(value % VARINT_MORE | (value >= VARINT_MORE ? VARINT_MORE : 0));
        put_bytes(writer, &byte, 1);
        value >>= VARINT_BITS;
    } while (value != 0);
}

sheaf_status get_long_varint(byte_reader *reader, uint64_t most, uint64_t *value)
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
