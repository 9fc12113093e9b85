/* The public set operations, and the checks of their arguments. */
#include "sets/call.h"
#include "simd/float_mode.h"

#define MOST_ELEMENTS ((size_t)1 << 46)

static sheaf_status take_operand(set_call *call, size_t number, const sheaf_view *view)
{
    operand *o = &call->operands[number];
    if (view->type != call->given)
        return FAIL(SHEAF_ERR_ARGUMENT, "set 0 is of %s, and set %zu is of %s",
                    label_of(call->given).text, number, label_of(view->type).text);
    if (view->buffer)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "sets must be in host memory, and set %zu is not",
                    number);
    TRY(require_element_or_string(view->type, "a set"));
    TRY(input_prepare(&o->in, &(sheaf_fn){.input = view->type}, view, NULL,
                      (input_extras){.leaves_strings_unchecked = true,
                                     .keeps_order = call->op == SHEAF_UNION_ALL}));
    if (o->in.count > MOST_ELEMENTS - call->total)
        return FAIL(SHEAF_ERR_ARGUMENT, "the sets have more than 2^46 elements in all");
    o->first = call->total;
    call->total += o->in.count;
    return SHEAF_OK;
}

static sheaf_status check_op(sheaf_set_op op, const sheaf_view *inputs, size_t count)
{
    if (op < SHEAF_INTERSECT_DISTINCT || op > SHEAF_UNION_ALL)
        return FAIL(SHEAF_ERR_ARGUMENT, "%d is not a set operation", (int)op);
    if (count < 2 && op != SHEAF_UNION_ALL)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s needs at least two sets, not %zu",
                    intersects(op) ? "intersect"
                    : excepts(op)  ? "except"
                                   : "union",
                    count);
    if (count > INT32_MAX)
        return FAIL(SHEAF_ERR_ARGUMENT, "there are %zu sets, and the limit is %d", count,
                    INT32_MAX);
    if (count > 0 && !inputs)
        return FAIL(SHEAF_ERR_ARGUMENT, "the list of sets is null, with a count of %zu", count);
    return SHEAF_OK;
}

static sheaf_status check_output(const set_call *call, const sheaf_output *out, sheaf_type natural)
{
    results r = {.type = out->type};
    TRY(results_expect(&r, "the set operation", natural));
    REQUIRE_DATA(out, "output");
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *o = &call->operands[i];
        const strings *text = &o->in.value_strings;
        if (input_overlaps(&o->in, out) ||
            output_overlaps(out, text->bytes, (extent){0, (int64_t)text->size}))
            return FAIL(SHEAF_ERR_ARGUMENT, "the output overlaps set %zu", i);
    }
    return SHEAF_OK;
}

static sheaf_status check_outputs(const set_call *call)
{
    if ((call->type == SHEAF_STRING) != (call->offsets != NULL))
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "sheaf_sets_of_strings is for sets of strings, and only it");
    if (!call->offsets) {
        TRY(require_element(call->out->type, "an output"));
        return check_output(call, call->out, call->given);
    }
    if (!is_offset_type(call->offsets->type))
        return FAIL(SHEAF_ERR_ARGUMENT, "the offsets are i32 or i64, not %s",
                    label_of(call->offsets->type).text);
    if (call->out->type != SHEAF_U8)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "the bytes of strings are u8, and cannot be asked for as %s",
                    label_of(call->out->type).text);
    TRY(check_output(call, call->out, SHEAF_U8));
    return check_output(call, call->offsets, SHEAF_I64);
}

static sheaf_status combine(set_call *call)
{
    if (call->out)
        TRY(check_outputs(call));
    TRY(ctx_resolve(&call->ctx));
    if (!call->ctx->has_cpu)
        return FAIL(SHEAF_ERR_UNSUPPORTED,
                    "sets have no OpenCL kernel and no CUDA kernel: use a context with the CPU");
    const float_mode callers = float_mode_enter();
    const sheaf_status status = (is_number(call->type) ? combine_numbers : combine_bytes)(call);
    float_mode_leave(callers);
    if (status == SHEAF_OK)
        ctx_count_cpu(call->ctx, call->total);
    return status;
}

static sheaf_status bound(set_call *call)
{
    call->members = excepts(call->op) ? call->operands->in.count : call->total;
    for (size_t i = 0; intersects(call->op) && i < call->operand_count; i++)
        call->members = lesser(call->members, call->operands[i].in.count);
    return SHEAF_OK;
}

/* `call.given` arrives holding the type to use if there are no inputs. */
static sheaf_status run(sheaf_status (*work)(set_call *), set_call call, const sheaf_view *inputs,
                        size_t count, size_t *members)
{
    TRY(check_op(call.op, inputs, count));
    call.given = count > 0 ? inputs->type : call.given;
    call.type = widened(call.given);
    call.operand_count = count;
    call.operands = allocate(count * sizeof *call.operands);
    sheaf_status status = call.operands ? SHEAF_OK : SHEAF_ERR_MEMORY;
    for (size_t i = 0; i < count && status == SHEAF_OK; i++)
        status = take_operand(&call, i, &inputs[i]);
    if (status == SHEAF_OK)
        status = work(&call);
    if (status == SHEAF_OK && members)
        *members = call.members;
    release(call.operands);
    return status;
}

sheaf_status sheaf_sets(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs, size_t count,
                        sheaf_output *out)
{
    REQUIRE(out);
    return run(combine, (set_call){ctx, op, out->type, .out = out}, inputs, count, NULL);
}

sheaf_status sheaf_sets_of_strings(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs,
                                   size_t count, sheaf_output *bytes, sheaf_output *offsets)
{
    REQUIRE(bytes);
    REQUIRE(offsets);
    return run(combine, (set_call){ctx, op, SHEAF_STRING, .out = bytes, .offsets = offsets}, inputs,
               count, NULL);
}

sheaf_status sheaf_sets_count(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs,
                              size_t count, size_t *members)
{
    REQUIRE(members);
    return run(combine, (set_call){ctx, op, SHEAF_I64}, inputs, count, members);
}

sheaf_status sheaf_sets_bound(sheaf_set_op op, const sheaf_view *inputs, size_t count,
                              size_t *members)
{
    REQUIRE(members);
    return run(bound, (set_call){NULL, op, SHEAF_I64}, inputs, count, members);
}
