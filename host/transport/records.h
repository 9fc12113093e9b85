/* The records of a packet; see sheaf/transport.h. None crosses the end of a page.
 *
 * A word with its top bit set is a count of values. Any other record begins with a tag, and a zero
 * word ends the page. */
#ifndef SHEAF_TRANSPORT_RECORDS_H
#define SHEAF_TRANSPORT_RECORDS_H

#include "core/isa.h"
#include "sheaf/transport.h"

#define COUNT_MARK ((uint64_t)1 << 63)

typedef enum record_kind {
    RECORD_END,
    RECORD_OVERFLOW,  /* in place of a count that reached 2^63 */
    RECORD_ADDED,     /* words that are added one by one */
    RECORD_SHORT_SUM, /* the highest digits of a sum */
    RECORD_FOLDED     /* an element, and an index that breaks ties */
} record_kind;

enum { SHORT_DIGITS = 8, FOLDED_WORDS = 2 };

/* Its last byte is zero, so that it is not taken for a count. */
typedef struct record_tag {
    uint8_t kind;
    uint8_t length; /* the words that follow */
    uint8_t op, type;
    /* A short sum holds the SHORT_DIGITS digits just below `end`. Every rank's nonzero digits lie
     * from `first` to before `end`. */
    uint8_t first, end;
    uint8_t infinities; /* one bit for each sign of infinity */
    uint8_t zero;
} record_tag;

_Static_assert(sizeof(record_tag) == sizeof(uint64_t) && REAL_CELLS(MOST_FACTORS) < UINT8_MAX,
               "a tag is one word");

static inline record_tag tag_at(const uint64_t *word)
{
    record_tag tag;
    memcpy(&tag, word, sizeof tag);
    return tag;
}

static inline void set_tag(uint64_t *word, record_tag tag) { memcpy(word, &tag, sizeof tag); }

#endif
