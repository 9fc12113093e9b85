/* The exact sum. A partial is a wide sum. */
#include "opencl/batch.h"

#if !ELEM_FLOAT
#include "cpu/integer_sum.h"
#endif

#define CELLS (ELEM_FLOAT ? REAL_CELLS(1) : INTEGER_CELLS)
#define FLIP header.words[0] /* see integer_sum */

#if CPU_SHAPE
#if ELEM_FLOAT
#include "cpu/float_sum.h"
#endif

__kernel void sum_exact(PASS)
{
    const range own = OWN_RANGE;
    __global long *cells = PARTIALS(long) + get_group_id(0) * CELLS;
    for (size_t i = 0; i < CELLS; i++)
        cells[i] = 0;
#if ELEM_FLOAT
    split_window guess = {0, 0};
    float_sum(VALUES + own.begin, own.count, cells, F64_ORIGIN, &guess, own_stream(VALUES));
#else
    integer_sum(VALUES + own.begin, own.count, FLIP, cells, 0, own_stream(VALUES));
#endif
}

#else
#include "opencl/group_sum.h"

#if ELEM_FLOAT

INLINE void add_lanes(window *w, __local uint *words, vec_bits v)
{
    window_add(w, words, F64_ORIGIN, term_of_float(v.s0, ELEM_BITS));
    window_add(w, words, F64_ORIGIN, term_of_float(v.s1, ELEM_BITS));
#if LANES == 4
    window_add(w, words, F64_ORIGIN, term_of_float(v.s2, ELEM_BITS));
    window_add(w, words, F64_ORIGIN, term_of_float(v.s3, ELEM_BITS));
#endif
}

INLINE void sum_item(vectors v, elem_bits flip, __local uint *words)
{
    window w = EMPTY_WINDOW;
    /* The next load is under way while this vector is added. */
    vec_bits waiting = 0;
    IN_TURN (i, v, v.count + EDGES) {
        const vec_bits next = i < v.count ? v.aligned[i] : edge_of(v, i - v.count, 0);
        add_lanes(&w, words, waiting);
        waiting = next;
    }
    add_lanes(&w, words, waiting);
    window_flush(&w, words);
}

#else

INLINE wide_bits widened(vec_bits v)
{
#if ELEM_BITS == 32
    const int4 i = as_int4(v);
    return as_ulong2((long2)(i.x, i.y) + (long2)(i.z, i.w));
#else
    return v;
#endif
}

INLINE void sum_item(vectors v, elem_bits flip, __local uint *words)
{
    integer_lanes lanes = {wide_splat(0), wide_splat(0)};
    size_t added = 0;
#pragma unroll 4
    IN_TURN (i, v, v.count) {
        integer_lanes_add(&lanes, widened(v.aligned[i] ^ flip));
        added += WIDE_LANES;
    }
    IN_TURN (edge, v, EDGES) {
        integer_lanes_add(&lanes, widened(edge_of(v, edge, flip) ^ flip));
        added += WIDE_LANES;
    }
    const integer_total total = integer_lanes_total(lanes, added);
    group_sum_add(words, total.low, 0);
    group_sum_add(words, total.high, 32);
}

#endif

__kernel void sum_exact(PASS)
{
    __local uint words[2 * CELLS];
    group_sum_clear(words, CELLS);
    sum_item(OWN_VECTORS, FLIP, words);
    group_sum_leave(words, CELLS, PARTIALS(long));
}

#endif
