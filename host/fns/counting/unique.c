/* unique: the k least distinct hashes, after Beyer, Haas, Reinwald, Sismanis and Gemulla (2007). */
#include <math.h>
#include <stdio.h>

#include "fns/basic/k_smallest.h"
#include "fns/counting/hashing.h"
#include "fns/parsers.h"
#include "sheaf/counting.h"
#include "sheaf/top.h"
#include "simd/float_mode.h"

enum { LEAST_SIZE = 16 };
static const double least_error = 0.001;

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    _Alignas(BLOCK_ALIGNMENT) uint64_t hashes[HASH_BLOCK];
    for (size_t first = 0; first < t->count; first += HASH_BLOCK)
        k_smallest_add((const k_smallest_fn *)self, state, t->isa, hashes,
                       hash_block(self->tile_type, t, first, hashes));
    return SHEAF_OK;
}

/* If the k-th smallest hash is a fraction u of the range of hashes, (k - 1) / u is an unbiased
 * estimate. */
static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    const k_smallest_fn *fn = (const k_smallest_fn *)self;
    size_t kept = 0;
    TRY(k_smallest_sorted(fn, state, &out->work, &kept));
    if (kept < fn->k)
        return put_integer(out, (int64_t)kept);
    const uint64_t below =
        (uint64_t)integer_at(out->work.bytes, sizeof below, kept - 1) ^ (uint64_t)1 << 63;
    return put_estimate(out, fmax((double)kept, (double)(kept - 1) * 0x1p64 / (double)below));
}

static const combiner_steps steps = {.reset = k_smallest_reset,
                                     .reserve = k_smallest_reserve,
                                     .add = add,
                                     .merge = k_smallest_merge,
                                     .compact = k_smallest_compact,
                                     .destroy = k_smallest_destroy,
                                     .extract = extract,
                                     .encode = k_smallest_encode,
                                     .decode = k_smallest_decode};

sheaf_status sheaf_fn_unique(sheaf_type input, size_t size, sheaf_fn **fn)
{
    char parameters[32];
    TRY(require_element_or_string(input, "unique"));
    TRY(require_range("unique", "size", size, LEAST_SIZE, SHEAF_MAX_KEPT));
    (void)snprintf(parameters, sizeof parameters, "%zu", size);
    const k_smallest_fn made = {{.steps = &steps,
                                 .name = "unique",
                                 .parameters = parameters,
                                 .input = input,
                                 .output = SHEAF_I64,
                                 .tile_type = widened(input),
                                 .most_results = 1,
                                 .state_size = sizeof(k_smallest)},
                                size,
                                SHEAF_I64,
                                .drops_copies = true};
    return fn_create(&made.base, sizeof made, fn);
}

static sheaf_status make_within(sheaf_type input, double error, sheaf_fn **fn)
{
    TRY(require_real_range("unique", "error", error, least_error, 1));
    return sheaf_fn_unique(input, greater((size_t)ceil(4 / error / error), LEAST_SIZE), fn);
}

sheaf_status sheaf_fn_unique_within(sheaf_type input, double error, sheaf_fn **fn)
{
    const float_mode callers = float_mode_enter();
    const sheaf_status status = make_within(input, error, fn);
    float_mode_leave(callers);
    return status;
}

sheaf_status parse_unique(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    uint64_t size = 0;
    double error = 0;
    arguments_name_first(args, "size");
    argument_whole(args, "size", LEAST_SIZE, SHEAF_MAX_KEPT, &size);
    argument_real(args, "error", least_error, 1, &error);
    TRY(arguments_finish(args));
    if ((size > 0) == (error > 0))
        return FAIL(
            SHEAF_ERR_ARGUMENT,
            "unique: give either a size or an error, as in unique(1024) or unique(error=0.02)");
    return size == 0 ? sheaf_fn_unique_within(input, error, fn) : sheaf_fn_unique(input, size, fn);
}
