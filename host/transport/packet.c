/* Puts states in a packet, and gets them out. A fast sum travels as an exact one. Each rank's float
 * product has words of its own, and these are multiplied in the order of the ranks. */
#include "core/acc.h"
#include "simd/float_mode.h"
#include "transport/records.h"

/* Returns the next record, which starts a new page if it does not fit in this one. Null when only
 * measuring. */
static uint64_t *next_record(sheaf_packet *p, size_t words)
{
    if (p->used % SHEAF_PAGE_WORDS + words > SHEAF_PAGE_WORDS)
        p->used = round_up(p->used, SHEAF_PAGE_WORDS);
    p->used += words;
    return p->words ? p->words + p->used - words : NULL;
}

/* An iterator over words that merge by addition. They are split into as many records as the pages
 * need. */
typedef struct added_words {
    sheaf_packet *packet;
    size_t left;
    bool writes;
    uint64_t *next, *end;
} added_words;

static void next_added_record(added_words *a)
{
    const size_t room = SHEAF_PAGE_WORDS - a->packet->used % SHEAF_PAGE_WORDS;
    const size_t length = lesser(a->left, room > 1 ? room - 1 : SHEAF_PAGE_WORDS - 1);
    uint64_t *record = next_record(a->packet, 1 + length);
    a->left -= length;
    a->next = record ? record + 1 : NULL;
    a->end = record ? a->next + length : NULL;
    if (record && a->writes)
        set_tag(record, (record_tag){RECORD_ADDED, (uint8_t)length});
}

static uint64_t *next_added(added_words *a)
{
    if (a->next == a->end)
        next_added_record(a);
    return a->next++;
}

static void skip_added(added_words *a)
{
    while (a->left > 0)
        next_added_record(a);
}

typedef enum packet_form {
    AS_SHORT_SUM,
    AS_WIDE_SUM,
    AS_COUNTS,
    AS_FACTORS,
    AS_FOLDED
} packet_form;

static packet_form packet_form_of(const sheaf_packet *p, const combiner *c)
{
    if (c->steps->copy_sum)
        return p->is_wide ? AS_WIDE_SUM : AS_SHORT_SUM;
    return c->state_is_counts                                           ? AS_COUNTS
           : c->reduction == ONLY(REDUCE_PRODUCT) && is_float(c->input) ? AS_FACTORS
                                                                        : AS_FOLDED;
}

static added_words added_for(sheaf_packet *p, const combiner *c, bool writes)
{
    const packet_form form = packet_form_of(p, c);
    const size_t of_state = c->state_size / sizeof(uint64_t);
    return (added_words){p,
                         form == AS_WIDE_SUM  ? c->cell.sum.cell_count
                         : form == AS_COUNTS  ? of_state
                         : form == AS_FACTORS ? p->ranks * of_state
                                              : 0,
                         writes};
}

/* Carries the sum into `cells`, which are zeros. No digit then exceeds 2^31, so 2^31 ranks can be
 * added. */
static record_tag carry_into(const combiner *c, const void *state, int64_t *cells)
{
    wide_room room;
    memset(&room, 0, wide_sum_size(&c->cell.sum));
    c->steps->copy_sum(c, state, sum_in(&room));
    const digit_span d = wide_sum_digits(&c->cell.sum, sum_in(&room));
    record_tag tag = {RECORD_SHORT_SUM, SHORT_DIGITS, .first = UINT8_MAX};
    digits_carry(d.digits, d.count, cells + CELL_DIGITS + d.first);
    for (size_t i = 0; i < CELL_DIGITS; i++) {
        cells[i] = d.infinities[i] != 0;
        tag.infinities |= (uint8_t)(cells[i] << i);
    }
    for (size_t digit = d.first; digit < d.first + d.count; digit++) {
        if (cells[CELL_DIGITS + digit] != 0) {
            tag.first = (uint8_t)lesser(tag.first, digit);
            tag.end = (uint8_t)(digit + 1);
        }
    }
    return tag;
}

static void put_sum(const combiner *c, const void *state, uint64_t *record, added_words *wide)
{
    int64_t cells[REAL_CELLS(MOST_FACTORS)];
    memset(cells, 0, c->cell.sum.cell_count * sizeof *cells);
    const record_tag tag = carry_into(c, state, cells);
    for (size_t i = 0; !record && i < c->cell.sum.cell_count; i++)
        *next_added(wide) = (uint64_t)cells[i];
    if (!record)
        return;
    set_tag(record, tag);
    for (size_t i = 0; i < lesser(SHORT_DIGITS, tag.end); i++)
        record[SHORT_DIGITS - i] = (uint64_t)cells[CELL_DIGITS + (size_t)tag.end - 1 - i];
}

/* The state of argmin or argmax is an element and an index. That of a binary operation is only the
 * element. */
static void put_folded(const combiner *c, const void *state, uint64_t *record)
{
    const uint32_t reduction = (uint32_t)__builtin_ctz(c->reduction);
    set_tag(record, (record_tag){RECORD_FOLDED, FOLDED_WORDS,
                                 (uint8_t)(reduction >= REDUCE_ARGMIN ? reduction - REDUCE_ARGMIN
                                                                      : reduction),
                                 (uint8_t)widened(c->tile_type)});
    memcpy(record + 1, state, c->state_size);
}

static uint64_t *record_for(sheaf_packet *p, packet_form form)
{
    return form == AS_SHORT_SUM ? next_record(p, 1 + SHORT_DIGITS)
           : form == AS_FOLDED  ? next_record(p, 1 + FOLDED_WORDS)
                                : NULL;
}

static void put_store(sheaf_packet *p, const combiner *c, const void *state)
{
    const packet_form form = packet_form_of(p, c);
    const size_t of_state = c->state_size / sizeof(uint64_t);
    uint64_t *record = record_for(p, form);
    added_words added = added_for(p, c, true);
    if (!p->words) {
        skip_added(&added);
    } else if (form == AS_SHORT_SUM || form == AS_WIDE_SUM) {
        put_sum(c, state, record, &added);
    } else if (record) {
        put_folded(c, state, record);
    } else {
        for (size_t i = 0, words = added.left; i < words; i++)
            *next_added(&added) = form == AS_COUNTS || i / of_state == p->rank
                                      ? ((const uint64_t *)state)[i % of_state]
                                      : 0;
    }
}

void sheaf_packet_put(sheaf_packet *packet, const sheaf_acc *acc)
{
    uint64_t *count = next_record(packet, 1);
    if (count)
        *count = acc->state->count | COUNT_MARK;
    const float_mode callers = float_mode_enter();
    EACH_STATEFUL (s, acc->fn)
        put_store(packet, s->combiner, state_of(acc->state, s));
    float_mode_leave(callers);
}

static void get_sum(const combiner *c, void *state, const uint64_t *record, added_words *wide)
{
    int64_t cells[REAL_CELLS(MOST_FACTORS) + 1] = {0};
    digit_span d = {cells, cells + CELL_DIGITS, 0, c->cell.sum.cell_count - CELL_DIGITS, 1};
    for (size_t i = 0; !record && i < c->cell.sum.cell_count; i++)
        cells[i] = (int64_t)*next_added(wide);
    if (record) {
        const record_tag tag = tag_at(record);
        const size_t held = lesser(SHORT_DIGITS, tag.end);
        d.first = tag.end - held;
        d.count = lesser(held + 2, d.count - d.first); /* with room for the carries */
        cells[CELL_PLUS_INFINITY] = tag.infinities >> CELL_PLUS_INFINITY & 1;
        cells[CELL_MINUS_INFINITY] = tag.infinities >> CELL_MINUS_INFINITY & 1;
        memcpy(cells + CELL_DIGITS, record + 1 + SHORT_DIGITS - held, held * sizeof *cells);
    }
    digits_carry(d.digits, d.count, cells + CELL_DIGITS);
    c->steps->add_digits(c, state, d);
}

/* Reads one store of a packet into an empty state. */
static void get_store(const combiner *c, packet_form form, void *state, const uint64_t *record,
                      added_words *added)
{
    if (form == AS_SHORT_SUM || form == AS_WIDE_SUM) {
        get_sum(c, state, record, added);
    } else if (record) {
        memcpy(state, record + 1, c->state_size);
    } else {
        for (size_t i = 0; added->left > 0 || added->next != added->end; i++) {
            const uint64_t word = *next_added(added);
            if (form == AS_COUNTS)
                ((uint64_t *)state)[i] = word;
            else
                (void)c->steps->merge(c, state, &(scaled){word, (int64_t)*next_added(added)});
        }
    }
}

/* Reads one function's state. If `into` is null, it only checks the records and advances past
 * them. */
static sheaf_status get_state(sheaf_packet *p, const sheaf_fn *fn, state *into)
{
    const uint64_t count = *next_record(p, 1);
    bool is_too_wide = false;
    EACH_STATEFUL (s, fn) {
        const packet_form form = packet_form_of(p, s->combiner);
        const uint64_t *record = record_for(p, form);
        added_words added = added_for(p, s->combiner, false);
        if (form == AS_SHORT_SUM &&
            tag_at(record).end > s->combiner->cell.sum.cell_count - CELL_DIGITS)
            return FAIL(SHEAF_ERR_MISMATCH, "the packet has a sum that is not of %s",
                        fn->description);
        is_too_wide |=
            form == AS_SHORT_SUM && tag_at(record).end > tag_at(record).first + SHORT_DIGITS;
        if (into)
            get_store(s->combiner, form, state_of(into, s), record, &added);
        skip_added(&added);
    }
    if (into)
        into->count = count & ~COUNT_MARK;
    if (!(count & COUNT_MARK))
        return FAIL(SHEAF_ERR_OVERFLOW, "the ranks' values would reach 2^63");
    return is_too_wide
               ? FAIL(SHEAF_ERR_CAPACITY, "a sum spans too many bits for a packet that is not wide")
               : SHEAF_OK;
}

sheaf_status sheaf_packet_get(sheaf_packet *packet, const sheaf_fn *fn, sheaf_acc *acc)
{
    REQUIRE(packet);
    REQUIRE(fn);
    sheaf_packet again = *packet;
    TRY(get_state(packet, fn, NULL));
    if (!acc)
        return SHEAF_OK;
    TRY(fn_check_mergeable(acc->fn, fn));
    state_reset(acc->state);
    const float_mode callers = float_mode_enter();
    const sheaf_status status = get_state(&again, fn, acc->state);
    float_mode_leave(callers);
    return status;
}
