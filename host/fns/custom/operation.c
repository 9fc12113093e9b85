/* A user's binary operation on numbers: an expression, or a function pointer. */
#include <string.h>

#include "core/fn.h"
#include "core/sized.h"
#include "sheaf/custom.h"
#include "sheaf/expression.h"

typedef void any_function(void);

typedef struct operation {
    combiner base;
    uint64_t identity;
    any_function *pointer;
    sheaf_private_fold *folds[ISA_COUNT];
    char prelude[]; /* empty for a pointer */
} operation;

#define FOLD_BY_POINTER(type)          \
    for (size_t i = 0; i < count; i++) \
    *(type *)element =                 \
        ((type(*)(type, type))op->pointer)(*(type *)element, ((const type *)values)[i])

static void fold(const operation *op, isa set, const void *values, size_t count, void *element)
{
    if (!op->pointer)
        op->folds[set](values, count, element);
    else if (op->base.input == SHEAF_I32)
        FOLD_BY_POINTER(int32_t);
    else if (op->base.input == SHEAF_I64)
        FOLD_BY_POINTER(int64_t);
    else if (op->base.input == SHEAF_F32)
        FOLD_BY_POINTER(float);
    else
        FOLD_BY_POINTER(double);
}

static void reset(const combiner *self, void *state)
{
    memcpy(state, &((const operation *)self)->identity, self->state_size);
}

static sheaf_status add(const combiner *self, void *state, const tile *t)
{
    fold((const operation *)self, t->isa, t->values, t->count, state);
    return SHEAF_OK;
}

static sheaf_status merge(const combiner *self, void *state, const void *other)
{
    fold((const operation *)self, ISA_SCALAR, other, 1, state);
    return SHEAF_OK;
}

static sheaf_status extract(const combiner *self, const void *state, uint64_t count, results *out)
{
    return put_element(out, self->input, state);
}

static bool equal(const combiner *self, const combiner *other)
{
    const operation *a = (const operation *)self;
    const operation *b = (const operation *)other;
    return a->identity == b->identity && a->pointer == b->pointer &&
           strcmp(a->prelude, b->prelude) == 0;
}

/* Each work-group folds part of the batch. A second pass of the same kernel folds their results. */
static device_job plan(const combiner *self, const device_batch *batch)
{
    const operation *op = (const operation *)self;
    const bool merges = batch->groups > 1 && !batch->has_ranges;
    const size_t found_bytes = batch->groups * self->state_size;
    device_job job = {&expression_program, self->input, op->prelude,
                      .scratch_bytes = merges ? found_bytes : 0,
                      .partial_bytes = merges ? self->state_size : found_bytes};
    append_pass(&job, (device_pass){"fold_expression", batch->groups, {op->identity, merges}});
    if (merges)
        append_pass(&job, (device_pass){"fold_expression", 1, {op->identity}, {0, batch->groups}});
    return job;
}

static sheaf_status absorb(const combiner *self, void *state, const device_batch *batch,
                           const void *partials)
{
    return merge(self, state, partials);
}

static const combiner_steps steps = {.reset = reset,
                                     .add = add,
                                     .merge = merge,
                                     .extract = extract,
                                     .encode = encode_verbatim,
                                     .decode = decode_verbatim,
                                     .equal = equal,
                                     .plan = plan,
                                     .absorb = absorb};

static sheaf_status make(const char *name, sheaf_type type, const void *identity,
                         any_function *pointer, const sheaf_private_expression *expression,
                         sheaf_fn **fn)
{
    REQUIRE(name);
    REQUIRE(identity);
    char *prelude = expression ? allocate_text("#define BODY %s\n", expression->body) : allocate(1);
    const size_t prelude_size = prelude ? strlen(prelude) + 1 : 0;
    operation *op = prelude ? allocate(sizeof *op + prelude_size) : NULL;
    sheaf_status status = SHEAF_ERR_MEMORY;
    if (op) {
        op->base = (combiner){.steps = &steps,
                              .name = name,
                              .input = type,
                              .output = type,
                              .most_results = 1,
                              .state_size = width_of(type),
                              .custom = true,
                              .job_takes_ranges = true,
                              .host_only = !expression};
        op->pointer = pointer;
        memcpy(&op->identity, identity, width_of(type));
        memcpy(op->prelude, prelude, prelude_size);
        if (expression) {
            op->folds[ISA_SCALAR] = op->folds[ISA_NEON] = expression->baseline;
            op->folds[ISA_AVX2] = expression->avx2;
            op->folds[ISA_AVX512] = expression->avx512;
        }
        status = fn_create(&op->base, sizeof *op + prelude_size, fn);
    }
    release(op);
    release(prelude);
    return status;
}

sheaf_status sheaf_private_fn_expression(const sheaf_private_expression *definition, sheaf_fn **fn)
{
    REQUIRE(definition);
    sheaf_private_expression e;
    TRY(sized_read(&e, sizeof e, definition, "sheaf_private_expression"));
    if (!e.body || !e.baseline || !e.avx2 || !e.avx512)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "a sheaf_private_expression needs its body and all three loops");
    if (e.element_size != 4 && e.element_size != 8)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "an expression takes int32_t, int64_t, float or double, not a type of %u bytes",
                    e.element_size);
    const sheaf_type narrow = e.is_float ? SHEAF_F32 : SHEAF_I32;
    const sheaf_type wide = e.is_float ? SHEAF_F64 : SHEAF_I64;
    return make(e.name, e.element_size == 4 ? narrow : wide, e.identity, NULL, &e, fn);
}

sheaf_status sheaf_fn_binary_i32(const char *name, int32_t (*op)(int32_t, int32_t),
                                 int32_t identity, sheaf_fn **fn)
{
    REQUIRE(op);
    return make(name, SHEAF_I32, &identity, (any_function *)op, NULL, fn);
}

sheaf_status sheaf_fn_binary_i64(const char *name, int64_t (*op)(int64_t, int64_t),
                                 int64_t identity, sheaf_fn **fn)
{
    REQUIRE(op);
    return make(name, SHEAF_I64, &identity, (any_function *)op, NULL, fn);
}

sheaf_status sheaf_fn_binary_f32(const char *name, float (*op)(float, float), float identity,
                                 sheaf_fn **fn)
{
    REQUIRE(op);
    return make(name, SHEAF_F32, &identity, (any_function *)op, NULL, fn);
}

sheaf_status sheaf_fn_binary_f64(const char *name, double (*op)(double, double), double identity,
                                 sheaf_fn **fn)
{
    REQUIRE(op);
    return make(name, SHEAF_F64, &identity, (any_function *)op, NULL, fn);
}
