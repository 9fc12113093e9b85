/* Beam's Sets, on the CPU. Inputs need no order, and are all of one type: numbers, records or
 * strings. Records and strings order by their bytes. The two zeros are one member, +0, and so are
 * all NaNs, which come last. */
#ifndef SHEAF_SETS_H
#define SHEAF_SETS_H

#include "sheaf/context.h"
#include "sheaf/view.h"

/* The copies in the result, of a member that has m on the left and n on the right. More than two
 * inputs fold from the left. */
typedef enum sheaf_set_op {
    SHEAF_INTERSECT_DISTINCT = 1, /* 1 if m > 0 and n > 0 */
    SHEAF_INTERSECT_ALL = 2,      /* min(m, n) */
    SHEAF_EXCEPT_DISTINCT = 3,    /* 1 if m > 0 and n = 0 */
    SHEAF_EXCEPT_ALL = 4,         /* max(m - n, 0) */
    SHEAF_UNION_DISTINCT = 5,     /* 1 */
    SHEAF_UNION_ALL = 6           /* m + n */
} sheaf_set_op;

/* The result ascends, except that union all gives the inputs one after another. Only union all
 * takes fewer than two inputs. The output must not overlap an input. */
SHEAF_API sheaf_status sheaf_sets(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs,
                                  size_t count, sheaf_output *out);

/* The same for views from sheaf_strings. `bytes` is of SHEAF_U8, and member i is from offset i to
 * offset i + 1. If either output is too small, neither is written. */
SHEAF_API sheaf_status sheaf_sets_of_strings(sheaf_ctx *ctx, sheaf_set_op op,
                                             const sheaf_view *inputs, size_t count,
                                             sheaf_output *bytes, sheaf_output *offsets);

/* How many members the result has, copies included. */
SHEAF_API sheaf_status sheaf_sets_count(sheaf_ctx *ctx, sheaf_set_op op, const sheaf_view *inputs,
                                        size_t count, size_t *members);

/* The most that it can have, from the inputs' shapes alone. */
SHEAF_API sheaf_status sheaf_sets_bound(sheaf_set_op op, const sheaf_view *inputs, size_t count,
                                        size_t *members);

#endif
