#include "keyed/schema.h"

/* Sign and magnitude become two's complement, in which the two zeros are one. */
INLINE uint64_t word_of_float(uint64_t bits, uint64_t sign, uint64_t infinity)
{
    const uint64_t magnitude = bits & (sign - 1);
    return word_of_integer(magnitude > infinity ? INT64_MAX
                                                : with_sign(magnitude, (bits & sign) != 0));
}

static uint64_t word_of_narrow(sheaf_type type, const char *number)
{
    return type == SHEAF_F16 ? word_of_float(load_bits(number, 2), 1U << 15, infinity_bits(type))
                             : word_of_integer((int64_t)integer_value(type, number));
}

INLINE void words_of_type(sheaf_type type, const void *numbers, size_t count, uint64_t *words)
{
    const any_u32 *narrow = numbers;
    const any_i64 *wide = numbers;
    for (size_t i = 0; i < count; i++) {
        switch (type) {
        case SHEAF_I32: words[i] = word_of_integer((int32_t)narrow[i]); break;
        case SHEAF_I64: words[i] = word_of_integer(wide[i]); break;
        case SHEAF_U64: words[i] = (uint64_t)wide[i]; break;
        case SHEAF_F32: words[i] = word_of_float(narrow[i], 1U << 31, 0x7F800000); break;
        case SHEAF_F64:
            words[i] = word_of_float((uint64_t)wide[i], TOP_BIT, 0x7FF0000000000000);
            break;
        default: words[i] = word_of_narrow(type, (const char *)numbers + i * width_of(type));
        }
    }
}

/* The commonest keys get loops of their own, which the compiler makes vectors of. */
void words_of_numbers(sheaf_type type, const void *numbers, size_t count, uint64_t *words)
{
    if (type == SHEAF_I64)
        words_of_type(SHEAF_I64, numbers, count, words);
    else if (type == SHEAF_I32)
        words_of_type(SHEAF_I32, numbers, count, words);
    else
        words_of_type(type, numbers, count, words);
}

void number_of_word(sheaf_type type, uint64_t word, void *number)
{
    const int64_t value = integer_of_word(word);
    const uint64_t sign = (uint64_t)1 << (8 * width_of(type) - 1);
    uint64_t bits = type == SHEAF_U64 ? word : (uint64_t)value;
    if (is_float(type))
        bits = value < 0 ? (0 - bits) | sign : magnitude_bits(type, bits);
    store_bits(number, width_of(type), bits);
}

uint64_t word_of_bytes(bytes key, size_t depth)
{
    const size_t left = key.size - depth * WORD_BYTES;
    unsigned char word[sizeof(uint64_t)] = {0};
    if (left >= sizeof word)
        return (load_word(key.data + depth * WORD_BYTES) & ~(uint64_t)0xFF) | WORD_CONTINUES;
    memcpy(word, key.data + depth * WORD_BYTES, left);
    return load_word(word) | left;
}

sheaf_status stored_key(const schema *s, bytes key, int64_t pane, buffer *room, bytes *stored)
{
    const size_t size = is_number(s->key) ? sizeof(uint64_t) : key.size;
    uint64_t word = 0;
    TRY(buffer_reserve(room, size + sizeof pane, 0));
    unsigned char *to = (unsigned char *)room->bytes;
    if (size > 0)
        memcpy(is_number(s->key) ? (void *)&word : to, key.data, key.size);
    if (is_number(s->key)) {
        words_of_numbers(s->key, &word, 1, &word);
        store_word(to, word);
    }
    store_word(to + size, word_of_integer(pane));
    *stored = (bytes){to, size + (is_timed(s) ? sizeof pane : 0)};
    return SHEAF_OK;
}

int compare_bytes(bytes a, bytes b)
{
    const int order = memcmp(a.data, b.data, lesser(a.size, b.size));
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

int compare_stored(const schema *s, bytes a, bytes b)
{
    const int order = compare_bytes(without_pane(s, a), without_pane(s, b));
    return order != 0 || !is_timed(s) ? order
                                      : (pane_in(a) > pane_in(b)) - (pane_in(a) < pane_in(b));
}

bool is_stored_key(const schema *s, bytes stored)
{
    if (is_timed(s) &&
        (stored.size < sizeof(int64_t) || pane_of(&s->windows, pane_in(stored)) != pane_in(stored)))
        return false;
    const size_t size = without_pane(s, stored).size;
    if (!is_number(s->key))
        return s->key == SHEAF_STRING ? size <= SHEAF_MAX_RECORD_SIZE : size == width_of(s->key);

    uint64_t word = 0;
    if (size != sizeof word)
        return false;
    number_of_word(s->key, load_word(stored.data), &word);
    words_of_numbers(s->key, &word, 1, &word);
    return word == load_word(stored.data);
}
