/* Writing and reading saved state. */
#ifndef SHEAF_CORE_BYTES_H
#define SHEAF_CORE_BYTES_H

#include <stdbool.h>

#include "core/status.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are saved as they lie in memory");

/* It counts what does not fit, so one with no capacity measures. */
typedef struct byte_writer {
    unsigned char *bytes;
    size_t capacity;
    size_t size;
} byte_writer;

/* Takes the next `size` bytes for the caller to fill; null if they do not fit. */
void *put_space(byte_writer *writer, size_t size);
void put_bytes(byte_writer *writer, const void *bytes, size_t size);
/* Seven bits a byte, least first. */
void put_varint(byte_writer *writer, uint64_t value);

typedef struct byte_reader {
    const unsigned char *next;
    size_t left;
} byte_reader;

#define CORRUPT(cause) FAIL(SHEAF_ERR_CORRUPT, "the saved state is damaged: %s", cause)

/* Points into the reader's bytes, which need not be aligned. */
sheaf_status get_span(byte_reader *reader, uint64_t size, const void **span);
sheaf_status get_bytes(byte_reader *reader, void *bytes, size_t size);
sheaf_status get_varint(byte_reader *reader, uint64_t most, uint64_t *value);

#endif
