/* Conversions between numbers and the 64-bit sort keys of common/bins.h. */
#ifndef SHEAF_FNS_QUANTILES_WIDE_KEYS_H
#define SHEAF_FNS_QUANTILES_WIDE_KEYS_H

#include "core/isa.h"

#define ALL_KEYS ((key_span){INT64_MIN, INT64_MAX})
#define NO_KEYS ((key_span){INT64_MAX, INT64_MIN})

static inline key_span spanning(key_span a, key_span b)
{
    return (key_span){a.least < b.least ? a.least : b.least,
                      a.greatest > b.greatest ? a.greatest : b.greatest};
}

static inline key_kind key_kind_of(sheaf_type input)
{
    return (key_kind){input == SHEAF_U64 ? INT64_MIN : 0, is_float(input)};
}

/* Converts values of type `input`, which have been widened, to keys. See cpu/wide_keys.h. */
static inline bool to_wide_keys(isa set, sheaf_type input, const void *values, size_t count,
                                int64_t *keys)
{
    return kernels_for(set, input)
        ->distributions->to_wide_keys(values, count, key_kind_of(input).zero, keys);
}

static inline double real_of_key(int64_t key)
{
    const int64_t bits = key < 0 ? key ^ INT64_MAX : key;
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline int128 integer_of_key(key_kind kind, int64_t key) { return (int128)key - kind.zero; }

#endif
