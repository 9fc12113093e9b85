#include "keyed/keys.h"

/* Sign and magnitude become two's complement, in which the two zeros are one. */
INLINE int64_t word_of_float(uint64_t bits, uint64_t sign, uint64_t infinity)
{
    const uint64_t magnitude = bits & (sign - 1);
    return magnitude > infinity ? INT64_MAX : with_sign(magnitude, (bits & sign) != 0);
}

INLINE void convert(sheaf_type type, const char *numbers, size_t count, int64_t *words)
{
    const size_t width = width_of(type);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = load_bits(numbers + i * width, width);
        if (type == SHEAF_U64)
            words[i] = (int64_t)bits ^ INT64_MIN;
        else if (is_float(type))
            words[i] = word_of_float(bits, (uint64_t)1 << (8 * width - 1), infinity_bits(type));
        else
            words[i] = (int64_t)integer_value(type, &bits);
    }
}

/* The commonest types get loops of their own, which the compiler vectorises. */
const int64_t *words_of_numbers(sheaf_type type, const void *numbers, size_t count, int64_t *room)
{
    switch (type) {
    case SHEAF_I64: return numbers;
    case SHEAF_I32: convert(SHEAF_I32, numbers, count, room); break;
    case SHEAF_U64: convert(SHEAF_U64, numbers, count, room); break;
    case SHEAF_F64: convert(SHEAF_F64, numbers, count, room); break;
    default: convert(type, numbers, count, room);
    }
    return room;
}

void number_of_word(sheaf_type type, int64_t word, void *number)
{
    const uint64_t sign = (uint64_t)1 << (8 * width_of(type) - 1);
    uint64_t bits = (uint64_t)(type == SHEAF_U64 ? word ^ INT64_MIN : word);
    if (is_float(type))
        bits = word < 0 ? (0 - bits) | sign : magnitude_bits(type, bits);
    store_bits(number, width_of(type), bits);
}

static sheaf_status append_times(const schema *s, key_list *l, const time_span *times, size_t count)
{
    if (is_timed(s))
        TRY(buffer_append(&l->times, l->count * sizeof *times, times, count * sizeof *times));
    l->count += count;
    return SHEAF_OK;
}

/* A list of text has a buffer for it even if all its keys are empty. */
static sheaf_status append_text(key_list *l, const char *bytes, size_t size, size_t count)
{
    const size_t used = text_before(l, l->count);
    TRY(buffer_reserve(&l->words, (l->count + count) * sizeof(uint32_t),
                       l->count * sizeof(uint32_t)));
    TRY(buffer_reserve(&l->text, greater(used + size, 1), used));
    return buffer_append(&l->text, used, bytes, size);
}

sheaf_status keys_append(const schema *s, key_list *l, entry_key key)
{
    if (s->has_text) {
        TRY(append_text(l, key.text.bytes, key.text.size, 1));
        ((uint32_t *)l->words.bytes)[l->count] =
            (uint32_t)(text_before(l, l->count) + key.text.size);
    } else {
        TRY(buffer_append(&l->words, l->count * sizeof key.word, &key.word, sizeof key.word));
    }
    return append_times(s, l, &key.times, 1);
}

sheaf_status keys_copy(const schema *s, key_list *l, const key_list *from, size_t at, size_t count)
{
    if (s->has_text) {
        const size_t begin = text_before(from, at);
        const size_t used = text_before(l, l->count);
        TRY(append_text(l, from->text.bytes + begin, text_before(from, at + count) - begin, count));
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)l->words.bytes)[l->count + i] =
                (uint32_t)(used + text_before(from, at + i + 1) - begin);
    } else {
        TRY(buffer_append(&l->words, l->count * sizeof(int64_t),
                          from->words.bytes + at * sizeof(int64_t), count * sizeof(int64_t)));
    }
    return append_times(s, l, is_timed(s) ? times_in(from) + at : NULL, count);
}

sheaf_status keys_gather(const schema *s, key_list *l, const key_list *from,
                         const uint32_t *numbers, size_t count)
{
    size_t text = 1;
    for (size_t i = 0; s->has_text && i < count; i++)
        text += text_at(from, numbers[i]).size;
    TRY(buffer_reserve(&l->words, count * (s->has_text ? sizeof(uint32_t) : sizeof(int64_t)), 0));
    TRY(buffer_reserve(&l->text, s->has_text * text, 0));
    TRY(buffer_reserve(&l->times, is_timed(s) * count * sizeof(time_span), 0));
    if (has_plain_words(s)) {
        for (size_t i = 0; i < count; i++)
            ((int64_t *)l->words.bytes)[i] = ((const int64_t *)from->words.bytes)[numbers[i]];
        l->count = count;
    }
    while (l->count < count)
        TRY(keys_append(s, l, key_at(from, numbers[l->count])));
    return SHEAF_OK;
}

void keys_release(key_list *l)
{
    buffer_release(&l->words);
    buffer_release(&l->text);
    buffer_release(&l->times);
}

/* A branch-free check that all the strings are valid. It can give false for valid strings near the
 * size limit, so the caller then checks each one. */
static bool surely_fit(const strings *text, const string_ref *keys, size_t count)
{
    uint64_t signs = 0;
    uint64_t sizes = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t begin = (uintptr_t)keys[i].bytes - (uintptr_t)text->bytes;
        signs |= begin | (text->size - begin - keys[i].size);
        sizes |= keys[i].size;
    }
    return signs >> 63 == 0 && sizes < SHEAF_MAX_RECORD_SIZE && text->size >> 62 == 0;
}

sheaf_status check_rows(const keyed_input *source, const tile *t)
{
    const strings *text = &source->in->key_strings;
    for (size_t i = 0, end = text->bytes && !surely_fit(text, t->keys, t->count) ? t->count : 0;
         i < end; i++)
        TRY(string_check(text, ((const string_ref *)t->keys)[i]));
    for (size_t i = 0; source->drained_until != INT64_MIN && i < t->count; i++)
        if (is_late(&source->schema->windows, t->times[i], source->drained_until))
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "the timestamp %" PRId64
                        " is too late: windows were drained until %" PRId64,
                        t->times[i], source->drained_until);
    return SHEAF_OK;
}
