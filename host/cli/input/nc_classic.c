/* Walks the header of a classic NetCDF file, in versions 1, 2 and 5, to find where its data ends.
 */
#include <inttypes.h>

#include "nc.h"

enum { RECORD_DIMENSION = 0 }; /* the length that the header gives it */

typedef struct header {
    stream *from;
    size_t count_size, offset_size;
    uint64_t records;
    uint64_t dimension_count, *lengths;
    uint64_t fixed_end;               /* of the variables that have no records */
    uint64_t record_end, record_size; /* where the first record ends, and the step to the next */
    uint64_t record_variables, last_size;
} header;

static _Noreturn void refuse(const header *h)
{
    die(EXIT_BAD_INPUT, "%s: its NetCDF header is damaged or cut short", h->from->name);
}

static uint64_t read_integer(const header *h, size_t size)
{
    uint64_t value = 0;
    if (stream_read(h->from, &value, size) != size)
        refuse(h);
    return __builtin_bswap64(value) >> (64 - 8 * size);
}

/* No list is longer than the file. */
static uint64_t read_count(const header *h)
{
    const uint64_t count = read_integer(h, h->count_size);
    if (count > (uint64_t)h->from->size)
        refuse(h);
    return count;
}

static uint64_t read_list_length(const header *h)
{
    (void)read_integer(h, 4); /* its tag */
    return read_count(h);
}

static uint64_t multiply_add(const header *h, uint64_t a, uint64_t b, uint64_t c)
{
    if (__builtin_mul_overflow(a, b, &a) || __builtin_add_overflow(a, c, &a) || a > INT64_MAX)
        refuse(h);
    return a;
}

static uint64_t padded(uint64_t size) { return (size + 3) / 4 * 4; }

static void skip_list(const header *h, uint64_t element_size)
{
    if (fseeko(h->from->file, (off_t)padded(read_count(h) * element_size), SEEK_CUR) != 0)
        refuse(h);
}

static uint64_t read_type_size(const header *h)
{
    static const uint64_t sizes[] = {[NC_BYTE] = 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const uint64_t type = read_integer(h, 4);
    if (type < NC_BYTE || type > NC_UINT64)
        refuse(h);
    return sizes[type];
}

static void skip_attributes(const header *h)
{
    for (uint64_t left = read_list_length(h); left > 0; left--) {
        skip_list(h, 1);
        skip_list(h, read_type_size(h));
    }
}

static void read_variable(header *h)
{
    uint64_t size = 1;
    bool has_records = false;
    skip_list(h, 1);
    for (uint64_t left = read_count(h); left > 0; left--) {
        const uint64_t dimension = read_count(h);
        if (dimension >= h->dimension_count)
            refuse(h);
        has_records |= h->lengths[dimension] == RECORD_DIMENSION;
        size = multiply_add(h, size, greater(h->lengths[dimension], 1), 0);
    }
    skip_attributes(h);
    size = multiply_add(h, size, read_type_size(h), 0);
    (void)read_integer(h, h->count_size); /* the size again, but wrong if it is large */
    const uint64_t end = multiply_add(h, 1, size, read_integer(h, h->offset_size));
    if (!has_records) {
        h->fixed_end = greater(h->fixed_end, end);
        return;
    }
    h->record_end = greater(h->record_end, end);
    h->record_size = multiply_add(h, 1, h->record_size, padded(size));
    h->record_variables++;
    h->last_size = size;
}

bool is_whole_classic_file(stream *from)
{
    header h = {from};
    const uint64_t magic = read_integer(&h, 4);
    const uint64_t version = magic & 0xFF;
    if (magic >> 8 != ('C' << 16 | 'D' << 8 | 'F'))
        return false;
    h.count_size = version == 5 ? 8 : 4;
    h.offset_size = version == 1 ? 4 : 8;
    h.records = read_integer(&h, h.count_size);
    buffer lengths = {0};
    for (uint64_t left = read_list_length(&h); left > 0; left--) {
        skip_list(&h, 1);
        h.lengths = reserve(&lengths, (h.dimension_count + 1) * sizeof *h.lengths);
        h.lengths[h.dimension_count++] = read_integer(&h, h.count_size);
    }
    skip_attributes(&h);
    for (uint64_t left = read_list_length(&h); left > 0; left--)
        read_variable(&h);
    free(lengths.bytes);

    /* The records of a lone variable have no padding. */
    const uint64_t step = h.record_variables == 1 ? h.last_size : h.record_size;
    const uint64_t end = greater(
        h.fixed_end, h.records > 0 ? multiply_add(&h, h.records - 1, step, h.record_end) : 0);
    if (end > (uint64_t)from->size)
        die(EXIT_BAD_INPUT,
            "%s: it is cut short: it has %jd bytes, and its header promises %" PRIu64, from->name,
            (intmax_t)from->size, end);
    return true;
}
