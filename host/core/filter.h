/* Applies an input's mask, validity bits, fill value and NaN rule to its streams, once gathered. */
#ifndef SHEAF_CORE_FILTER_H
#define SHEAF_CORE_FILTER_H

#include "core/input.h"

/* Sets a bit of `keep` for each element from `first` on that is kept. A pass over the values takes
 * a share of `next`. */
void find_kept(const input *in, isa set, const void *const *streams, size_t first, size_t count,
               uint16_t *keep, upcoming *next);

/* Packs what is kept into the rooms, points the streams at those, and returns how many it is. */
size_t pack_kept(const input *in, isa set, const void **streams, size_t count, char *const *rooms);

#endif
