/* Makes windows from panes. */
#include "keyed/table.h"

typedef struct assembly {
    const schema *schema;
    int64_t drained, until;
    writer windows, kept;
    bool keeps;
} assembly;

static bool same_key(const schema *s, const cursor *c, bytes key)
{
    return !cursor_done(c) &&
           compare_bytes(without_pane(s, c->entry.key), without_pane(s, key)) == 0;
}

static sheaf_status write_sliding(assembly *a, cursor first, instant start)
{
    const instant end = start + a->schema->windows.size;
    if (clamped(end) <= a->drained || clamped(end) > a->until)
        return SHEAF_OK;
    for (cursor c = first; same_key(a->schema, &c, first.entry.key) && pane_in(c.entry.key) < end;
         cursor_next(&c))
        TRY(writer_take(&a->windows, c.entry));
    return write_state(&a->windows, first.entry.key, (time_span){clamped(start), clamped(end)});
}

/* Each window is made when its first pane is reached. This leaves the cursor at the next key. */
static sheaf_status slide(assembly *a, cursor *c)
{
    const windowing *w = &a->schema->windows;
    const bytes key = c->entry.key;
    instant next = first_start(w, pane_in(key));
    for (; same_key(a->schema, c, key); cursor_next(c)) {
        const int64_t pane = pane_in(c->entry.key);
        const instant last_end = last_start(w, pane) + w->size;
        if (first_start(w, pane) > next)
            next = first_start(w, pane);
        for (; next <= pane; next += w->period)
            TRY(write_sliding(a, *c, next));
        if (a->keeps && pane < last_end && clamped(last_end) > a->until)
            TRY(write_entry(&a->kept, c->entry));
    }
    return SHEAF_OK;
}

/* Takes one session, and leaves the cursor after it. */
static sheaf_status take_session(assembly *a, cursor *c)
{
    const int64_t gap = a->schema->windows.size;
    const entry first = c->entry;
    instant end = (instant)span_in(first).first + gap;
    size_t panes = 0;
    for (cursor ahead = *c;
         same_key(a->schema, &ahead, first.key) && span_in(ahead.entry).first < end;
         cursor_next(&ahead), panes++)
        end = (instant)span_in(ahead.entry).last + gap;

    for (; panes > 0; panes--, cursor_next(c)) {
        if (clamped(end) <= a->until)
            TRY(writer_take(&a->windows, c->entry));
        else if (a->keeps)
            TRY(write_entry(&a->kept, c->entry));
    }
    return write_state(&a->windows, first.key, (time_span){span_in(first).first, clamped(end)});
}

sheaf_status make_windows(const schema *s, const ledger *panes, int64_t drained, int64_t until,
                          ledger *windows, ledger *kept)
{
    assembly a = {s, drained, until, .keeps = kept != NULL};
    sheaf_status status = writer_begin(&a.windows, s);
    if (writer_begin(&a.kept, s) != SHEAF_OK)
        status = SHEAF_ERR_MEMORY;
    for (cursor c = cursor_at_page(panes, 0); !cursor_done(&c) && status == SHEAF_OK;)
        status = s->windows.kind == WINDOWS_SESSIONS ? take_session(&a, &c) : slide(&a, &c);
    (void)writer_end(&a.kept, status, kept);
    return writer_end(&a.windows, status, windows);
}
