/* Sorts the distinct keys that an add has found. */
#ifndef SHEAF_KEYED_ORDER_H
#define SHEAF_KEYED_ORDER_H

#include "keyed/keys.h"

/* A *lead* is an integer that never falls as keys rise: a word; the eight bytes of text after a
 * prefix that most keys share; or, with no keys, a time. */
int64_t lead_of(const schema *s, entry_key key, string_ref prefix);

/* Of the keys that have these numbers. */
string_ref common_prefix(const key_list *keys, const uint32_t *numbers, size_t count);

/* Sorts the numbers by their keys. `work` has room for as many 64-bit integers. */
void order_keys(const keyed_input *source, const key_list *keys, uint32_t *numbers, size_t count,
                int64_t *work);

#endif
