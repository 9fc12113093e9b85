/* Lists of blocks that are yet to be merged, each under a quarter the size of the one before. A key
 * may be in several. So a few entries join many at a cost that grows only with the logarithm of
 * their number, and the repeats take under a third more memory. */
#ifndef SHEAF_KEYED_STACK_H
#define SHEAF_KEYED_STACK_H

#include "keyed/blocks.h"

enum { MOST_STACKED = 32 };

/* All zeros is an empty one. */
typedef struct block_stack {
    bool is_scratch; /* blocks go as they are merged, and so a failure spoils it */
    size_t count;
    block_list lists[MOST_STACKED];
} block_stack;

#define EACH_LIST(l, stack) \
    for (const block_list *(l) = (stack)->lists; (l) < (stack)->lists + (stack)->count; (l)++)

void stack_release(block_stack *stack);

/* The list is still the caller's to release. */
sheaf_status stack_push(const schema *s, block_stack *stack, block_list *more);

/* Leaves all its entries in its first list. */
sheaf_status stack_settle(const schema *s, block_stack *stack);

/* The same in an empty list, which is the caller's to release even after a failure. */
sheaf_status stack_flatten(const schema *s, const block_stack *stack, block_list *flat);

#endif
