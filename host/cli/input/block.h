/* Elements that have been read, and which of them are missing. */
#ifndef SHEAF_CLI_BLOCK_H
#define SHEAF_CLI_BLOCK_H

#include "number.h"

typedef struct block {
    size_t count;
    buffer elements; /* for strings, count + 1 offsets into `text`, as i64 */
    buffer text;
    buffer flags; /* a byte for each element, which is 0 if it is missing */
    bool has_flags;
} block;

void block_free(block *b);

static inline const uint8_t *flags_of(const block *b)
{
    return b->has_flags ? b->flags.bytes : NULL;
}

/* Gives the block flags, if it has none, that say that `capacity` elements are present. */
uint8_t *block_flags(block *b, size_t capacity);

sheaf_view view_of_strings(const block *b);

size_t count_missing(const block *b);

/* Appends the elements that are not missing. */
void append_present(block *to, const block *from, sheaf_type type);

typedef enum comparison { IF_EQUAL, IF_BELOW, IF_ABOVE } comparison;

/* Marks as missing the elements that compare so with the limit, which their dtype must hold. A NaN
 * limit equals every NaN. */
void mark_missing(block *b, dtype d, comparison c, number limit);

void swap_bytes(block *b, size_t element_size);

/* Gives the position of the first element that is present and that the type cannot hold, or else
 * the count. `to` has room for all of them. */
size_t convert_block(const block *b, dtype d, sheaf_type type, conversion how, void *to);

#endif
