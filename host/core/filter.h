/* Applies an input's mask, validity bits, fill value and NaN rule to its streams, once gathered. */
#ifndef SHEAF_CORE_FILTER_H
#define SHEAF_CORE_FILTER_H

#include "core/input.h"

/* Finds the gaps of a tile of these streams. `keep` is room for their bits. If only the values tell
 * which are missing, and `gap` is not null, the same pass copies them to `room` with that in the
 * gaps. */
void find_gaps(const input *in, const void *const *streams, tile *t, uint16_t *keep,
               const uint64_t *gap, char *room);

/* Packs what is kept into the rooms, points the streams at those, and returns how many it is. */
size_t pack_kept(const input *in, isa set, const void **streams, size_t count, char *const *rooms);

#endif
