/* Applies an input's mask, validity bits, fill value and NaN rule to a tile of its streams. */
#ifndef SHEAF_CORE_FILTER_H
#define SHEAF_CORE_FILTER_H

#include "core/input.h"

/* Sets the tile's gaps, using `keep` for their bits. If the values alone decide what is dropped,
 * and `gap` is not null, the same pass copies the values to `room` and writes *gap in place of the
 * dropped ones. */
void find_gaps(const input *in, const void *const *streams, tile *t, uint16_t *keep,
               const uint64_t *gap, char *room);

/* Copies the kept elements of each stream to its room, points the streams there, and returns how
 * many were kept. */
size_t pack_kept(const input *in, isa set, const void **streams, size_t count, char *const *rooms);

#endif
