/* A parallel quicksort. All the threads partition the keys together, recursively, until there is a
 * piece for each thread to sort. */
#include "sets/sorting.h"

#include "dispatch/team.h"

enum { PIVOT_SAMPLE = 1024, SWAP_BYTES = 4096 };

typedef struct sorting {
    const sheaf_ctx *ctx;
    const cpu_kernels *kernels;
    size_t width;
    char *keys;
    span pieces[MOST_SHARES];

    /* The partition that is in progress. */
    span whole;
    int64_t pivot;
    size_t shares;
    size_t below[MOST_SHARES];
    size_t middle;
} sorting;

static char *key_address(const sorting *s, size_t i) { return s->keys + i * s->width; }

static span share_in(const sorting *s, size_t share)
{
    const span own = even_share(s->whole.count, share, s->shares);
    return (span){s->whole.begin + own.begin, own.count};
}

static sheaf_status partition_share(void *shared, size_t share)
{
    sorting *s = shared;
    const span own = share_in(s, share);
    s->below[share] = s->kernels->partition(key_address(s, own.begin), own.count, s->pivot);
    return SHEAF_OK;
}

/* A share's *misplaced* keys: its greater keys that lie before the middle, or its lesser keys that
 * lie after it. */
static span misplaced_in(const sorting *s, size_t share, bool greater_ones)
{
    const span own = share_in(s, share);
    const size_t cut = own.begin + s->below[share];
    const size_t begin = greater_ones ? cut : greater(own.begin, s->middle);
    const size_t end = greater_ones ? lesser(own.begin + own.count, s->middle) : cut;
    return (span){begin, end - lesser(begin, end)};
}

/* The contiguous misplaced keys of one kind, from the one with that number on. */
static span misplaced_from(const sorting *s, size_t number, bool greater_ones)
{
    for (size_t share = 0;; share++) {
        const span misplaced = misplaced_in(s, share, greater_ones);
        if (number < misplaced.count)
            return (span){misplaced.begin + number, misplaced.count - number};
        number -= misplaced.count;
    }
}

static sheaf_status swap_misplaced(void *shared, size_t share)
{
    const sorting *s = shared;
    size_t total = misplaced_in(s, 0, true).count;
    for (size_t i = 1; i < s->shares; i++)
        total += misplaced_in(s, i, true).count;
    for (span own = even_share(total, share, s->shares); own.count > 0;) {
        char held[SWAP_BYTES];
        const span a = misplaced_from(s, own.begin, true);
        const span b = misplaced_from(s, own.begin, false);
        const size_t count =
            lesser(lesser(a.count, b.count), lesser(own.count, sizeof held / s->width));
        memcpy(held, key_address(s, a.begin), count * s->width);
        memcpy(key_address(s, a.begin), key_address(s, b.begin), count * s->width);
        memcpy(key_address(s, b.begin), held, count * s->width);
        own = (span){own.begin + count, own.count - count};
    }
    return SHEAF_OK;
}

static int64_t sampled_key(const sorting *s, span whole, size_t place)
{
    int64_t sample[PIVOT_SAMPLE];
    for (size_t i = 0; i < PIVOT_SAMPLE; i++)
        set_integer(sample, s->width, i,
                    integer_at(s->keys, s->width, whole.begin + mul_hi(i * GOLDEN, whole.count)));
    s->kernels->select_range(sample, PIVOT_SAMPLE, place, place + 1);
    return integer_at(sample, s->width, place);
}

static sheaf_status partition_into_pieces(sorting *s, span whole, span *pieces, size_t piece_count)
{
    const size_t lower_pieces = piece_count / 2;
    if (piece_count == 1 || whole.count < CPU_GRAIN) {
        *pieces = whole;
        return SHEAF_OK;
    }
    s->whole = whole;
    s->shares = shares_for(s->ctx, whole.count);
    s->pivot = sampled_key(s, whole, PIVOT_SAMPLE * lower_pieces / piece_count);
    TRY(team_run(s->shares, partition_share, s));
    size_t below = 0;
    for (size_t share = 0; share < s->shares; share++)
        below += s->below[share];
    s->middle = whole.begin + below;
    TRY(team_run(s->shares, swap_misplaced, s));
    TRY(partition_into_pieces(s, (span){whole.begin, below}, pieces, lower_pieces));
    return partition_into_pieces(s, (span){whole.begin + below, whole.count - below},
                                 pieces + lower_pieces, piece_count - lower_pieces);
}

static sheaf_status sort_piece(void *shared, size_t number)
{
    const sorting *s = shared;
    const span own = s->pieces[number];
    s->kernels->select_range(key_address(s, own.begin), own.count, 0, own.count);
    return SHEAF_OK;
}

sheaf_status sort_keys(const sheaf_ctx *ctx, sheaf_type type, void *keys, size_t count)
{
    sorting s = {ctx, key_kernels_for(ctx->isa, type), width_of(type), keys};
    if (s.kernels->is_sorted(keys, count))
        return SHEAF_OK;
    const size_t pieces = shares_for(ctx, count);
    TRY(partition_into_pieces(&s, (span){0, count}, s.pieces, pieces));
    return team_run(pieces, sort_piece, &s);
}
