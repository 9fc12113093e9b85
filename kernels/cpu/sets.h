/* Matching and merging two sorted arrays of keys. */
#ifndef SHEAF_CPU_SETS_H
#define SHEAF_CPU_SETS_H

#include "common/matching.h"
#include "cpu/partition.h"

/* If the right side is this many times longer, searching it beats scanning it. */
enum { SEARCH_RATIO = 32 };

/* Where the copies of the last key that was looked for begin, on each side. */
typedef struct search {
    size_t in_left, in_right;
} search;

/* The first copy of a key on the left is partnered by the first on the right, and so on. */
INLINE bool has_partner(const matching *m, search *s, size_t i)
{
    const elem_key key = key_at(m->left, i);
    s->in_left = first_not_below(m->left, s->in_left, i, key);
    s->in_right = first_not_below(m->right, s->in_right, m->right_count, key);
    const size_t place = s->in_right + (i - s->in_left);
    return place < m->right_count && key_at(m->right, place) == key;
}

INLINE uint32_t match_by_search(const matching *m, search *s, size_t first, size_t count)
{
    uint32_t kept = 0;
    for (size_t i = first; i < first + count; i++) {
        const bool partnered = has_partner(m, s, i);
        kept |= (uint32_t)(partnered == m->keeps_partnered && (m->keeps_copies || s->in_left == i))
                << (i - first);
    }
    return kept;
}

INLINE uint32_t lanes_among(vec_key row, const elem_bits *others)
{
    uint32_t found = 0;
    UNROLL
    for (size_t lane = 0; lane < LANES; lane++)
        found |= vec_equal_bits(row, row_of(key_at(others, lane)));
    return found;
}

/* A bit for each lane of `row` whose key is on the right side. It scans the right side from *at,
 * and advances *at until the row there reaches `last`, the greatest key of `row`. */
INLINE uint32_t lanes_on_right(const matching *m, vec_key row, elem_key last, size_t *at)
{
    const elem_bits *right = m->right;
    const size_t last_row = m->right_count - LANES;
    uint32_t found = lanes_among(row, right + *at);
    while (key_at(right, *at + LANES - 1) < last && *at < last_row) {
        *at = lesser(*at + LANES, last_row);
        prefetch_stream(right + *at, LANES);
        found |= lanes_among(row, right + *at);
    }
    return found;
}

INLINE uint32_t match_by_rows(const matching *m, search *s, size_t first, size_t *at)
{
    const elem_bits *left = (const elem_bits *)m->left + first;
    uint32_t found = 0;
    uint32_t repeats = 0;
    prefetch_stream(left, KEEP_STEP);
    for (size_t i = 0; i < KEEP_STEP; i += LANES) {
        const vec_key row = load_row(left + i);
        repeats |= vec_equal_bits(row, load_row(left + i - 1)) << i;
        if (m->right_count > 0)
            found |= lanes_on_right(m, row, key_at(left, i + LANES - 1), at) << i;
    }
    for (uint32_t unsure = m->keeps_copies ? found & repeats : 0; unsure; unsure &= unsure - 1) {
        const size_t lane = (size_t)__builtin_ctz(unsure);
        found ^= (uint32_t)!has_partner(m, s, first + lane) << lane;
    }
    return (m->keeps_partnered ? found : ~found) & (m->keeps_copies ? ~0U : ~repeats);
}

/* Sets `keep` for the left keys from `begin`, a multiple of KEEP_STEP, to before `end`. Returns how
 * many are kept. */
INLINE size_t match(matching m, size_t begin, size_t end, uint16_t *keep)
{
    const bool searches =
        m.right_count > 0 && (m.right_count < LANES || m.right_count / SEARCH_RATIO > m.left_count);
    search s = {0, 0};
    size_t at = 0;
    size_t kept = 0;
    if (begin < end && m.right_count >= LANES)
        at = first_not_below(m.right, 0, m.right_count - LANES, key_at(m.left, begin));
    for (size_t i = begin; i < end; i += KEEP_STEP) {
        keep[i / KEEP_STEP] =
            (uint16_t)(searches || i == 0 || end - i < KEEP_STEP
                           ? match_by_search(&m, &s, i, lesser(KEEP_STEP, end - i))
                           : match_by_rows(&m, &s, i, &at));
        kept += popcount(keep[i / KEEP_STEP]);
    }
    return kept;
}

/* Loads the next row. Lanes past the array's end are TOP_KEY. */
INLINE vec_key take_row(const elem_bits *keys, size_t count, size_t *at)
{
    const size_t from = lesser(*at, count);
    *at += LANES;
    return *at <= count ? load_row(keys + from)
                        : AS(vec_key, vec_load_some(keys + from, count - from, TOP_KEY));
}

/* Each iteration merges `held` with the next row of the array whose next key is less. The lesser
 * half is written out, and the greater half becomes `held`. */
INLINE void merge_sorted(const elem_bits *a, size_t a_count, const elem_bits *b, size_t b_count,
                         elem_bits *out)
{
    size_t in_a = 0;
    size_t in_b = 0;
    vec_key held = take_row(a, a_count, &in_a);
    vec_key row = take_row(b, b_count, &in_b);
    for (size_t left = a_count + b_count;; left -= LANES, out += LANES) {
        row = vec_reverse(row);
        order(&row, &held);
        clean_lanes(&row, &held);
        vec_interleave(&row, &held);
        if (left <= LANES) {
            memcpy(out, &row, left * sizeof *out);
            return;
        }
        store_row(out, row);
        row = in_b >= b_count || (in_a < a_count && key_at(a, in_a) <= key_at(b, in_b))
                  ? take_row(a, a_count, &in_a)
                  : take_row(b, b_count, &in_b);
    }
}

#endif
