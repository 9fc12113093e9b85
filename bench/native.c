/* The build gives this file -O3 -march=native, the widest vectors and fused multiply-adds. */
#include "native.h"

#include <math.h>

#include "sheaf/sheaf.h"

/* A plain `omp simd reduction` keeps one vector of partial results, so each step waits for the one
 * before. These lanes fill at least four vectors, whose steps overlap. */
enum { LANES = 32 };

typedef enum operation { MIN, MAX, SUM, DOT } operation;

static inline double combined(operation op, double a, double b)
{
    return op == MIN ? (a < b ? a : b) : op == MAX ? (a > b ? a : b) : a + b;
}

static inline __attribute__((always_inline)) double reduce(operation op, const sheaf_view *views)
{
    const double *x = views[0].data;
    const double *y = views[op == DOT].data;
    const size_t count = views->shape[0];
    double result = op == MIN ? INFINITY : op == MAX ? -INFINITY : 0;
    size_t i = 0;
    if (count >= LANES) {
        double lanes[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] = result;
        for (; i + LANES <= count; i += LANES) {
#pragma omp simd
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] =
                    combined(op, lanes[lane], op == DOT ? x[i + lane] * y[i + lane] : x[i + lane]);
        }
#pragma GCC unroll 5
        for (size_t half = LANES / 2; half > 0; half /= 2) {
#pragma omp simd
            for (size_t lane = 0; lane < half; lane++)
                lanes[lane] = combined(op, lanes[lane], lanes[lane + half]);
        }
        result = lanes[0];
    }
    for (; i < count; i++)
        result = combined(op, result, op == DOT ? x[i] * y[i] : x[i]);
    return result;
}

double native_min(void *view) { return reduce(MIN, view); }
double native_max(void *view) { return reduce(MAX, view); }
double native_sum(void *view) { return reduce(SUM, view); }
double native_dot(void *views) { return reduce(DOT, views); }

double native_integer_sum(void *view)
{
    const int64_t *x = ((const sheaf_view *)view)->data;
    const size_t count = ((const sheaf_view *)view)->shape[0];
    int64_t total = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        total += x[i];
    return (double)total;
}

enum { HASH_BLOCK = 256, PRECISION = 12, WIDTH = 200, DEPTH = 10 };

/* MurmurHash3's finaliser, which costs the same as Sheaf's hash. */
static uint64_t hash_of(uint64_t x)
{
    x = (x ^ x >> 33) * 0xFF51AFD7ED558CCD;
    x = (x ^ x >> 33) * 0xC4CEB9FE1A85EC53;
    return x ^ x >> 33;
}

/* Hashing has a loop of its own so that it can be vectorised. Returns the number of hashes. */
static size_t hash_block(const sheaf_view *keys, size_t first, uint64_t *restrict hashes)
{
    const size_t left = keys->shape[0] - first;
    const size_t count = left < HASH_BLOCK ? left : HASH_BLOCK;
    for (size_t i = 0; i < count; i++)
        hashes[i] = hash_of(((const uint64_t *)keys->data)[first + i]);
    return count;
}

double native_hyperloglog(void *view)
{
    uint8_t ranks[1 << PRECISION] = {0};
    uint64_t hashes[HASH_BLOCK];
    double harmonic = 0;
    for (size_t first = 0, count = 0; (count = hash_block(view, first, hashes)) > 0; first += count)
        for (size_t i = 0; i < count; i++) {
            const int rank = __builtin_ctzll(hashes[i] >> PRECISION | 1UL << 63) + 1;
            if (rank > ranks[hashes[i] % sizeof ranks])
                ranks[hashes[i] % sizeof ranks] = (uint8_t)rank;
        }
    for (size_t i = 0; i < sizeof ranks; i++)
        harmonic += ldexp(1, -ranks[i]);
    return pow(sizeof ranks, 2) / (2 * M_LN2 * harmonic);
}

/* A key is hashed once. Each row's hash is the low half plus a multiple of the high half, as
 * Kirsch and Mitzenmacher propose, and a multiplication and a shift map it to a column. */
double native_count_min(void *view)
{
    uint64_t counters[DEPTH][WIDTH] = {0};
    uint64_t hashes[HASH_BLOCK];
    uint64_t estimate = UINT64_MAX;
    for (size_t first = 0, count = 0; (count = hash_block(view, first, hashes)) > 0; first += count)
        for (size_t i = 0; i < count; i++) {
            uint32_t row_hash = (uint32_t)hashes[i];
            for (size_t row = 0; row < DEPTH; row++, row_hash += (uint32_t)(hashes[i] >> 32))
                counters[row][(uint64_t)row_hash * WIDTH >> 32]++;
        }
    for (size_t row = 0; row < DEPTH; row++) {
        uint64_t greatest = 0;
        for (size_t column = 0; column < WIDTH; column++)
            greatest = counters[row][column] > greatest ? counters[row][column] : greatest;
        estimate = greatest < estimate ? greatest : estimate;
    }
    return (double)estimate;
}
