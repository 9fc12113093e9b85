/* Makes sliding windows from their panes, by the two-stack method.
 *
 * A long window is the merge of two cells: a *suffix* of the panes that it shares with earlier
 * windows, and a running *prefix* of the panes after them. All the suffixes are made at once, from
 * the back, whenever a window begins after the last of them. So each pane is merged twice, however
 * much the windows overlap. */
#include "keyed/table.h"

enum { MOST_MERGED_PLAINLY = 4 };

/* The starts of the windows whose first pane is this one. */
typedef struct window_starts {
    instant first;
    size_t count;
} window_starts;

/* `next` is the first start that the key's earlier panes have not used, and this advances it. */
static window_starts starts_for(const windowing *w, int64_t time, int64_t drained, instant *next)
{
    const instant last = last_start(w, time);
    const instant earliest = first_start(w, time > drained ? time : drained);
    const instant first = earliest > *next ? earliest : *next;
    if (first > last || drained == INT64_MAX)
        return (window_starts){0};
    *next = last + w->period;
    return (window_starts){first, (size_t)((last - first) / w->period) + 1};
}

#define BEFORE_ALL_TIME ((instant)INT64_MIN * 4)

size_t count_windows(const schema *s, const block_list *panes, int64_t drained)
{
    size_t count = 0;
    instant next = BEFORE_ALL_TIME;
    entry_key previous = {0};
    EACH_ENTRY (c, panes) {
        if (compare_untimed(previous, key_under(c)) != 0)
            next = BEFORE_ALL_TIME;
        previous = key_under(c);
        count += starts_for(&s->windows, previous.times.first, drained, &next).count;
    }
    return count;
}

typedef struct slider {
    block_writer writer;
    int64_t drained, until;
    buffer panes; /* a cursor at each pane of the current key */
    size_t pane_count;
    cell_builder suffixes, prefix;
    size_t split, prefix_end; /* the suffixes end where the prefix begins */
} slider;

static cursor pane_at(const slider *s, size_t i) { return ((const cursor *)s->panes.bytes)[i]; }

static sheaf_status take_pane(cell_builder *b, bool merges, cursor pane)
{
    return (merges ? builder_merge : builder_append)(b, &block_at(pane)->cells, pane.at, 1);
}

/* Suffix i is of the last i + 1 panes. */
static sheaf_status make_suffixes(slider *s, size_t first, size_t end)
{
    builder_clear(&s->suffixes);
    builder_clear(&s->prefix);
    s->split = s->prefix_end = end;
    for (size_t i = 0; i < end - first; i++) {
        if (i > 0)
            TRY(builder_append(&s->suffixes, &s->suffixes.list, i - 1, 1));
        TRY(take_pane(&s->suffixes, i > 0, pane_at(s, end - 1 - i)));
    }
    return builder_seal(&s->suffixes);
}

static sheaf_status write_window(slider *s, entry_key key, size_t first, size_t end)
{
    cell_builder *cells = &s->writer.cells;
    if (end - first <= MOST_MERGED_PLAINLY) {
        TRY(write_cell(&s->writer, key, &block_at(pane_at(s, first))->cells, pane_at(s, first).at));
        while (++first < end)
            TRY(take_pane(cells, true, pane_at(s, first)));
        return SHEAF_OK;
    }
    if (first >= s->split)
        TRY(make_suffixes(s, first, end));
    for (; s->prefix_end < end; s->prefix_end++)
        TRY(take_pane(&s->prefix, s->prefix_end > s->split, pane_at(s, s->prefix_end)));
    TRY(builder_seal(&s->prefix));
    TRY(write_cell(&s->writer, key, &s->suffixes.list, s->split - 1 - first));
    return end > s->split ? builder_merge(cells, &s->prefix.list, 0, 1) : SHEAF_OK;
}

static int64_t time_of(const slider *s, size_t pane)
{
    return key_under(pane_at(s, pane)).times.first;
}

static sheaf_status slide(slider *s)
{
    const windowing *w = &s->writer.schema->windows;
    entry_key key = key_under(pane_at(s, 0));
    instant next = BEFORE_ALL_TIME;
    s->split = 0;
    for (size_t first = 0, end = 0; first < s->pane_count; first++) {
        window_starts starts = starts_for(w, time_of(s, first), s->drained, &next);
        for (; starts.count > 0; starts.count--, starts.first += w->period) {
            key.times = (time_span){clamped(starts.first), clamped(starts.first + w->size)};
            if (key.times.last > s->until)
                return SHEAF_OK;
            while (end < s->pane_count && time_of(s, end) < starts.first + w->size)
                end++;
            TRY(write_window(s, key, first, end));
        }
    }
    return SHEAF_OK;
}

static sheaf_status slide_each_key(slider *s, const block_list *panes)
{
    EACH_ENTRY (c, panes) {
        if (s->pane_count > 0 && compare_untimed(key_under(pane_at(s, 0)), key_under(c)) != 0) {
            TRY(slide(s));
            s->pane_count = 0;
        }
        TRY(buffer_append(&s->panes, s->pane_count++ * sizeof c, &c, sizeof c));
    }
    return s->pane_count > 0 ? slide(s) : SHEAF_OK;
}

sheaf_status make_windows(const schema *s, const block_list *panes, int64_t drained, int64_t until,
                          block_list *windows)
{
    slider own = {writer_for(s), drained, until, .suffixes.list.fn = s->fn,
                  .prefix.list.fn = s->fn};
    own.writer.keeps_apart = true;
    const sheaf_status status = slide_each_key(&own, panes);
    builder_release(&own.suffixes);
    builder_release(&own.prefix);
    buffer_release(&own.panes);
    return writer_end(&own.writer, status, windows);
}
