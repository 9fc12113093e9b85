/* One set operation, with its inputs checked. */
#ifndef SHEAF_SETS_CALL_H
#define SHEAF_SETS_CALL_H

#include "dispatch/cpu.h"
#include "sheaf/sets.h"

typedef struct operand {
    input in;
    size_t first; /* the count of elements in the operands before this one */
} operand;

typedef struct set_call {
    sheaf_ctx *ctx;
    sheaf_set_op op;
    sheaf_type given, type; /* the inputs' type, and the widened type that the work uses */
    operand *operands;
    size_t operand_count;
    size_t total;
    sheaf_output *out, *offsets; /* both are null for a count; only strings have offsets */
    size_t members;
} set_call;

static inline bool intersects(sheaf_set_op op)
{
    return op == SHEAF_INTERSECT_DISTINCT || op == SHEAF_INTERSECT_ALL;
}

static inline bool excepts(sheaf_set_op op)
{
    return op == SHEAF_EXCEPT_DISTINCT || op == SHEAF_EXCEPT_ALL;
}

static inline bool keeps_copies(sheaf_set_op op)
{
    return op == SHEAF_INTERSECT_ALL || op == SHEAF_EXCEPT_ALL || op == SHEAF_UNION_ALL;
}

/* Each counts the members and, if there is an output, writes them. */
sheaf_status combine_numbers(set_call *call);
sheaf_status combine_bytes(set_call *call);

#endif
