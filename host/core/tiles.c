#include "core/tiles.h"

#include "core/filter.h"
#include "core/strided.h"

void tile_reader_seek(tile_reader *r, uint64_t position)
{
    r->position = position;
    for (size_t axis = r->in->rank - 1; axis > 0; axis--) {
        r->coordinates[axis] = position % r->in->shape[axis];
        position /= r->in->shape[axis];
    }
    r->coordinates[0] = position;
}

tile_reader tile_reader_at(const input *in, uint64_t position, isa set)
{
    tile_reader r = {.in = in, .isa = set};
    tile_reader_seek(&r, position);
    for (size_t which = 0; which < ALL_STREAMS; which++)
        r.plain_rows[which] = stream_has_plain_rows(in, which);
    return r;
}

static void advance(const input *in, uint64_t *coordinates, uint64_t count)
{
    size_t axis = in->rank - 1;
    for (coordinates[axis] += count; axis > 0 && coordinates[axis] >= in->shape[axis]; axis--) {
        const bool next_row =
            coordinates[axis] == in->shape[axis]; /* the usual case needs no division */
        coordinates[axis - 1] += next_row ? 1 : coordinates[axis] / in->shape[axis];
        coordinates[axis] = next_row ? 0 : coordinates[axis] % in->shape[axis];
    }
}

static int64_t offset_at(const input *in, size_t which, const uint64_t *coordinates)
{
    int64_t offset = in->streams[which].origin;
    for (size_t axis = 0; axis < in->rank; axis++)
        offset += (int64_t)coordinates[axis] * in->streams[which].strides[axis];
    return offset;
}

static void refer_to_strings(strings s, const void *offsets, size_t count, string_ref *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = string_at(&s, offsets, i);
}

/* Copies `count` bits that lie `step` apart to those of `to` from `done` on. */
static void copy_bits(const uint8_t *bits, int64_t first, int64_t step, size_t count, uint8_t *to,
                      size_t done)
{
    for (size_t i = 0; i < count;) {
        const uint64_t bit = (uint64_t)(first + (int64_t)i * step);
        const size_t place = done + i;
        if (step == 1 && place % 8 == 0 && count - i >= 64) {
            const uint64_t above = bit % 8 == 0 ? 0 : (uint64_t)bits[bit / 8 + 8] << (64 - bit % 8);
            store_bits(to + place / 8, 8, load_bits(bits + bit / 8, 8) >> bit % 8 | above);
            i += 64;
        } else {
            const unsigned before = place % 8 == 0 ? 0 : to[place / 8];
            to[place / 8] = (uint8_t)(before | (bits[bit / 8] >> bit % 8 & 1U) << place % 8);
            i++;
        }
    }
}

static void count_up(int64_t *to, int64_t first, int64_t step, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] = first + (int64_t)i * step;
}

static const void *gather(const tile_reader *r, size_t which, size_t count)
{
    const input *in = r->in;
    const stream *s = &in->streams[which];
    const size_t last = in->rank - 1;
    const size_t width = width_of(s->type);
    uint64_t coordinates[SHEAF_MAX_RANK];
    memcpy(coordinates, r->coordinates, sizeof coordinates);
    for (size_t done = 0; done < count;) {
        const size_t length = lesser(count - done, in->shape[last] - coordinates[last]);
        const int64_t offset = offset_at(in, which, coordinates);
        if (which == STREAM_INDEX)
            count_up((int64_t *)r->room[which] + done, offset, s->strides[last], length);
        else if (which == STREAM_VALID)
            copy_bits((const uint8_t *)s->data, offset, s->strides[last], length,
                      (uint8_t *)r->room[which], done);
        else if (strings_in(in, which))
            refer_to_strings(*strings_in(in, which), s->data + offset, length,
                             (string_ref *)r->room[which] + done);
        else
            copy_strided(r->room[which] + done * width, s->data + offset, s->strides[last], width,
                         length);
        advance(in, coordinates, length);
        done += length;
    }
    return r->room[which];
}

const void *peek_stream(const tile_reader *r, size_t which, size_t count)
{
    if (r->in->streams[which].type == 0)
        return NULL;
    if (which != STREAM_INDEX && r->plain_rows[which] && count <= left_in_row(r))
        return r->in->streams[which].data + offset_at(r->in, which, r->coordinates);
    return gather(r, which, count);
}

/* Gives the tile as it is before filtering, and its streams. */
INLINE tile read_streams(tile_reader *r, size_t count, bool may_count_up, const void **streams)
{
    const input *in = r->in;
    const stream *values = &in->streams[STREAM_VALUES];
    const bool counts_up = may_count_up && r->plain_rows[STREAM_INDEX] && count <= left_in_row(r);
    UNROLL
    for (size_t which = 0; which < ALL_STREAMS; which++)
        streams[which] = in->streams[which].type != 0 && (which != STREAM_INDEX || !counts_up)
                             ? peek_stream(r, which, count)
                             : NULL;
    const bool has_first_index = counts_up && in->streams[STREAM_INDEX].type != 0;
    const int64_t first_index = has_first_index ? offset_at(in, STREAM_INDEX, r->coordinates) : 0;
    const uint64_t salt = in->salt + r->position;
    r->position += count;
    advance(in, r->coordinates, count);

    prefetch_range next = {0, 0};
    if (r->looks_ahead && r->plain_rows[STREAM_VALUES] && r->position < in->count)
        next = (prefetch_range){
            (uintptr_t)(values->data + offset_at(in, STREAM_VALUES, r->coordinates)),
            count * width_of(values->type)};
    return (tile){streams[STREAM_VALUES],
                  count,
                  streams[STREAM_SECOND],
                  in->streams[STREAM_SECOND].type,
                  r->isa,
                  streams[STREAM_INDEX],
                  first_index,
                  salt,
                  streams[STREAM_KEY],
                  streams[STREAM_TIME],
                  0,
                  NULL,
                  next};
}

static tile read_packed(tile_reader *r, size_t count)
{
    const void *streams[ALL_STREAMS];
    tile t = read_streams(r, count, false, streams);
    t.count = pack_kept(r->in, r->isa, streams, count, r->room);
    t.values = streams[STREAM_VALUES];
    t.second = streams[STREAM_SECOND];
    t.indices = streams[STREAM_INDEX];
    t.keys = streams[STREAM_KEY];
    t.times = streams[STREAM_TIME];
    return t;
}

/* The tile is returned directly, so that the compiler builds it in the caller's memory. Copying a
 * struct just after writing it would stall on store forwarding. */
tile read_tile(tile_reader *r, size_t count)
{
    const void *streams[ALL_STREAMS];
    return r->in->is_filtered ? read_packed(r, count) : read_streams(r, count, true, streams);
}

tile read_tile_with_gaps(tile_reader *r, size_t count, uint16_t *keep)
{
    const void *streams[ALL_STREAMS];
    tile t = read_streams(r, count, true, streams);
    if (r->in->is_filtered)
        find_gaps(r->in, streams, &t, keep, r->gap, r->room[STREAM_VALUES]);
    return t;
}
