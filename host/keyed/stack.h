/* Lists of blocks that are yet to be merged, as in a log-structured merge tree. Each is under a
 * quarter the size of the one before, and a key may be in several. So adding a few entries to many
 * has logarithmic amortised cost, and the repeated keys take under a third more memory. */
#ifndef SHEAF_KEYED_STACK_H
#define SHEAF_KEYED_STACK_H

#include "keyed/blocks.h"

enum { MOST_STACKED = 32 };

/* A zeroed struct is empty. */
typedef struct block_stack {
    bool is_scratch; /* merging frees blocks early, so after a failure it can only be released */
    size_t count;
    block_list lists[MOST_STACKED];
} block_stack;

#define EACH_LIST(l, stack) \
    for (const block_list *(l) = (stack)->lists; (l) < (stack)->lists + (stack)->count; (l)++)

void stack_release(block_stack *stack);

/* The list is still the caller's to release. */
sheaf_status stack_push(const schema *s, block_stack *stack, block_list *more);

/* Merges all the lists into the first. */
sheaf_status stack_compact(const schema *s, block_stack *stack);

/* Merges all the lists into `flat`, and leaves the stack unchanged. `flat` starts empty, and the
 * caller releases it even after a failure. */
sheaf_status stack_flatten(const schema *s, const block_stack *stack, block_list *flat);

#endif
