#include "core/saved_sum.h"

/* Equal sums give equal bytes: digits are unique once carried, and the finite part of an infinite
 * sum does not depend on the split. */
void sum_encode(digit_span d, byte_writer *out)
{
    int64_t carried[REAL_CELLS(MOST_FACTORS)];
    size_t first = 0;
    size_t end = d.count;
    digits_carry(d.digits, d.count, carried);
    while (end > 0 && carried[end - 1] == 0)
        end--;
    while (first < end && carried[first] == 0)
        first++;

    put_varint(out, (d.infinities[CELL_PLUS_INFINITY] != 0) +
                        2U * (d.infinities[CELL_MINUS_INFINITY] != 0));
    put_varint(out, end > 0 ? d.first + first : 0);
    put_varint(out, end - first);
    for (size_t i = first; i < end; i++)
        put_bytes(out, &(int32_t){(int32_t)carried[i]}, sizeof(int32_t));
}

bool is_possible_sum(const sum_form *f, digit_span d, uint64_t count)
{
    const int32_t term_bits = f->origin == 0 ? 64 : degree_in(f) * F64_SPAN;
    if ((d.first + d.count) * DIGIT_BITS <= (size_t)term_bits)
        return true;
    exact sum;
    exact largest;
    exact spare;
    exact_from_digits(&sum, d.digits, d.count, (int32_t)d.first * DIGIT_BITS - term_bits);
    sum.negative = false;
    exact_from_count(&largest, count);
    exact_subtract(&spare, &largest, &sum);
    return !spare.negative;
}

sheaf_status sum_decode(const sum_form *f, bool may_be_infinite, uint64_t count, byte_reader *in,
                        decoded_sum *sum)
{
    const size_t usable = f->cell_count - CELL_DIGITS - 1;
    int64_t *saved = sum->cells;
    uint64_t infinities = 0;
    uint64_t first = 0;
    uint64_t length = 0;
    TRY(get_varint(in, may_be_infinite ? 3 : 0, &infinities));
    TRY(get_varint(in, usable, &first));
    TRY(get_varint(in, usable - first, &length));
    saved[CELL_PLUS_INFINITY] = (int64_t)(infinities & 1);
    saved[CELL_MINUS_INFINITY] = (int64_t)(infinities >> 1);
    for (size_t i = 0; i < length; i++) {
        int32_t digit = 0;
        TRY(get_bytes(in, &digit, sizeof digit));
        saved[CELL_DIGITS + i] = digit;
    }
    sum->span = (digit_span){saved, saved + CELL_DIGITS, first, length, 1};
    return is_possible_sum(f, sum->span, count)
               ? SHEAF_OK
               : CORRUPT("a sum is too large for its count of values");
}
