/* What a table's rows are, and the forms that a key takes.
 *
 * For sorting, a key is one or more *words*: unsigned integers that order as the keys do. A number
 * is one word. A string or record has a word for each seven bytes, whose low byte counts the bytes
 * from there on, up to WORD_CONTINUES. In a table a key is *stored* as bytes that order as the keys
 * do: a number's word, big-endian; or the bytes themselves. With windows, the pane's word
 * follows. */
#ifndef SHEAF_KEYED_SCHEMA_H
#define SHEAF_KEYED_SCHEMA_H

#include "core/fn.h"
#include "keyed/windowing.h"

typedef struct schema {
    sheaf_fn *fn;
    sheaf_type key;
    windowing windows;
} schema;

static inline bool is_timed(const schema *s) { return s->windows.kind != WINDOWS_NONE; }

typedef struct bytes {
    const unsigned char *data;
    size_t size;
} bytes;

enum { WORD_BYTES = 7, WORD_CONTINUES = 8, LONGEST_STORED_KEY = SHEAF_MAX_RECORD_SIZE + 8 };

#define TOP_BIT ((uint64_t)1 << 63)

static inline uint64_t word_of_integer(int64_t value) { return (uint64_t)value ^ TOP_BIT; }
static inline int64_t integer_of_word(uint64_t word) { return (int64_t)(word ^ TOP_BIT); }

void words_of_numbers(sheaf_type type, const void *numbers, size_t count, uint64_t *words);
void number_of_word(sheaf_type type, uint64_t word, void *number);
uint64_t word_of_bytes(bytes key, size_t depth);

/* Whether a key has no word after this one. */
static inline bool is_last_word(const schema *s, uint64_t word)
{
    return is_number(s->key) || (word & 0xFF) < WORD_CONTINUES;
}

static inline void store_word(unsigned char *to, uint64_t word)
{
    memcpy(to, &(uint64_t){__builtin_bswap64(word)}, sizeof word);
}

static inline uint64_t load_word(const unsigned char *from)
{
    uint64_t word = 0;
    memcpy(&word, from, sizeof word);
    return __builtin_bswap64(word);
}

/* The stored form of a key of one word. `room` has eight bytes. */
static inline bytes stored_word(const schema *s, uint64_t word, unsigned char *room)
{
    store_word(room, word);
    return (bytes){room, is_number(s->key) ? sizeof word : word & 0xFF};
}

/* The stored form of an element or a string, and of its pane if the table has windows. */
sheaf_status stored_key(const schema *s, bytes key, int64_t pane, buffer *room, bytes *stored);

static inline bytes without_pane(const schema *s, bytes stored)
{
    return (bytes){stored.data, stored.size - (is_timed(s) ? sizeof(int64_t) : 0)};
}

static inline int64_t pane_in(bytes stored)
{
    return integer_of_word(load_word(stored.data + stored.size - sizeof(int64_t)));
}

int compare_bytes(bytes a, bytes b);
int compare_stored(const schema *s, bytes a, bytes b);

/* Whether stored_key could have made it. */
bool is_stored_key(const schema *s, bytes stored);

#endif
