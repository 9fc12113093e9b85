/* The exact sum of a monomial in the two operands, whose types the pass gives. A partial is a wide
 * sum of that degree. Build it for f64, which it needs only in the CPU shape. */
#include "common/product.h"
#include "opencl/batch.h"

#if ELEM_FLOAT && ELEM_BITS == 64

INLINE monomial monomial_of(pass_header header, __global const void *x, __global const void *y)
{
    const monomial m = {{x, header.words[MONOMIAL_X_KIND], header.words[MONOMIAL_X_POWER]},
                        {y, header.words[MONOMIAL_Y_KIND], header.words[MONOMIAL_Y_POWER]}};
    return m;
}

#if CPU_SHAPE
#include "cpu/product_sum.h"

INLINE void skip_to(factor *f, size_t begin)
{
    const size_t width = f->kind == KIND_I32 || f->kind == KIND_F32 ? 4 : 8;
    f->array = (__global const char *)f->array + begin * width;
}

__kernel void sum_products(PASS)
{
    const range own = range_of_group(header.count, RANGE_MULTIPLE);
    monomial m = monomial_of(header, VALUES, SECOND);
    skip_to(&m.x, own.begin);
    skip_to(&m.y, own.begin);

    const size_t cell_count = REAL_CELLS(degree_of(m));
    __global long *cells = PARTIALS(long) + get_group_id(0) * cell_count;
    for (size_t i = 0; i < cell_count; i++)
        cells[i] = 0;
    split_window guesses[PRODUCT_PIECES] = {{0, 0}, {0, 0}, {0, 0}, {0, 0}};
    product_sum(m, own.count, cells, guesses,
                (__global elem_bits *)scratch + get_group_id(0) * PRODUCT_WORK, own_stream(VALUES));
}

#else
#include "opencl/group_sum.h"

__kernel void sum_products(PASS)
{
    __local uint words[2 * REAL_CELLS(MOST_FACTORS)];
    const monomial m = monomial_of(header, VALUES, SECOND);
    const int degree = degree_of(m);
    window windows[MOST_FACTORS] = {EMPTY_WINDOW, EMPTY_WINDOW, EMPTY_WINDOW};
    group_sum_clear(words, REAL_CELLS(degree));
    ACROSS_GRID (i, header.count) {
        const product p = product_at(m, i);
        UNROLL
        for (int word = 0; word < MOST_FACTORS; word++)
            if (word < degree)
                window_add(&windows[word], words, F64_ORIGIN * degree, word_of(p, word));
    }
    UNROLL
    for (int word = 0; word < MOST_FACTORS; word++)
        window_flush(&windows[word], words);
    group_sum_leave(words, REAL_CELLS(degree), PARTIALS(long));
}

#endif
#endif
