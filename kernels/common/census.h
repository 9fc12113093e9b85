/* What the host and a device agree on, for one pass of a selection. */
#ifndef SHEAF_COMMON_CENSUS_H
#define SHEAF_COMMON_CENSUS_H

#include "base/portable.h"

/* The words of a pass. The job's table has the cuts, and then a flag for each class that is
 * wanted. */
enum { CENSUS_CUTS, CENSUS_ROOM, CENSUS_SEED };

/* The partial is 32-bit counts, these and then one for each class; and then room for keys. */
enum { COUNT_OF_WANTED, COUNT_OF_SAMPLED, COUNT_OF_CLASSES };

INLINE size_t census_keys_at(size_t cuts)
{
    return divide_up(COUNT_OF_CLASSES + cuts + 1, 2) * sizeof(uint64_t);
}

/* The least power of two at which a sample of that many values is expected to fit. */
INLINE uint64_t stride_to_fit(uint64_t values, uint64_t room)
{
    uint64_t stride = 1;
    while (divide_up(values, stride) > room)
        stride *= 2;
    return stride;
}

#endif
