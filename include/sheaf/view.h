/* Element types, input and output. */
#ifndef SHEAF_VIEW_H
#define SHEAF_VIEW_H

#include "sheaf/status.h"

typedef enum sheaf_type {
    SHEAF_NO_KEY = 0, /* for windows over all values */
    SHEAF_I32 = 1,
    SHEAF_I64 = 2,
    SHEAF_F32 = 3,
    SHEAF_F64 = 4,
    SHEAF_U8 = 5,     /* also for masks, and the bytes of strings */
    SHEAF_STRING = 6, /* for keys, sets, count and the hashed functions */
    SHEAF_I8 = 7,
    SHEAF_I16 = 8,
    SHEAF_U16 = 9,
    SHEAF_U32 = 10,
    SHEAF_U64 = 11,
    SHEAF_F16 = 12,           /* IEEE 754's binary16 */
    SHEAF_RECORDS = 0x1000000 /* not a type: see SHEAF_RECORD */
} sheaf_type;

enum { SHEAF_MAX_RANK = 7, SHEAF_MAX_RECORD_SIZE = 65536 };

/* Records of `size` bytes, which Sheaf copies and only the caller's functions look into. */
#define SHEAF_RECORD(size) ((sheaf_type)(SHEAF_RECORDS + (size)))

/* Bytes in one element, or 0 if it has no fixed size. */
SHEAF_API size_t sheaf_type_size(sheaf_type type);

/* "i8", "u16", "f64" and so on; or "string", "record" or "unknown". */
SHEAF_API const char *sheaf_type_name(sheaf_type type);

/* Input that Sheaf reads where it lies. Only the constructors make one, and its members are
 * private. Constructors cannot fail: the call that is given the view checks it. */
typedef struct sheaf_view {
    sheaf_type type;
    uint32_t rank;
    const void *data;
    size_t shape[SHEAF_MAX_RANK];
    ptrdiff_t strides[SHEAF_MAX_RANK];
    void *buffer;
    size_t offset;
    uint64_t spare[2];
} sheaf_view;

/* `count` elements in a row. The data may be null if there are none. */
SHEAF_API sheaf_view sheaf_array(sheaf_type type, const void *data, size_t count);

/* An array of up to SHEAF_MAX_RANK axes, the last varying fastest; rank 0 is one element. `first`
 * is the element whose indices are all zero. Strides may be negative or zero, and elements need no
 * alignment. Null strides mean a dense array. The view keeps copies of the shape and strides. */
SHEAF_API sheaf_view sheaf_strided(sheaf_type type, const void *first, size_t rank,
                                   const size_t *shape, const ptrdiff_t *byte_strides);

/* Strings as in Arrow: string i is bytes[offsets[i]] up to bytes[offsets[i + 1]], of `size` bytes
 * in all. The offsets are a plain array of i32 or i64. A string has at most SHEAF_MAX_RECORD_SIZE
 * bytes. That limit and the offsets are not checked for a string that an add's options drop. */
SHEAF_API sheaf_view sheaf_strings(const void *bytes, size_t size, sheaf_view offsets);

/* Room for `capacity` results of the type that the caller wants. A call sets `count`: to the number
 * written or, with SHEAF_ERR_CAPACITY, to the number needed.
 *
 * Any number can be asked for as a float: it is rounded once, and is infinite if too large. An
 * integer can be asked for as an integer that holds it, or else gives SHEAF_ERR_OVERFLOW. */
typedef struct sheaf_output {
    sheaf_type type;
    void *data;
    size_t capacity;
    size_t count;
} sheaf_output;

#endif
