/* The terms that a column of narrow sums could not hold. A cell's *spill* is a wide sum
 * (common/wide.h) with only the digits that its terms have needed, so its size grows with the range
 * of their exponents.
 *
 * Cells are in pages of SPILL_PAGE, and threads may work on different pages at once. */
#ifndef SHEAF_CELLS_SPILLS_H
#define SHEAF_CELLS_SPILLS_H

#include "core/memory.h"
#include "core/wide_sum.h"

enum { SPILL_PAGE = 256 };

typedef struct spill_page spill_page;

typedef struct spills {
    size_t page_count;
    size_t reserved_digits; /* the digits of every spill after spills_reserve_all, or 0 */
    spill_page **pages;     /* null where nothing has spilled */
} spills;

sheaf_status spills_begin(spills *s, size_t cells);
void spills_release(spills *s);
size_t spills_memory(const spills *s);

/* Gives every cell room for a spill of any range, so that nothing that follows can fail. The memory
 * is not touched until it is used. */
sheaf_status spills_reserve_all(spills *s, const sum_form *f);

/* Empties them, and keeps the pages' memory if asked to. */
void spills_clear(spills *s, bool keeps_memory);

/* The first cell from `cell` on that has a spill, or else `end`. */
size_t next_spill(const spills *s, size_t cell, size_t end);

static inline bool has_spill(const spills *s, size_t cell)
{
    return s->pages[cell / SPILL_PAGE] && next_spill(s, cell, cell + 1) == cell;
}

/* The cell must have a spill. The span is valid until its page next changes. */
digit_span spill_digits(const spills *s, size_t cell);

/* spill_reserve makes room, so that adding these digits cannot fail. The digits must not lie in the
 * cell's own page. */
sheaf_status spill_reserve(spills *s, size_t cell, digit_span more);
sheaf_status spill_add_digits(spills *s, size_t cell, digit_span more);

sheaf_status spill_add_real(spills *s, size_t cell, const sum_form *f, double value);
sheaf_status spill_add_product(spills *s, size_t cell, const sum_form *f, product p);
sheaf_status spill_add_term(spills *s, size_t cell, const sum_form *f, const tile *t, size_t i);

/* Subtracts a term that was added. It needs no memory, and so cannot fail. */
void spill_subtract_term(spills *s, size_t cell, const sum_form *f, const tile *t, size_t i);

#endif
