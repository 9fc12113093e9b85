/* Moves vectors of narrow sums between their columns and registers. */
#ifndef SHEAF_CPU_LIMB_COLUMNS_H
#define SHEAF_CPU_LIMB_COLUMNS_H

#include "common/limbs.h"

/* Loads or stores count <= WIDE_LANES doubles. The other lanes are loaded as zeros. */
INLINE wide_real reals_load(const double *from, size_t count)
{
    wide_real v = ZERO_VECTOR;
    if (count == WIDE_LANES)
        memcpy(&v, from, sizeof v);
    else
        for (size_t lane = 0; lane < count; lane++)
            v[lane] = from[lane];
    return v;
}

INLINE void reals_store(double *to, size_t count, wide_real v)
{
    if (count == WIDE_LANES)
        memcpy(to, &v, sizeof v);
    else
        for (size_t lane = 0; lane < count; lane++)
            to[lane] = v[lane];
}

INLINE limbs limbs_load(sum_columns c, size_t first, size_t count)
{
    limbs l = {{ZERO_VECTOR}};
    UNROLL
    for (size_t j = 0; j < limbs_of(c.kind); j++)
        l.limb[j] = reals_load(c.limbs + j * c.pitch + first, count);
    return l;
}

INLINE void limbs_store(sum_columns c, size_t first, size_t count, limbs l)
{
    UNROLL
    for (size_t j = 0; j < limbs_of(c.kind); j++)
        reals_store(c.limbs + j * c.pitch + first, count, l.limb[j]);
}

/* Takes `tried` in the lanes without faults, and gives a bit for each of the others. */
INLINE uint32_t limbs_accept(sum_kind kind, limbs *l, limbs tried, wide_bits faults)
{
    UNROLL
    for (size_t j = 0; j < limbs_of(kind); j++)
        l->limb[j] = wide_select(faults, l->limb[j], tried.limb[j]);
    return wide_sign_bits(faults);
}

#endif
