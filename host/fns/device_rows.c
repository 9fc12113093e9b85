#include "fns/device_rows.h"

void append_clearing(device_job *job, size_t groups, size_t scratch_bytes)
{
    enum { BYTES_PER_GROUP = 1 << 16 };
    const size_t needed = divide_up(job->partial_bytes + scratch_bytes, BYTES_PER_GROUP);
    append_pass(job, (device_pass){"clear_words",
                                   lesser(needed, greater(groups, 64)),
                                   {job->partial_bytes / sizeof(uint32_t),
                                    scratch_bytes / sizeof(uint32_t)}});
}

void device_rows_begin(device_rows *r, const void *cells, size_t rows, size_t used)
{
    *r = (device_rows){cells, rows};
    for (size_t digit = 0; CELL_DIGITS + digit < WEIGHT_CELLS; digit++) {
        int64_t any = 0;
        for (size_t row = 0; row < used; row++)
            any |= r->cells[(CELL_DIGITS + digit) * rows + row];
        if (any != 0)
            r->digits = (digit_range){r->digits.end > 0 ? r->digits.first : digit, digit + 1};
    }
}

digit_span device_row(device_rows *r, size_t row)
{
    const size_t count = r->digits.end - r->digits.first;
    for (size_t i = 0; i < CELL_DIGITS + count; i++)
        r->row[i] = r->cells[(i < CELL_DIGITS ? i : r->digits.first + i) * r->rows + row];
    return (digit_span){r->row, r->row + CELL_DIGITS, r->digits.first, count};
}
