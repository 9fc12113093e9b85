/* The header of a NumPy .npy file, in versions 1 to 3. */
#ifndef SHEAF_CLI_NPY_H
#define SHEAF_CLI_NPY_H

#include "number.h"
#include "stream.h"

enum { NPY_MAX_RANK = 64 };

/* Axes of length 1 are left out, since they affect no element's place. */
typedef struct npy_header {
    dtype dtype;
    bool fortran_order; /* only if there are two axes or more */
    size_t rank;
    uint64_t shape[NPY_MAX_RANK];
    uint64_t count;
    size_t size; /* in bytes */
} npy_header;

bool npy_has_magic(const unsigned char *head, size_t size);

/* From the start of the stream, which it leaves at the data. */
npy_header npy_read_header(stream *s);

#endif
