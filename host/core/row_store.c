#include "core/row_store.h"

static size_t width_in(const row_store *s, size_t which)
{
    const bool is_dropped = is_flags(which) || (s->drops_keys && which >= STREAM_KEY);
    return is_dropped ? 0 : width_of(s->in->streams[which].type);
}

size_t bytes_per_row(const row_store *s)
{
    size_t bytes = 0;
    for (size_t which = 0; which < ALL_STREAMS; which++)
        bytes += width_in(s, which);
    return bytes;
}

sheaf_status rows_reserve(row_store *s, size_t count, size_t used)
{
    for (size_t which = 0; which < ALL_STREAMS; which++)
        TRY(buffer_reserve(&s->streams[which], count * width_in(s, which),
                           used * width_in(s, which)));
    return SHEAF_OK;
}

void rows_release(row_store *s)
{
    for (size_t which = 0; which < ALL_STREAMS; which++)
        buffer_release(&s->streams[which]);
}

/* The rows are written as many ascending streams, more than the hardware prefetcher can follow. */
INLINE void put_each(char *to, const char *from, size_t width, const uint32_t *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char *place = to + places[i] * width;
        __builtin_prefetch(from + i * width + PREFETCH_BYTES);
        __builtin_prefetch(place + CACHE_LINE, 1, 2);
        memcpy(place, from + i * width, width);
    }
}

static const void *stream_in(const tile *t, size_t which)
{
    const void *const all[ALL_STREAMS] = {[STREAM_VALUES] = t->values,
                                          [STREAM_SECOND] = t->second,
                                          [STREAM_INDEX] = t->indices,
                                          [STREAM_KEY] = t->keys,
                                          [STREAM_TIME] = t->times};
    return all[which];
}

void rows_put(row_store *s, const tile *t, const uint32_t *places)
{
    for (size_t which = 0; which < ALL_STREAMS; which++) {
        const size_t width = width_in(s, which);
        char *to = s->streams[which].bytes;
        if (which == STREAM_INDEX && !t->indices)
            for (size_t i = 0; width > 0 && i < t->count; i++)
                ((int64_t *)to)[places[i]] = t->first_index + (int64_t)i;
        else if (width == 4)
            put_each(to, stream_in(t, which), 4, places, t->count);
        else if (width == 8)
            put_each(to, stream_in(t, which), 8, places, t->count);
        else if (width > 0)
            put_each(to, stream_in(t, which), width, places, t->count);
    }
}

sheaf_status rows_append(row_store *s, const tile *t, size_t used)
{
    TRY(rows_reserve(s, used + t->count, used));
    for (size_t which = 0; which < ALL_STREAMS; which++) {
        const size_t width = width_in(s, which);
        if (which == STREAM_INDEX && !t->indices)
            for (size_t i = 0; width > 0 && i < t->count; i++)
                ((int64_t *)s->streams[which].bytes)[used + i] = t->first_index + (int64_t)i;
        else if (width > 0)
            memcpy(s->streams[which].bytes + used * width, stream_in(t, which), t->count * width);
    }
    return SHEAF_OK;
}

static const void *stream_at(const row_store *s, size_t which, size_t row)
{
    return width_in(s, which) > 0 ? s->streams[which].bytes + row * width_in(s, which) : NULL;
}

tile rows_at(const row_store *s, isa set, size_t first, size_t count)
{
    return (tile){stream_at(s, STREAM_VALUES, first),
                  count,
                  stream_at(s, STREAM_SECOND, first),
                  s->in->streams[STREAM_SECOND].type,
                  set,
                  stream_at(s, STREAM_INDEX, first),
                  .keys = stream_at(s, STREAM_KEY, first),
                  .times = stream_at(s, STREAM_TIME, first)};
}
