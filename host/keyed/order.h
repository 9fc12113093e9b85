/* Sorts the distinct keys that an add has found. */
#ifndef SHEAF_KEYED_ORDER_H
#define SHEAF_KEYED_ORDER_H

#include "keyed/keys.h"

/* An *abbreviation* is an integer that never falls as keys rise. For a number it is the word. For
 * text it is the eight bytes after a prefix that most keys share. With no keys, it is the time. */
int64_t abbreviate_key(const schema *s, entry_key key, string_ref prefix);

/* The longest prefix that the keys with these numbers share. */
string_ref common_prefix(const key_list *keys, const uint32_t *numbers, size_t count);

/* Sorts the numbers by their keys. `work` has room for as many 64-bit integers. */
void order_keys(const keyed_input *source, const key_list *keys, uint32_t *numbers, size_t count,
                int64_t *work);

#endif
