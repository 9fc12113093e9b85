/* A counting sort. Each thread records its share of the keys in its own array of cells, which are
 * counts or words of a bitmap. Then each thread combines a share of the cells from all the arrays,
 * and writes out their keys. */
#include "dispatch/team.h"
#include "sets/sorting.h"

enum { CELL_BITS = 64, FEWEST_KEYS = 1024, SAMPLED_KEYS = 64 };

typedef struct counting_sort {
    void *keys;
    size_t count, width;
    bool copies;
    int64_t min_key;
    size_t shares, cell_count;
    uint64_t *cells;
    size_t firsts[MOST_SHARES + 1]; /* the output position of each share of the cells */
} counting_sort;

INLINE void count_keys(const counting_sort *t, span own, uint64_t *cells, size_t width, bool copies)
{
    const void *keys = t->keys;
    const uint64_t min_key = (uint64_t)t->min_key;
    for (size_t i = own.begin; i < own.begin + own.count; i++) {
        const uint64_t place = (uint64_t)integer_at(keys, width, i) - min_key;
        if (copies)
            cells[place]++;
        else
            cells[place / CELL_BITS] |= (uint64_t)1 << place % CELL_BITS;
    }
}

static sheaf_status count_share(void *shared, size_t share)
{
    const counting_sort *t = shared;
    const span own = even_share(t->count, share, t->shares);
    if (t->copies)
        count_keys(t, own, t->cells + share * t->cell_count, t->width, true);
    else
        count_keys(t, own, t->cells + share * t->cell_count, t->width, false);
    return SHEAF_OK;
}

static sheaf_status join_cells(void *shared, size_t share)
{
    counting_sort *t = shared;
    const span own = even_share(t->cell_count, share, t->shares);
    size_t keys = 0;
    for (uint64_t *cell = t->cells + own.begin; cell < t->cells + own.begin + own.count; cell++) {
        for (size_t other = 1; other < t->shares; other++)
            *cell = t->copies ? *cell + cell[other * t->cell_count]
                              : *cell | cell[other * t->cell_count];
        keys += t->copies ? *cell : popcount(*cell);
    }
    t->firsts[share + 1] = keys;
    return SHEAF_OK;
}

static sheaf_status write_keys(void *shared, size_t share)
{
    const counting_sort t = *(const counting_sort *)shared;
    const span own = even_share(t.cell_count, share, t.shares);
    size_t next = t.firsts[share];
    for (size_t i = own.begin; i < own.begin + own.count; i++) {
        for (uint64_t cell = t.cells[i]; cell != 0;
             cell = t.copies ? cell - 1 : cell & (cell - 1)) {
            const size_t place = t.copies ? i : i * CELL_BITS + (size_t)__builtin_ctzll(cell);
            set_integer(t.keys, t.width, next++, t.min_key + (int64_t)place);
        }
    }
    return SHEAF_OK;
}

/* Whether the first `count` keys span so few cells that the arrays of all the threads take under
 * half the keys' memory. */
static bool fits(counting_sort *t, const cpu_kernels *kernels, size_t count)
{
    int64_t extremes[2];
    for (binary_op op = OP_MIN; op <= OP_MAX; op++) {
        kernels->identity(op, &extremes[op]);
        kernels->fold[op](t->keys, count, &extremes[op], lookahead_from(t->keys));
    }
    t->min_key = integer_at(&extremes[OP_MIN], t->width, 0);
    const uint64_t last_cell =
        ((uint64_t)integer_at(&extremes[OP_MAX], t->width, 0) - (uint64_t)t->min_key) /
        (t->copies ? 1 : CELL_BITS);
    t->cell_count = last_cell + 1;
    return last_cell < t->count * t->width / 2 / sizeof *t->cells / t->shares;
}

sheaf_status sort_dense_keys(const sheaf_ctx *ctx, sheaf_type type, bool copies, void *keys,
                             size_t *count, bool *done)
{
    const cpu_kernels *kernels = key_kernels_for(ctx->isa, type);
    counting_sort t = {keys, *count, width_of(type), copies, .shares = shares_for(ctx, *count)};
    *done = t.count >= FEWEST_KEYS && fits(&t, kernels, SAMPLED_KEYS) && fits(&t, kernels, t.count);
    if (!*done)
        return SHEAF_OK;
    t.cells = allocate(t.shares * t.cell_count * sizeof *t.cells);
    if (!t.cells)
        return SHEAF_ERR_MEMORY;
    (void)team_run(t.shares, count_share, &t);
    (void)team_run(t.shares, join_cells, &t);
    for (size_t share = 0; share < t.shares; share++)
        t.firsts[share + 1] += t.firsts[share];
    (void)team_run(t.shares, write_keys, &t);
    release(t.cells);
    *count = t.firsts[t.shares];
    return SHEAF_OK;
}
