/* Collapsing a large batch by counting, with no sort.
 *
 * Keys go to buckets by a map that never falls. The counts tell which bucket holds each wanted
 * rank, and any member of that bucket is within its count of the rank. Only overfull buckets need a
 * second look, and then only their *strays* are sorted, so copies of one value cost nothing.
 *
 * The map comes from a sample. A key's *offset* is its distance above the least sampled key,
 * clamped to the sample's range. That range is cut into equal *cells*, and each cell into about as
 * many equal buckets as it has samples. */
#ifndef SHEAF_CPU_BUCKETS_H
#define SHEAF_CPU_BUCKETS_H

#include "common/buckets.h"
#include "common/keys.h"
#include "cpu/stream.h"

/* Neighbours often share a bucket, and would wait for one another, so far parts take turns. */
#define PARTS ((size_t)4)
#define PART_STEP ((size_t)32)
#define MAP_STEP (PARTS * PART_STEP)

/* A cell is a start and, in its low bits, a shift. An offset's bucket is start + (offset >>
 * shift). */
enum { SHIFT_BITS = 6, SHIFT_MASK = (1 << SHIFT_BITS) - 1, PLACE_MASK = (1 << 24) - 1 };

typedef struct bucket_map {
    elem_bits low, high;
    uint32_t shift; /* from an offset to its cell */
    elem_bits *cells;
    bucket *buckets;
    size_t count;
} bucket_map;

typedef struct key_range {
    vec_key least, greatest;
} key_range;

INLINE vec_key widen_range(key_range *r, const elem_bits *values)
{
    const vec_key keys = AS(vec_key, to_keys(vec_load(values)));
    *r = (key_range){vec_min(r->least, keys), vec_max(r->greatest, keys)};
    return keys;
}

INLINE void finish_range(key_range r, elem_bits *least, elem_bits *greatest)
{
    for (size_t lane = 1; lane < LANES; lane++) {
        r.least[0] = r.least[lane] < r.least[0] ? r.least[lane] : r.least[0];
        r.greatest[0] = r.greatest[lane] > r.greatest[0] ? r.greatest[lane] : r.greatest[0];
    }
    *least = (elem_bits)r.least[0];
    *greatest = (elem_bits)r.greatest[0];
}

#define EMPTY_RANGE ((key_range){AS(vec_key, vec_splat(TOP_KEY)), AS(vec_key, vec_splat(SIGN_BIT))})

/* Cells in a row that have no samples share one bucket. */
static void draw_map(bucket_map *m, const elem_bits *sample, size_t samples)
{
    key_range range = EMPTY_RANGE;
    for (size_t i = 0; i < samples; i += LANES)
        widen_range(&range, sample + i);
    finish_range(range, &m->low, &m->high);
    m->shift = (uint32_t)greater(bits_in(m->high - m->low), MAP_BITS) - MAP_BITS;
    const size_t cells = ((m->high - m->low) >> m->shift) + 1;
    memset(m->cells, 0, cells * sizeof *m->cells);
    for (size_t i = 0; i < samples; i++)
        m->cells[(to_key(sample[i]) - m->low) >> m->shift]++;
    for (size_t c = 0, sampled_before = 1; c < cells; c++) {
        const size_t sampled = m->cells[c];
        const size_t bits = lesser(bits_in(greater(sampled, 1) - 1), m->shift);
        m->count -= sampled + sampled_before == 0;
        m->cells[c] = (elem_bits)((m->count - (c << bits)) << SHIFT_BITS | (m->shift - bits));
        m->count += (size_t)1 << bits;
        sampled_before = sampled;
    }
}

typedef struct mapped {
    _Alignas(CACHE_LINE) elem_bits keys[MAP_STEP];
    elem_bits places[MAP_STEP];
} mapped;

/* Maps a step of each part, the first of which is at `next`. */
INLINE void map_step(const bucket_map *m, const elem_bits *next, size_t apart, key_range *range,
                     mapped *to)
{
    const vec_key low = AS(vec_key, vec_splat(m->low));
    const vec_key high = AS(vec_key, vec_splat(m->high));
    _Alignas(CACHE_LINE) elem_bits offsets[MAP_STEP];
    for (size_t i = 0; i < MAP_STEP; i += LANES) {
        const elem_bits *values = next + i / PART_STEP * apart + i % PART_STEP;
        const vec_key keys = widen_range(range, values);
        const vec_bits offset = AS(vec_bits, vec_min(vec_max(keys, low), high)) - m->low;
        prefetch_stream(values, LANES);
        vec_store(to->keys + i, AS(vec_bits, keys));
        vec_store(offsets + i, offset);
        vec_store(to->places + i, offset >> m->shift);
    }
    UNROLL
    for (size_t i = 0; i < MAP_STEP; i++)
        to->places[i] = m->cells[to->places[i]];
    for (size_t i = 0; i < MAP_STEP; i += LANES) {
        const vec_bits cell = vec_load(to->places + i);
        vec_store(to->places + i,
                  ((cell >> SHIFT_BITS) + (vec_load(offsets + i) >> (cell & SHIFT_MASK))) &
                      PLACE_MASK);
    }
}

static void fill_buckets(bucket_map m, const elem_bits *values, size_t count, elem_bits *extremes)
{
    key_range range = EMPTY_RANGE;
    memset(m.buckets, 0, m.count * sizeof *m.buckets);
    for (size_t done = 0; done < count / PARTS; done += PART_STEP) {
        mapped step;
        map_step(&m, values + done, count / PARTS, &range, &step);
        for (size_t first = 0; first < PART_STEP; first++) {
            UNROLL
            for (size_t i = first; i < first + MAP_STEP; i += PART_STEP) {
                m.buckets[step.places[i]].count++;
                m.buckets[step.places[i]].member = (elem_key)step.keys[i];
            }
        }
    }
    finish_range(range, &extremes[0], &extremes[1]);
}

/* Gives their number, or stops early with more than count / VALUES_A_STRAY. */
static size_t find_strays(bucket_map m, size_t fullest, const elem_bits *values, size_t count,
                          elem_bits *strays)
{
    key_range range = EMPTY_RANGE;
    size_t overfull = 0;
    size_t found = 0;
    for (size_t b = 0; b < m.count; b++)
        overfull += m.buckets[b].count > fullest;
    for (size_t done = 0; overfull > 0 && done < count / PARTS; done += PART_STEP) {
        mapped step;
        map_step(&m, values + done, count / PARTS, &range, &step);
        for (size_t i = 0; i < MAP_STEP; i++) {
            bucket *b = &m.buckets[step.places[i]];
            if (((uint64_t)(b->member ^ (elem_key)step.keys[i]) &
                 (0 - (uint64_t)(b->count > fullest))) == 0)
                continue;
            b->strays++;
            strays[found++] = step.keys[i];
            if (found > count / VALUES_A_STRAY)
                return found;
        }
    }
    return found;
}

/* As if the bucket held its sorted strays, with copies of its member among them. */
INLINE elem_bits key_in_bucket(const bucket *b, const elem_bits *strays, size_t rank)
{
    const size_t copies = b->count - b->strays;
    if (rank < b->strays && (elem_key)strays[rank] < b->member)
        return strays[rank];
    return rank >= copies && (elem_key)strays[rank - copies] > b->member ? strays[rank - copies]
                                                                         : (elem_bits)b->member;
}

/* With w values for each key of the run, key i lies less than `fullest` ranks from i w + w / 2.
 * False if there are too many strays. The counts are powers of two. */
static bool collapse_by_counting(const elem_bits *values, size_t count, counted_collapse c)
{
    const size_t samples = c.length * SAMPLES_A_KEY;
    const size_t apart = count / samples;
    bucket_map m = {.buckets = c.work,
                    .cells = (elem_bits *)((bucket *)c.work + most_buckets(c.length))};
    elem_bits *sample = m.cells + (1 << MAP_BITS);
    elem_bits *strays = sample + samples;
    elem_bits extremes[2];
    for (size_t i = 0; i < samples; i++)
        sample[i] = vec_load_one(values + i * apart + mul_hi(i * GOLDEN, apart));
    draw_map(&m, sample, samples);

    /* If even the sample has too many, the batch is not worth reading. */
    fill_buckets(m, sample, samples, extremes);
    if (find_strays(m, 2 * c.fullest / apart, sample, samples, strays) > samples / VALUES_A_STRAY)
        return false;
    fill_buckets(m, values, count, extremes);
    const size_t found = find_strays(m, c.fullest, values, count, strays);
    if (found > count / VALUES_A_STRAY)
        return false;

    c.sort_keys(strays, found, 0, found);
    const bucket *b = m.buckets;
    for (size_t i = 0, rank = count / c.length / 2; i < c.length; i++, rank += count / c.length) {
        for (; rank >= b->count; b++) {
            rank -= b->count;
            strays += b->strays;
        }
        ((elem_bits *)c.run)[i] = key_in_bucket(b, strays, rank);
    }
    memcpy(c.extremes, extremes, sizeof extremes);
    return true;
}

#endif
