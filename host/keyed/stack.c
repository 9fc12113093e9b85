#include "keyed/stack.h"

#include "keyed/revise.h"

enum { RATIO = 4 };

void stack_release(block_stack *stack)
{
    while (stack->count > 0)
        blocks_release(&stack->lists[--stack->count]);
}

static sheaf_status merge_into(const schema *s, const block_stack *stack, block_list *l,
                               block_list *more)
{
    return stack->is_scratch ? blocks_absorb(s, l, more) : blocks_merge(s, l, more);
}

static sheaf_status merge_last(const schema *s, block_stack *stack)
{
    block_list *last = &stack->lists[stack->count - 1];
    TRY(merge_into(s, stack, last - 1, last));
    blocks_release(last);
    stack->count--;
    return SHEAF_OK;
}

/* The existing lists merge first, so that nothing can fail once the new one is in. */
sheaf_status stack_push(const schema *s, block_stack *stack, block_list *more)
{
    const block_list *lists = stack->lists;
    if (more->count == 0)
        return SHEAF_OK;
    while (stack->count > 1 && lists[stack->count - 2].bytes <=
                                   RATIO * greater(lists[stack->count - 1].bytes, more->bytes))
        TRY(merge_last(s, stack));
    if (stack->count > 0 && lists[stack->count - 1].bytes <= RATIO * more->bytes)
        return merge_into(s, stack, &stack->lists[stack->count - 1], more);
    stack->lists[stack->count++] = *more;
    *more = (block_list){0};
    return SHEAF_OK;
}

sheaf_status stack_compact(const schema *s, block_stack *stack)
{
    while (stack->count > 1)
        TRY(merge_last(s, stack));
    stack->count = 1;
    return SHEAF_OK;
}

/* This merges in the same order as stack_compact, so that an inexact result does not depend on
 * which of them ran. */
sheaf_status stack_flatten(const schema *s, const block_stack *stack, block_list *flat)
{
    sheaf_status status = SHEAF_OK;
    for (size_t i = stack->count; i-- > 0 && status == SHEAF_OK;) {
        block_list later = *flat;
        *flat = (block_list){0};
        status = blocks_merge(s, flat, &stack->lists[i]);
        if (status == SHEAF_OK)
            status = blocks_merge(s, flat, &later);
        blocks_release(&later);
    }
    return status;
}
