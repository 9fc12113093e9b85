/* The least and the greatest of many keys, lane by lane. */
#ifndef SHEAF_CPU_KEY_BOUNDS_H
#define SHEAF_CPU_KEY_BOUNDS_H

#include "common/bins.h"
#include "simd/simd.h"

typedef struct key_bounds {
    vec_key least, greatest;
} key_bounds;

#define EMPTY_BOUNDS \
    ((key_bounds){AS(vec_key, vec_splat(TOP_KEY)), AS(vec_key, vec_splat(SIGN_BIT))})

INLINE void include_keys(key_bounds *r, vec_key keys)
{
    *r = (key_bounds){vec_min(r->least, keys), vec_max(r->greatest, keys)};
}

INLINE key_span span_of(key_bounds r)
{
    UNROLL
    for (size_t distance = LANES / 2; distance > 0; distance /= 2) {
        key_bounds other = r;
        vec_exchange(&r.least, &other.least, distance);
        vec_exchange(&r.greatest, &other.greatest, distance);
        r = (key_bounds){vec_min(r.least, other.least), vec_max(r.greatest, other.greatest)};
    }
    return (key_span){r.least[0], r.greatest[0]};
}

#endif
