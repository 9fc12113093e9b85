/* Collapsing a large batch by counting, with no sort.
 *
 * A monotone map sends each key to a bucket. The counts tell which bucket holds each wanted rank,
 * and the rank of any key in that bucket is off by less than the bucket's count. Each bucket
 * remembers its last key, which serves unless the bucket is overfull. A second pass collects and
 * sorts the *other keys* of overfull buckets: those that differ from the last. So many copies of
 * one value need no sorting.
 *
 * The map comes from a sample. A key's *offset* is its distance above the least sampled key,
 * clamped to the sample's range. That range is cut into equal *segments*, and each segment into
 * about as many equal buckets as it has samples. */
#ifndef SHEAF_CPU_BUCKETS_H
#define SHEAF_CPU_BUCKETS_H

#include "common/buckets.h"
#include "common/keys.h"
#include "cpu/key_bounds.h"
#include "cpu/stream.h"

/* Neighbouring values often share a bucket, so their increments would depend on one another. The
 * batch is therefore cut into parts, and values are taken from each part in turn. */
#define PARTS ((size_t)4)
#define PART_STEP ((size_t)32)
#define MAP_STEP (PARTS * PART_STEP)

/* A segment is stored as a start and, in its low bits, a shift. The bucket of an offset in that
 * segment is start + (offset >> shift). */
enum { SHIFT_BITS = 6, SHIFT_MASK = (1 << SHIFT_BITS) - 1, PLACE_MASK = (1 << 24) - 1 };

typedef struct bucket_map {
    elem_bits low, high;
    uint32_t shift; /* offset >> shift is the offset's segment */
    elem_bits *segments;
    bucket *buckets;
    size_t count;
} bucket_map;

INLINE vec_key load_and_bound_keys(key_bounds *r, const elem_bits *values)
{
    const vec_key keys = AS(vec_key, to_keys(vec_load(values)));
    include_keys(r, keys);
    return keys;
}

INLINE void store_bounds(key_bounds r, elem_bits *least, elem_bits *greatest)
{
    const key_span span = span_of(r);
    *least = (elem_bits)span.least;
    *greatest = (elem_bits)span.greatest;
}

/* Consecutive segments that have no samples share one bucket. */
static void build_map(bucket_map *m, const elem_bits *sample, size_t samples)
{
    key_bounds bounds = EMPTY_BOUNDS;
    for (size_t i = 0; i < samples; i += LANES)
        load_and_bound_keys(&bounds, sample + i);
    store_bounds(bounds, &m->low, &m->high);
    m->shift = (uint32_t)greater(bits_in(m->high - m->low), MAP_BITS) - MAP_BITS;
    /* Segments begin at multiples of their width, so that -0 and +0, whose keys are -1 and 0, never
     * share a bucket. */
    m->shift +=
        (elem_bits)(m->high - (m->low >> m->shift << m->shift)) >> m->shift >> MAP_BITS != 0;
    m->low = m->low >> m->shift << m->shift;
    const size_t segments = ((m->high - m->low) >> m->shift) + 1;
    memset(m->segments, 0, segments * sizeof *m->segments);
    for (size_t i = 0; i < samples; i++)
        m->segments[(to_key(sample[i]) - m->low) >> m->shift]++;
    for (size_t c = 0, sampled_before = 1; c < segments; c++) {
        const size_t sampled = m->segments[c];
        const size_t bits = lesser(bits_in(greater(sampled, 1) - 1), m->shift);
        m->count -= sampled + sampled_before == 0;
        m->segments[c] = (elem_bits)((m->count - (c << bits)) << SHIFT_BITS | (m->shift - bits));
        m->count += (size_t)1 << bits;
        sampled_before = sampled;
    }
}

typedef struct mapped_keys {
    _Alignas(CACHE_LINE) elem_bits keys[MAP_STEP];
    elem_bits places[MAP_STEP];
} mapped_keys;

/* Finds the buckets of PART_STEP values from each part. The first part's are at `next`, and the
 * parts lie `stride` values apart. */
INLINE void map_step(const bucket_map *m, const elem_bits *next, size_t stride, key_bounds *bounds,
                     mapped_keys *to)
{
    const vec_key low = AS(vec_key, vec_splat(m->low));
    const vec_key high = AS(vec_key, vec_splat(m->high));
    _Alignas(CACHE_LINE) elem_bits offsets[MAP_STEP];
    for (size_t i = 0; i < MAP_STEP; i += LANES) {
        const elem_bits *values = next + i / PART_STEP * stride + i % PART_STEP;
        const vec_key keys = load_and_bound_keys(bounds, values);
        const vec_bits offset = AS(vec_bits, vec_min(vec_max(keys, low), high)) - m->low;
        prefetch_stream(values, LANES);
        vec_store(to->keys + i, AS(vec_bits, keys));
        vec_store(offsets + i, offset);
        vec_store(to->places + i, offset >> m->shift);
    }
    UNROLL
    for (size_t i = 0; i < MAP_STEP; i++)
        to->places[i] = m->segments[to->places[i]];
    for (size_t i = 0; i < MAP_STEP; i += LANES) {
        const vec_bits segment = vec_load(to->places + i);
        vec_store(to->places + i,
                  ((segment >> SHIFT_BITS) + (vec_load(offsets + i) >> (segment & SHIFT_MASK))) &
                      PLACE_MASK);
    }
}

/* With `tracks_changes`, a bucket's `other_keys` becomes 1 only if its last key ever changed.
 * Without, it is 1 in every bucket. */
INLINE void count_into_buckets(bucket_map m, const elem_bits *values, size_t count,
                               bool tracks_changes, elem_bits *extremes)
{
    key_bounds bounds = EMPTY_BOUNDS;
    for (size_t b = 0; b < m.count; b++)
        m.buckets[b] = (bucket){tracks_changes ? m.buckets[b].last_key : 0, 0, !tracks_changes};
    for (size_t done = 0; done < count / PARTS; done += PART_STEP) {
        mapped_keys step;
        map_step(&m, values + done, count / PARTS, &bounds, &step);
        for (size_t first = 0; first < PART_STEP; first++) {
            bucket *own[PARTS];
            UNROLL
            for (size_t part = 0; part < PARTS; part++)
                own[part] = &m.buckets[step.places[first + part * PART_STEP]];
            UNROLL
            for (size_t part = 0; part < PARTS; part++) {
                const elem_key key = (elem_key)step.keys[first + part * PART_STEP];
                if (tracks_changes)
                    own[part]->other_keys |= own[part]->last_key != key;
                own[part]->count++;
                own[part]->last_key = key;
            }
        }
    }
    store_bounds(bounds, &extremes[0], &extremes[1]);
}

static void fill_buckets(bucket_map m, const elem_bits *values, size_t count, bool tracks_changes,
                         elem_bits *extremes)
{
    if (tracks_changes)
        count_into_buckets(m, values, count, true, extremes);
    else
        count_into_buckets(m, values, count, false, extremes);
}

static bool has_overfull(bucket_map m, size_t fullest)
{
    bool found = false;
    for (size_t b = 0; b < m.count; b++)
        found |= m.buckets[b].count > fullest;
    return found;
}

/* Collects the other keys of the overfull buckets, and returns their number. It stops early once
 * that is more than count / VALUES_PER_OTHER_KEY. */
static size_t find_other_keys(bucket_map m, size_t fullest, const elem_bits *values, size_t count,
                              elem_bits *other_keys)
{
    key_bounds bounds = EMPTY_BOUNDS;
    size_t overfull = 0; /* counts only those that may hold different keys */
    size_t found = 0;
    for (size_t b = 0; b < m.count; b++) {
        overfull += m.buckets[b].count > fullest && m.buckets[b].other_keys;
        m.buckets[b].other_keys = 0;
    }
    for (size_t done = 0; overfull > 0 && done < count / PARTS; done += PART_STEP) {
        mapped_keys step;
        map_step(&m, values + done, count / PARTS, &bounds, &step);
        for (size_t i = 0; i < MAP_STEP; i++) {
            bucket *b = &m.buckets[step.places[i]];
            if (((uint64_t)(b->last_key ^ (elem_key)step.keys[i]) &
                 (0 - (uint64_t)(b->count > fullest))) == 0)
                continue;
            b->other_keys++;
            other_keys[found++] = step.keys[i];
            if (found > count / VALUES_PER_OTHER_KEY)
                return found;
        }
    }
    return found;
}

/* The key of that rank in the bucket. Its keys are the sorted `other_keys`, and copies of its last
 * key. */
INLINE elem_bits key_in_bucket(const bucket *b, const elem_bits *other_keys, size_t rank)
{
    const size_t copies = b->count - b->other_keys;
    if (rank < b->other_keys && (elem_key)other_keys[rank] < b->last_key)
        return other_keys[rank];
    return rank >= copies && (elem_key)other_keys[rank - copies] > b->last_key
               ? other_keys[rank - copies]
               : (elem_bits)b->last_key;
}

INLINE bool are_ascending(const elem_bits *values, size_t count)
{
    for (size_t i = 0; i + 1 < count; i += LANES) {
        const elem_bits *own = values + lesser(i, count - 1 - LANES);
        prefetch_stream(own, LANES);
        if (vec_less_bits(AS(vec_key, to_keys(vec_load(own + 1))),
                          AS(vec_key, to_keys(vec_load(own)))) != 0)
            return false;
    }
    return true;
}

static void collapse_ascending(const elem_bits *values, size_t count, counted_collapse c)
{
    const elem_bits extremes[] = {to_key(vec_load_one(values)),
                                  to_key(vec_load_one(values + count - 1))};
    for (size_t i = 0, weight = count / c.length; i < c.length; i++)
        ((elem_bits *)c.run)[i] = to_key(vec_load_one(values + i * weight + weight / 2));
    memcpy(c.extremes, extremes, sizeof extremes);
}

/* With w values for each key of the run, the rank of key i differs from i w + w / 2 by less than
 * `fullest`. Returns false if there are too many other keys. The counts are powers of two. */
static bool collapse_by_counting(const elem_bits *values, size_t count, counted_collapse c)
{
    const size_t samples = c.length * SAMPLES_PER_KEY;
    const size_t stride = count / samples;
    bucket_map m = {.buckets = c.work,
                    .segments = (elem_bits *)((bucket *)c.work + most_buckets(c.length))};
    elem_bits *sample = m.segments + (1 << MAP_BITS);
    elem_bits *other_keys = sample + samples;
    elem_bits extremes[2];
    for (size_t i = 0; i < samples; i++)
        sample[i] = vec_load_one(values + i * stride + mul_hi(i * GOLDEN, stride));
    if (are_ascending(sample, samples) && are_ascending(values, count)) {
        collapse_ascending(values, count, c);
        return true;
    }
    build_map(&m, sample, samples);

    /* If even the sample has too many other keys, the batch will too, so it is not read. */
    fill_buckets(m, sample, samples, false, extremes);
    const size_t sampled_other_keys =
        find_other_keys(m, 2 * c.fullest / stride, sample, samples, other_keys);
    if (sampled_other_keys > samples / VALUES_PER_OTHER_KEY)
        return false;
    /* If the sample suggests that each overfull bucket has copies of one value, tracking changes
     * can confirm that and save the second pass. */
    fill_buckets(m, values, count,
                 sampled_other_keys == 0 && has_overfull(m, 2 * c.fullest / stride), extremes);
    const size_t found = find_other_keys(m, c.fullest, values, count, other_keys);
    if (found > count / VALUES_PER_OTHER_KEY)
        return false;

    c.sort_keys(other_keys, found, 0, found);
    const bucket *b = m.buckets;
    for (size_t i = 0, rank = count / c.length / 2; i < c.length; i++, rank += count / c.length) {
        for (; rank >= b->count; b++) {
            rank -= b->count;
            other_keys += b->other_keys;
        }
        ((elem_bits *)c.run)[i] = key_in_bucket(b, other_keys, rank);
    }
    memcpy(c.extremes, extremes, sizeof extremes);
    return true;
}

#endif
