#include "plain.h"

#include "sheaf/sheaf.h"

typedef uint64_t __attribute__((vector_size(64), aligned(8), may_alias)) line;

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static uint64_t
read_lines(const line *lines, size_t count)
{
    line seen = {0};
    for (size_t i = 0; i + 4 <= count; i += 4)
        seen ^= (lines[i] ^ lines[i + 1]) ^ (lines[i + 2] ^ lines[i + 3]);
    return seen[0] ^ seen[1] ^ seen[2] ^ seen[3] ^ seen[4] ^ seen[5] ^ seen[6] ^ seen[7];
}

double plain_read(void *view)
{
    const sheaf_view *v = view;
    return (double)read_lines(v->data, v->shape[0] * sizeof(double) / sizeof(line));
}

double scalar_sum(void *view)
{
    const sheaf_view *v = view;
    double total = 0;
    for (size_t i = 0; i < v->shape[0]; i++)
        total += ((const double *)v->data)[i];
    return total;
}

void add_to(double *total, double value) { *total += value; }
