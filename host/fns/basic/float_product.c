/* The product of floats. The state is a `scaled`, so that no partial product leaves the range. */
#include "fns/basic/float_product.h"

#include <math.h>

#include "core/fn.h"

/* Exponents saturate here, far past the range of any type, so that adding two cannot overflow. */
#define LARGEST_EXPONENT ((int64_t)1 << 61)

static int64_t clamped(int64_t exponent, int64_t limit)
{
    return exponent > limit ? limit : exponent < -limit ? -limit : exponent;
}

static void reset(const combiner *self, void *state) { *(scaled *)state = (scaled){self->gap, 0}; }

static void multiply(const combiner *self, scaled *product, scaled factor)
{
    *product = kernels_for(ISA_SCALAR, self->tile_type)->scaled_times(*product, factor);
    product->exponent = clamped(product->exponent, LARGEST_EXPONENT);
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    multiply(self, state,
             kernels_for(t->isa, self->tile_type)->scaled_product(t->values, t->count));
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    multiply(self, state, *(const scaled *)other);
    return SHEAF_OK;
}

static double rounded(sheaf_type type, const scaled *s)
{
    return ldexp(real_value(type, &s->significand), (int)clamped(s->exponent, INT16_MAX));
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return put_real(out, rounded(self->tile_type, state));
}

static scaled scaled_element(const combiner *self, uint64_t element)
{
    return kernels_for(ISA_SCALAR, self->tile_type)->scaled_product(&element, 1);
}

/* A NaN that no product gives. In saved state it means that a significand and an exponent
 * follow. */
static uint64_t escape_of(sheaf_type type) { return infinity_bits(type) + 1; }

static sheaf_status encode(const combiner *self, const void *state, byte_writer *out)
{
    const sheaf_type type = self->tile_type;
    const scaled *s = state;
    const uint64_t element = bits_of_real(type, rounded(type, s));
    const scaled again = scaled_element(self, element);
    if (!isnormal(real_value(type, &s->significand)) ||
        (again.significand == s->significand && again.exponent == s->exponent)) {
        put_bytes(out, &element, width_of(type));
        return SHEAF_OK;
    }
    out->needs_format_2 = true;
    put_bytes(out, &(uint64_t){escape_of(type)}, width_of(type));
    put_bytes(out, &s->significand, width_of(type));
    put_bytes(out, &s->exponent, sizeof s->exponent);
    return SHEAF_OK;
}

static sheaf_status decode(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    const size_t width = width_of(self->tile_type);
    uint64_t element = 0;
    int64_t exponent = 0;
    TRY(get_bytes(in, &element, width));
    if (element == escape_of(self->tile_type)) {
        TRY(get_bytes(in, &element, width));
        TRY(get_bytes(in, &exponent, sizeof exponent));
    }
    if (exponent != clamped(exponent, LARGEST_EXPONENT))
        return CORRUPT("a product's exponent is too large");
    ((scaled *)state)->exponent = exponent;
    multiply(self, state, scaled_element(self, element));
    return SHEAF_OK;
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode,
                                     .decode = decode};

sheaf_status float_product_create(sheaf_type input, sheaf_fn **fn)
{
    const combiner made = {.steps = &steps,
                           .name = "product",
                           .input = input,
                           .output = input,
                           .tile_type = widened(input),
                           .most_results = 1,
                           .state_size = sizeof(scaled),
                           .reduction = ONLY(REDUCE_PRODUCT),
                           .takes_gaps = true,
                           .gap = bits_of_real(widened(input), 1),
                           .varies_in_format = true};
    return fn_create(&made, sizeof made, fn);
}
