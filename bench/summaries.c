/* top, distinct, frequencies and tdigest. DataSketches takes one value at a time from Python for
 * its HyperLogLog and count-min, so the peers for those are DuckDB and plain loops. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "data.h"
#include "python.h"

enum { VALUES = 1 << 24, PRECISION = 12, WIDTH = 200, DEPTH = 10 };

/* MurmurHash3's finaliser: the cheapest hash that such a loop could fairly use. */
static uint64_t mixed(uint64_t x)
{
    x = (x ^ x >> 33) * 0xFF51AFD7ED558CCD;
    x = (x ^ x >> 33) * 0xC4CEB9FE1A85EC53;
    return x ^ x >> 33;
}

static double plain_hyperloglog(void *view)
{
    const sheaf_view *v = view;
    uint8_t ranks[1 << PRECISION] = {0};
    double harmonic = 0;
    for (size_t i = 0; i < v->shape[0]; i++) {
        const uint64_t hash = mixed(((const uint64_t *)v->data)[i]);
        const int rank = __builtin_ctzll(hash >> PRECISION | 1UL << 63) + 1;
        if (rank > ranks[hash % sizeof ranks])
            ranks[hash % sizeof ranks] = (uint8_t)rank;
    }
    for (size_t i = 0; i < sizeof ranks; i++)
        harmonic += ldexp(1, -ranks[i]);
    return pow(sizeof ranks, 2) / (2 * M_LN2 * harmonic);
}

typedef struct count_min {
    sheaf_view values;
    size_t width, depth;
} count_min;

static double plain_count_min(void *data)
{
    const count_min *c = data;
    uint64_t counters[DEPTH * WIDTH] = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < c->values.shape[0]; i++)
        for (size_t row = 0; row < c->depth; row++)
            counters[row * c->width +
                     mixed(((const uint64_t *)c->values.data)[i] + row) % c->width]++;
    for (size_t column = 0; column < c->width; column++)
        most = counters[column] > most ? counters[column] : most;
    return (double)most;
}

void suite_summaries(void)
{
    const sheaf_view x = normal_values(VALUES);
    const sheaf_view keys = scattered_keys(VALUES, 1000000, 10);
    double *rising = shared_array(VALUES * sizeof *rising);
    for (size_t i = 0; i < VALUES; i++)
        rising[i] = (double)i;
    sheaf_ctx *one = context("cpu:threads=1");
    timed *max = sheaf_case("max", one, x);
    timed *distinct = sheaf_case("distinct", one, keys);
    COMPARE("One thread, 2^24 values", VALUES,
            {"top(10)", sheaf_case("top(10)", one, x), max, 0.7, -1},
            {"top(1000)", sheaf_case("top(1000)", one, x), max, 0.7, -1},
            {"top(10), ascending input",
             sheaf_case("top(10)", one, sheaf_array(SHEAF_F64, rising, VALUES)), max, 0, -1},
            {"top(1000), ascending input",
             sheaf_case("top(1000)", one, sheaf_array(SHEAF_F64, rising, VALUES)), max, 0, -1},
            {"sample(1000)", sheaf_case("sample(1000)", one, x), max, 0, -1},
            {"distinct", distinct,
             python_case("DuckDB approx_count_distinct", "duckdb_distinct", &keys, 1), 4, 0.4},
            {"distinct", distinct, new_case("a scalar loop", plain_hyperloglog, &keys, sizeof keys),
             0, 0.1},
            {"unique(4096)", sheaf_case("unique(4096)", one, keys), distinct, 0, 0.1},
            {"frequencies", sheaf_case("frequencies", one, keys),
             new_case("a scalar loop", plain_count_min, &(count_min){keys, WIDTH, DEPTH},
                      sizeof(count_min)),
             3, 0.01},
            {"tdigest", sheaf_case("tdigest", one, x),
             python_case("Arrow tdigest", "tdigest", &x, 1), 5, 0.01});
}
