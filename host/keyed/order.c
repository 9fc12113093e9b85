/* The vector sort takes integers that hold a key's abbreviation above its number. Keys that tie are
 * abbreviated again, more finely, a few times. Those that still tie are compared whole. */
#include "keyed/order.h"

enum { FEWEST_TO_ABBREVIATE = 12, MOST_REFINEMENTS = 3 };

int64_t abbreviate_key(const schema *s, entry_key key, string_ref prefix)
{
    if (!s->has_text)
        return s->key == SHEAF_NO_KEY ? key.times.first : key.word;
    const string_ref start = {key.text.bytes, lesser(key.text.size, prefix.size)};
    const int order = compare_texts(start, prefix);
    if (order != 0)
        return order < 0 ? INT64_MIN : INT64_MAX;
    uint64_t bytes = 0;
    if (key.text.bytes)
        memcpy(&bytes, key.text.bytes + start.size,
               lesser(key.text.size - start.size, sizeof bytes));
    return (int64_t)__builtin_bswap64(bytes) ^ INT64_MIN;
}

string_ref common_prefix(const key_list *keys, const uint32_t *numbers, size_t count)
{
    string_ref prefix = key_at(keys, *numbers).text;
    for (size_t i = 1; i < count && prefix.size > 0; i++) {
        const string_ref other = text_at(keys, numbers[i]);
        size_t same = 0;
        while (same < lesser(prefix.size, other.size) && prefix.bytes[same] == other.bytes[same])
            same++;
        prefix.size = same;
    }
    return prefix;
}

static bool precedes(const key_list *keys, uint32_t a, uint32_t b)
{
    return compare_keys(key_at(keys, a), key_at(keys, b)) < 0;
}

/* Panes mostly arrive in order, and then nothing moves. */
static void merge_sort(const key_list *keys, uint32_t *numbers, size_t count, uint32_t *spare)
{
    const size_t half = count / 2;
    if (half == 0)
        return;
    merge_sort(keys, numbers, half, spare);
    merge_sort(keys, numbers + half, count - half, spare);
    if (precedes(keys, numbers[half - 1], numbers[half]))
        return;
    memcpy(spare, numbers, half * sizeof *numbers);
    for (size_t a = 0, b = half, to = 0; a < half; to++)
        numbers[to] = b < count && precedes(keys, numbers[b], spare[a]) ? numbers[b++] : spare[a++];
}

/* Returns false, and sorts nothing, if all the abbreviations are equal. */
static bool sort_by_abbreviations(const keyed_input *source, const key_list *keys,
                                  uint32_t *numbers, size_t count, int64_t *work)
{
    const string_ref prefix = common_prefix(keys, numbers, count);
    const size_t number_bits = bits_in(keys->count);
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        work[i] = abbreviate_key(source->schema, key_at(keys, numbers[i]), prefix);
        least = work[i] < least ? work[i] : least;
        greatest = work[i] > greatest ? work[i] : greatest;
    }
    if (least == greatest)
        return false;
    const size_t dropped =
        greater(bits_in((uint64_t)greatest - (uint64_t)least) + number_bits, 63) - 63;
    for (size_t i = 0; i < count; i++)
        work[i] =
            (int64_t)(((uint64_t)work[i] - (uint64_t)least) >> dropped << number_bits | numbers[i]);
    kernels_for(source->isa, SHEAF_I64)->select_range(work, count, 0, count);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (uint32_t)(work[i] & (((int64_t)1 << number_bits) - 1));
        work[i] = (int64_t)((uint64_t)work[i] >> number_bits);
    }
    return true;
}

static void sort(const keyed_input *source, const key_list *keys, uint32_t *numbers, size_t count,
                 int64_t *work, size_t refinements)
{
    if (count < FEWEST_TO_ABBREVIATE || refinements > MOST_REFINEMENTS ||
        !sort_by_abbreviations(source, keys, numbers, count, work)) {
        merge_sort(keys, numbers, count, (uint32_t *)work);
        return;
    }
    for (size_t begin = 0, end = 0; begin < count; begin = end) {
        while (end < count && work[end] == work[begin])
            end++;
        if (end - begin > 1)
            sort(source, keys, numbers + begin, end - begin, work + begin, refinements + 1);
    }
}

void order_keys(const keyed_input *source, const key_list *keys, uint32_t *numbers, size_t count,
                int64_t *work)
{
    sort(source, keys, numbers, count, work, 0);
}
