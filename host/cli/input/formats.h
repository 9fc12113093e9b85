/* The formats that the command reads. Each has a file, whose opener fills in a source. */
#ifndef SHEAF_CLI_FORMATS_H
#define SHEAF_CLI_FORMATS_H

#include "source.h"

#define NPY_MAGIC "\x93NUMPY"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Recognises the format of the source's stream, and calls its opener or refuses it by name. */
void open_format(source *s);

/* Each finds the stream at any position, and still able to rewind. */
void open_npy(source *s);
void open_raw(source *s);
void open_text(source *s);
void open_csv(source *s);
void open_netcdf(source *s);

/* Reads a box of a flat source, whose elements lie in the stream from byte `start` on. Gives the
 * bytes that it got, which are fewer only if the stream ends. */
size_t read_stored(const source *s, stream *from, size_t start, size_t element_size, const box *b,
                   void *to);

#endif
