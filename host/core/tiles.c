#include "core/tiles.h"

#include "core/strided.h"

enum { FILTER_BLOCK = 2048 };

tile_reader tile_reader_at(const input *in, uint64_t position, isa set)
{
    tile_reader r = {.in = in, .isa = set, .position = position};
    for (size_t axis = in->rank - 1; axis > 0; axis--) {
        r.coordinates[axis] = position % in->shape[axis];
        position /= in->shape[axis];
    }
    r.coordinates[0] = position;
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

static void refer_to_strings(const input *in, const void *offsets, size_t count, string_ref *to)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t begin = integer_at(offsets, in->offset_width, i);
        to[i] = (string_ref){in->text + begin,
                             (size_t)(integer_at(offsets, in->offset_width, i + 1) - begin)};
    }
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
            for (size_t i = 0; i < length; i++)
                ((int64_t *)r->room[which])[done + i] = offset + (int64_t)i * s->strides[last];
        else if (which == STREAM_VALUES && in->text)
            refer_to_strings(in, s->data + offset, length, (string_ref *)r->room[which] + done);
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

static size_t pack_records(const char *from, size_t width, size_t count, const uint16_t *keep,
                           char *to)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (keep[i / 16] >> i % 16 & 1)
            memmove(to + kept++ * width, from + i * width, width);
    return kept;
}

/* Packs what the mask and the NaN rule keep into the reader's room, and returns how many. */
static size_t filter(const tile_reader *r, const void **streams, size_t count)
{
    const isa set = r->isa;
    const input *in = r->in;
    const cpu_kernels *any = kernels_for(set, SHEAF_I32);
    size_t kept = 0;
    for (size_t start = 0; start < count; start += FILTER_BLOCK) {
        const size_t length = lesser(FILTER_BLOCK, count - start);
        const size_t mask_width = width_of(in->streams[STREAM_MASK].type);
        uint16_t keep[FILTER_BLOCK / 16];
        any->keep_flagged(mask_width ? (const char *)streams[STREAM_MASK] + start * mask_width
                                     : NULL,
                          mask_width, length, keep);
        for (size_t which = STREAM_VALUES; which <= STREAM_SECOND && in->skip_nan; which++) {
            const sheaf_type type = in->streams[which].type;
            if (is_float(type))
                kernels_for(set, type)->drop_nans(
                    (const char *)streams[which] + start * width_of(type), length, keep);
        }

        size_t packed = 0;
        for (size_t which = 0; which < ALL_STREAMS; which++) {
            const sheaf_type type = in->streams[which].type;
            const size_t width = width_of(type);
            if (which == STREAM_MASK || type == 0)
                continue;
            const char *from = (const char *)streams[which] + start * width;
            char *to = r->room[which] + kept * width;
            packed = is_number(type) ? kernels_for(set, type)->pack(from, length, keep, to)
                                     : pack_records(from, width, length, keep, to);
        }
        kept += packed;
    }
    return kept;
}

tile read_tile(tile_reader *r, size_t count)
{
    const input *in = r->in;
    const bool filtered = input_is_filtered(in);
    const bool counts_up = !filtered && r->plain_rows[STREAM_INDEX] && count <= left_in_row(r);
    const void *streams[ALL_STREAMS] = {NULL};
    tile t = {.count = count, .second_type = in->streams[STREAM_SECOND].type, .isa = r->isa};
    for (size_t which = 0; which < ALL_STREAMS; which++)
        if (in->streams[which].type != 0 && (which != STREAM_INDEX || !counts_up))
            streams[which] = peek_stream(r, which, count);
    if (counts_up && in->streams[STREAM_INDEX].type != 0)
        t.first_index = offset_at(in, STREAM_INDEX, r->coordinates);
    t.salt = in->salt + r->position;
    r->position += count;
    advance(in, r->coordinates, count);

    if (filtered) {
        t.count = filter(r, streams, count);
        for (size_t which = 0; which < ALL_STREAMS; which++)
            streams[which] = streams[which] ? r->room[which] : NULL;
    }
    t.values = streams[STREAM_VALUES];
    t.second = streams[STREAM_SECOND];
    t.indices = streams[STREAM_INDEX];
    t.keys = streams[STREAM_KEY];
    t.times = streams[STREAM_TIME];
    return t;
}
