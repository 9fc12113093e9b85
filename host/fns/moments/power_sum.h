/* The state that sums and moments share: the exact sum of x^i * y^j. It gives no result of its
 * own. */
#ifndef SHEAF_FNS_MOMENTS_POWER_SUM_H
#define SHEAF_FNS_MOMENTS_POWER_SUM_H

#include "core/fn.h"

/* Its state is a wide_sum, whose form is that of its cell. */
combiner power_sum_of(powers p, sheaf_type input);

#endif
