#include "keyed/ledger.h"

enum { PAGE_BYTES = 4096 - BLOCK_ALIGNMENT - sizeof(page), LONGEST_SIZES = 20 };

/* A function with no coder has a pointer to one of these in place of a packed state. */
typedef struct held_state {
    atomic_size_t references;
    state *state;
    sheaf_fn *fn; /* the state may outlive the table that it was made for */
} held_state;

static size_t span_size(const schema *s) { return is_timed(s) ? sizeof(time_span) : 0; }

static held_state *held_in(const schema *s, entry e)
{
    held_state *held = NULL;
    memcpy(&held, e.payload.data + span_size(s), sizeof(held_state *));
    return held;
}

static void held_release(held_state *held)
{
    if (atomic_fetch_sub(&held->references, 1) == 1) {
        state_free(held->state);
        sheaf_fn_free(held->fn);
        release(held);
    }
}

INLINE entry entry_at(const page *p, size_t at)
{
    byte_reader in = {p->data + at, p->size - at};
    uint64_t key_size = 0;
    uint64_t payload_size = 0;
    (void)get_varint(&in, UINT64_MAX, &key_size);
    (void)get_varint(&in, UINT64_MAX, &payload_size);
    return (entry){{in.next, key_size}, {in.next + key_size, payload_size}};
}

static size_t end_of(const page *p, entry e)
{
    return (size_t)(e.payload.data + e.payload.size - p->data);
}

static void page_release(const schema *s, page *p)
{
    if (atomic_fetch_sub(&p->references, 1) > 1)
        return;
    for (size_t at = 0; s->fn->lacks_coder && at < p->size; at = end_of(p, entry_at(p, at)))
        held_release(held_in(s, entry_at(p, at)));
    release(p);
}

void ledger_release(const schema *s, ledger *l)
{
    for (size_t i = 0; i < l->page_count; i++)
        page_release(s, page_at(l, i));
    buffer_release(&l->pages);
    *l = (ledger){0};
}

cursor cursor_at_page(const ledger *l, size_t number)
{
    cursor c = {l, number};
    if (!cursor_done(&c))
        c.entry = entry_at(page_at(l, number), 0);
    return c;
}

void cursor_next(cursor *c)
{
    const page *p = page_at(c->ledger, c->page);
    c->at = end_of(p, c->entry);
    if (c->at < p->size)
        c->entry = entry_at(p, c->at);
    else
        *c = cursor_at_page(c->ledger, c->page + 1);
}

static bool page_precedes(const schema *s, const page *p, bytes key)
{
    return compare_stored(s, entry_at(p, p->last_at).key, key) < 0;
}

cursor cursor_at_key(const schema *s, const ledger *l, bytes key)
{
    size_t low = 0;
    for (size_t high = l->page_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (page_precedes(s, page_at(l, middle), key))
            low = middle + 1;
        else
            high = middle;
    }
    cursor c = cursor_at_page(l, low);
    while (!cursor_done(&c) && compare_stored(s, c.entry.key, key) < 0)
        cursor_next(&c);
    return c;
}

sheaf_status writer_begin(writer *w, const schema *s)
{
    *w = (writer){.schema = s, .state = state_create(s->fn), .spare = state_create(s->fn)};
    return w->state && w->spare ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

sheaf_status writer_end(writer *w, sheaf_status status, ledger *written)
{
    state_free(w->state);
    state_free(w->spare);
    buffer_release(&w->packed);
    if (status == SHEAF_OK && written)
        *written = w->ledger;
    else
        ledger_release(w->schema, &w->ledger);
    return status;
}

static sheaf_status append_page(ledger *l, page *p)
{
    const size_t used = l->page_count * sizeof(page *);
    TRY(buffer_reserve(&l->pages, used + sizeof(page *), used));
    ((page **)l->pages.bytes)[l->page_count++] = p;
    l->entries += p->count;
    l->bytes += sizeof *p + p->capacity + sizeof(page *);
    atomic_fetch_add(&p->references, 1);
    return SHEAF_OK;
}

static sheaf_status open_page(writer *w, size_t least)
{
    const size_t capacity = greater(least, PAGE_BYTES);
    page *p = allocate(sizeof *p + capacity);
    if (!p)
        return SHEAF_ERR_MEMORY;
    p->capacity = capacity;
    const sheaf_status status = append_page(&w->ledger, p);
    if (status == SHEAF_OK)
        w->open = p;
    else
        release(p);
    return status;
}

sheaf_status write_entry(writer *w, entry e)
{
    const size_t most = LONGEST_SIZES + e.key.size + e.payload.size;
    if (!w->open || w->open->capacity - w->open->size < most)
        TRY(open_page(w, most));
    page *p = w->open;
    byte_writer out = {p->data, p->capacity, p->size};
    put_varint(&out, e.key.size);
    put_varint(&out, e.payload.size);
    put_bytes(&out, e.key.data, e.key.size);
    put_bytes(&out, e.payload.data, e.payload.size);
    p->last_at = p->size;
    p->size = out.size;
    p->count++;
    w->ledger.entries++;
    if (w->schema->fn->lacks_coder)
        atomic_fetch_add(&held_in(w->schema, e)->references, 1);
    return SHEAF_OK;
}

static sheaf_status write_held(writer *w, bytes key, time_span span)
{
    unsigned char payload[sizeof span + sizeof(held_state *)];
    held_state *held = allocate(sizeof *held);
    state *fresh = held ? state_create(w->schema->fn) : NULL;
    if (!fresh) {
        release(held);
        return SHEAF_ERR_MEMORY;
    }
    *held = (held_state){1, w->state, fn_retain(w->schema->fn)};
    w->state = fresh;
    memcpy(payload, &span, sizeof span);
    memcpy(payload + span_size(w->schema), &held, sizeof(held_state *));
    const sheaf_status status =
        write_entry(w, (entry){key, {payload, span_size(w->schema) + sizeof(held_state *)}});
    held_release(held);
    return status;
}

sheaf_status write_state(writer *w, bytes key, time_span span)
{
    return w->state->count == 0 ? SHEAF_OK : write_any_state(w, key, span);
}

sheaf_status write_any_state(writer *w, bytes key, time_span span)
{
    if (w->schema->fn->lacks_coder)
        return write_held(w, key, span);
    for (;;) {
        byte_writer out = {(unsigned char *)w->packed.bytes, w->packed.capacity, 0};
        if (is_timed(w->schema))
            put_bytes(&out, &span, sizeof span);
        TRY(state_encode(w->state, &out));
        if (out.size <= out.capacity) {
            state_reset(w->state);
            return write_entry(w, (entry){key, {out.bytes, out.size}});
        }
        TRY(buffer_reserve(&w->packed, 2 * out.size, 0));
    }
}

sheaf_status writer_take(writer *w, entry e)
{
    const schema *s = w->schema;
    byte_reader in = {e.payload.data + span_size(s), e.payload.size - span_size(s)};
    if (s->fn->lacks_coder)
        return state_merge(w->state, held_in(s, e)->state);
    if (w->state->count == 0)
        return state_decode(w->state, &in);
    state_reset(w->spare);
    TRY(state_decode(w->spare, &in));
    return state_merge(w->state, w->spare);
}

/* Moves on by one entry or, if all of it comes first, by a whole page. Pages are shared only while
 * that leaves none nearly empty. */
static sheaf_status copy_first(writer *w, cursor *c, const cursor *other)
{
    page *p = page_at(c->ledger, c->page);
    if (c->at == 0 && p->size >= PAGE_BYTES / 2 && (!w->open || w->open->size >= PAGE_BYTES / 2) &&
        (cursor_done(other) || page_precedes(w->schema, p, other->entry.key))) {
        w->open = NULL;
        *c = cursor_at_page(c->ledger, c->page + 1);
        return append_page(&w->ledger, p);
    }
    TRY(write_entry(w, c->entry));
    cursor_next(c);
    return SHEAF_OK;
}

static sheaf_status merge_equal(writer *w, cursor *a, cursor *b)
{
    time_span span = {0, 0};
    if (is_timed(w->schema)) {
        const time_span other = span_in(b->entry);
        span = span_in(a->entry);
        span = (time_span){other.first < span.first ? other.first : span.first,
                           other.last > span.last ? other.last : span.last};
    }
    TRY(writer_take(w, a->entry));
    TRY(writer_take(w, b->entry));
    TRY(write_any_state(w, a->entry.key, span));
    cursor_next(a);
    cursor_next(b);
    return SHEAF_OK;
}

sheaf_status ledger_merge(const schema *s, const ledger *a, const ledger *b, ledger *merged)
{
    cursor left = cursor_at_page(a, 0);
    cursor right = cursor_at_page(b, 0);
    writer w;
    sheaf_status status = writer_begin(&w, s);
    while (status == SHEAF_OK && !(cursor_done(&left) && cursor_done(&right))) {
        const int order = cursor_done(&left) ? 1
                          : cursor_done(&right)
                              ? -1
                              : compare_stored(s, left.entry.key, right.entry.key);
        status = order < 0   ? copy_first(&w, &left, &right)
                 : order > 0 ? copy_first(&w, &right, &left)
                             : merge_equal(&w, &left, &right);
    }
    return writer_end(&w, status, merged);
}

sheaf_status ledger_absorb(const schema *s, ledger *l, ledger *more)
{
    ledger merged = *more;
    sheaf_status status = SHEAF_OK;
    if (l->entries == 0)
        *more = (ledger){0};
    else if (more->entries > 0)
        status = ledger_merge(s, l, more, &merged);
    if (status == SHEAF_OK && merged.entries > 0) {
        ledger_release(s, l);
        *l = merged;
    }
    ledger_release(s, more);
    return status;
}
