/* The keys of a table's entries. With windows, an entry also has a span of time.
 *
 * A number is held as a *word*, an i64 that orders as the numbers do. A string or a record is held
 * as *text*, which orders by its bytes. */
#ifndef SHEAF_KEYED_KEYS_H
#define SHEAF_KEYED_KEYS_H

#include "core/input.h"
#include "keyed/windowing.h"

typedef struct schema {
    sheaf_fn *fn;
    sheaf_type key;
    bool has_text;
    windowing windows;
} schema;

static inline bool is_timed(const schema *s) { return s->windows.kind != WINDOWS_NONE; }

static inline bool has_plain_words(const schema *s) { return is_number(s->key) && !is_timed(s); }

/* Returns `numbers` itself if they are i64, and otherwise converts them into `room`. */
const int64_t *words_of_numbers(sheaf_type type, const void *numbers, size_t count, int64_t *room);
void number_of_word(sheaf_type type, int64_t word, void *number);

/* Of a pane or a session, its least and greatest timestamps. Of a sliding window, its bounds. */
typedef struct time_span {
    int64_t first, last;
} time_span;

/* The members that a table does not use are zero. */
typedef struct entry_key {
    int64_t word;
    string_ref text;
    time_span times;
} entry_key;

/* A zeroed struct is empty. */
typedef struct key_list {
    size_t count;
    buffer words; /* for text, 32-bit offsets at which each ends */
    buffer text, times;
} key_list;

static inline size_t text_before(const key_list *l, size_t i)
{
    return i > 0 && l->text.bytes ? ((const uint32_t *)l->words.bytes)[i - 1] : 0;
}

static inline time_span *times_in(const key_list *l) { return (time_span *)l->times.bytes; }

static inline string_ref text_at(const key_list *l, size_t i)
{
    return (string_ref){l->text.bytes + text_before(l, i),
                        text_before(l, i + 1) - text_before(l, i)};
}

INLINE entry_key key_at(const key_list *l, size_t i)
{
    return (entry_key){l->text.bytes ? 0 : ((const int64_t *)l->words.bytes)[i],
                       l->text.bytes ? text_at(l, i) : (string_ref){0},
                       l->times.bytes ? times_in(l)[i] : (time_span){0}};
}

sheaf_status keys_append(const schema *s, key_list *l, entry_key key);
sheaf_status keys_copy(const schema *s, key_list *l, const key_list *from, size_t at, size_t count);
/* Copies the keys with these numbers into an empty list. */
sheaf_status keys_gather(const schema *s, key_list *l, const key_list *from,
                         const uint32_t *numbers, size_t count);
void keys_release(key_list *l);

INLINE int compare_texts(string_ref a, string_ref b)
{
    const int order = a.bytes && b.bytes ? memcmp(a.bytes, b.bytes, lesser(a.size, b.size)) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* Compares the words or the text, and ignores the times. */
INLINE int compare_untimed(entry_key a, entry_key b)
{
    return a.word != b.word ? (a.word > b.word) - (a.word < b.word) : compare_texts(a.text, b.text);
}

INLINE int compare_keys(entry_key a, entry_key b)
{
    const int order = compare_untimed(a, b);
    return order != 0 ? order : (a.times.first > b.times.first) - (a.times.first < b.times.first);
}

/* Whether two entries, of which `a` is not the later, merge into one. They do if they have the same
 * key, and the same pane or session. */
INLINE bool entries_merge(const schema *s, entry_key a, entry_key b)
{
    const windowing *w = &s->windows;
    if (compare_untimed(a, b) != 0)
        return false;
    if (w->kind == WINDOWS_SESSIONS)
        return b.times.first < (instant)a.times.last + w->size;
    return w->kind == WINDOWS_NONE || pane_of(w, a.times.first) == pane_of(w, b.times.first);
}

/* The rows of one add. */
typedef struct keyed_input {
    const schema *schema;
    const input *in;
    isa isa;
    int64_t drained_until;
    bool scatters; /* rows go to narrow cells; if false, they are gathered for full states */
} keyed_input;

enum { ROWS_PER_TILE = 1024 };

/* Refuses strings that are not valid, and timestamps that are too late. */
sheaf_status check_rows(const keyed_input *source, const tile *t);

/* Null unless the keys are numbers. */
static inline const int64_t *words_of_rows(const schema *s, const tile *t, int64_t *room)
{
    return is_number(s->key) ? words_of_numbers(s->key, t->keys, t->count, room) : NULL;
}

INLINE entry_key key_of_row(const schema *s, const tile *t, const int64_t *words, size_t i)
{
    entry_key key = {!s->has_text && words ? words[i] : 0};
    if (s->key == SHEAF_STRING)
        key.text = ((const string_ref *)t->keys)[i];
    else if (s->has_text)
        key.text = (string_ref){(const char *)t->keys + i * width_of(s->key), width_of(s->key)};
    if (is_timed(s))
        key.times = (time_span){t->times[i], t->times[i]};
    return key;
}

#endif
