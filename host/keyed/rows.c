#include "keyed/rows.h"

#include <inttypes.h>

#include "core/prepare.h"

enum { FEED_BYTES = 16384 };

static size_t stashed_width(const row_source *source, size_t which)
{
    return source->stashes && !is_flags(which) ? width_of(source->in->streams[which].type) : 0;
}

size_t rows_plan(row_source *source)
{
    const schema *s = source->schema;
    size_t bytes_a_row = 2 * sizeof(uint64_t);
    source->stashes = !is_number(s->key) || is_timed(s) || !is_number(s->fn->input) ||
                      widened(s->fn->input) != s->fn->input || s->fn->wants_second ||
                      s->fn->wants_indices;
    for (size_t which = 0; which < ALL_STREAMS; which++)
        bytes_a_row += stashed_width(source, which);
    return bytes_a_row;
}

sheaf_status rows_reserve(row_source *source, size_t count)
{
    for (size_t which = 0; which < ALL_STREAMS; which++)
        TRY(buffer_reserve(&source->stash[which], count * stashed_width(source, which), 0));
    return SHEAF_OK;
}

void rows_release(row_source *source)
{
    for (size_t which = 0; which < ALL_STREAMS; which++)
        buffer_release(&source->stash[which]);
}

static bytes key_in(const row_source *source, const void *keys, size_t i)
{
    const strings *s = &source->strings;
    const size_t width = width_of(source->schema->key);
    if (source->schema->key != SHEAF_STRING)
        return (bytes){width > 0 ? (const unsigned char *)keys + i * width : NULL, width};
    const int64_t begin = integer_at(keys, s->offset_width, 2 * i);
    return (bytes){(const unsigned char *)s->bytes + begin,
                   (size_t)(integer_at(keys, s->offset_width, 2 * i + 1) - begin)};
}

static sheaf_status check_strings(const strings *s, const tile *t)
{
    for (size_t i = 0; i < t->count; i++)
        TRY(string_check(s, integer_at(t->keys, s->offset_width, 2 * i),
                         integer_at(t->keys, s->offset_width, 2 * i + 1)));
    return SHEAF_OK;
}

sheaf_status first_words(const row_source *source, const tile *t, uint64_t *words)
{
    const schema *s = source->schema;
    for (size_t i = 0; source->drained_until != INT64_MIN && i < t->count; i++)
        if (is_late(&s->windows, t->times[i], source->drained_until))
            return FAIL(SHEAF_ERR_ARGUMENT,
                        "the timestamp %" PRId64
                        " is too late: windows were drained until %" PRId64,
                        t->times[i], source->drained_until);
    if (s->key == SHEAF_STRING)
        TRY(check_strings(&source->strings, t));

    if (is_number(s->key))
        words_of_numbers(s->key, t->keys, t->count, words);
    else
        for (size_t i = 0; i < t->count; i++)
            words[i] = s->key == SHEAF_NO_KEY ? word_of_integer(pane_of(&s->windows, t->times[i]))
                                              : word_of_bytes(key_in(source, t->keys, i), 0);
    return SHEAF_OK;
}

static void stash_tile(row_source *source, const tile *t, size_t first)
{
    const void *const streams[ALL_STREAMS] = {[STREAM_VALUES] = t->values,
                                              [STREAM_SECOND] = t->second,
                                              [STREAM_INDEX] = t->indices,
                                              [STREAM_KEY] = t->keys,
                                              [STREAM_TIME] = t->times};
    for (size_t which = 0; which < ALL_STREAMS; which++) {
        const size_t width = stashed_width(source, which);
        if (streams[which])
            memcpy(source->stash[which].bytes + first * width, streams[which], t->count * width);
    }
    for (size_t i = 0; source->schema->fn->wants_indices && !t->indices && i < t->count; i++)
        ((int64_t *)source->stash[STREAM_INDEX].bytes)[first + i] = t->first_index + (int64_t)i;
}

const any_i64 *payloads_of(row_source *source, const tile *t, size_t first, int64_t *room)
{
    if (source->stashes) {
        stash_tile(source, t, first);
        for (size_t i = 0; i < t->count; i++)
            room[i] = (int64_t)(first + i);
    } else if (tile_width(source->schema->fn->input) == sizeof *room) {
        return t->values;
    } else {
        for (size_t i = 0; i < t->count; i++)
            room[i] = ((const any_u32 *)t->values)[i];
    }
    return room;
}

bytes key_at(const row_source *source, int64_t place)
{
    return key_in(source, source->stash[STREAM_KEY].bytes, (size_t)place);
}

int64_t time_at(const row_source *source, int64_t place)
{
    return ((const int64_t *)source->stash[STREAM_TIME].bytes)[place];
}

INLINE void pick_each(char *to, const char *from, size_t width, const any_i64 *places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * width, from + (size_t)places[i] * width, width);
}

static const void *pick(const row_source *source, size_t which, const any_i64 *places, size_t count,
                        char *to)
{
    const size_t width = stashed_width(source, which);
    if (width == 8)
        pick_each(to, source->stash[which].bytes, 8, places, count);
    else if (width == 4)
        pick_each(to, source->stash[which].bytes, 4, places, count);
    else if (width > 0)
        pick_each(to, source->stash[which].bytes, width, places, count);
    return width > 0 ? to : NULL;
}

static sheaf_status feed_through_room(const row_source *source, state *into,
                                      const any_i64 *payloads, size_t count, uint64_t salt,
                                      buffer *room)
{
    const size_t width = greater(tile_width(into->fn->input), sizeof(int64_t));
    const size_t length = greater(FEED_BYTES / width, 1);
    const size_t part = round_up(length * width, BLOCK_ALIGNMENT);
    TRY(buffer_reserve(
        room,
        3 * part + prepare_room(into->fn, source->in->streams[STREAM_SECOND].type, false, length),
        0));
    for (size_t done = 0; done < count; done += length) {
        tile t = {room->bytes, lesser(length, count - done),
                  .second_type = source->in->streams[STREAM_SECOND].type, .isa = source->isa,
                  .salt = salt};
        if (source->stashes) {
            pick(source, STREAM_VALUES, payloads + done, t.count, room->bytes);
            t.second = pick(source, STREAM_SECOND, payloads + done, t.count, room->bytes + part);
            t.indices =
                pick(source, STREAM_INDEX, payloads + done, t.count, room->bytes + 2 * part);
        } else {
            for (size_t i = 0; i < t.count; i++)
                ((any_u32 *)room->bytes)[i] = (uint32_t)payloads[done + i];
        }
        TRY(state_add(into, &t, room->bytes + 3 * part));
    }
    return SHEAF_OK;
}

sheaf_status feed(const row_source *source, state *into, const any_i64 *payloads, size_t count,
                  uint64_t salt, buffer *room)
{
    if (count == 0)
        return SHEAF_OK;
    TRY(state_reserve(into, count));
    if (source->stashes || tile_width(into->fn->input) != sizeof *payloads)
        return feed_through_room(source, into, payloads, count, salt, room);
    return state_add(into, &(tile){payloads, count, .isa = source->isa, .salt = salt}, NULL);
}
