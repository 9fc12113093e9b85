/* Describes how a combiner's state is stored in a narrow cell. host/cells/ implements the cells. */
#ifndef SHEAF_CORE_CELL_FORM_H
#define SHEAF_CORE_CELL_FORM_H

#include "common/binary_op.h"
#include "common/formula.h"
#include "core/wide_sum.h"

typedef enum cell_kind {
    NO_NARROW_CELL,
    CELL_COUNT,
    CELL_SUM,     /* it has the steps `copy_sum` and `add_digits` */
    CELL_EXTREME, /* its state is an element or, if it wants indices, a `located` */
    CELL_FORMULA  /* it is a formula over its sources, which are sums */
} cell_kind;

typedef struct cell_form {
    cell_kind kind;
    sum_form sum;
    binary_op op;
    formula formula; /* for CELL_FORMULA, and for a CELL_SUM that gives a result */
} cell_form;

/* An element and its index. The element is in the first bytes of `value`. */
typedef struct located {
    uint64_t value;
    int64_t index;
} located;

#endif
