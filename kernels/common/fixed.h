/* Numbers as 128-bit integers that count some unit, which is a position as in common/wide.h. */
#ifndef SHEAF_COMMON_FIXED_H
#define SHEAF_COMMON_FIXED_H

#include "base/portable.h"

/* A double fits if its last bit lies from the unit to FIXED_REACH above. Any MOST_FIXED_TERMS that
 * fit add up without overflow. Integers always fit, and ignore the unit. */
enum { FIXED_REACH = 49, MOST_FIXED_TERMS = 1 << 25 };
#define MISFIT ((uint64_t)1 << 63) /* as an upper half */

#endif
