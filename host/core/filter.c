#include "core/filter.h"

enum { FILTER_BLOCK = 2048, SHARES_OF_A_TEST = 4 };

/* The narrowest types have no kernels of their own, so they are tested once widened. */
static void drop_narrow(const stream *s, isa set, const char *values, size_t count, uint16_t *keep)
{
    _Alignas(BLOCK_ALIGNMENT) uint32_t wide[FILTER_BLOCK];
    missing_test test = s->missing;
    test.fill = widen_one(s->type, &test.fill);
    for (size_t done = 0; done < count; done += FILTER_BLOCK) {
        const size_t length = lesser(FILTER_BLOCK, count - done);
        const char *block = values + done * width_of(s->type);
        widen(set, s->type, block, length, wide, own_stream(block));
        kernels_for(set, widened(s->type))
            ->drop_missing(test, wide, length, keep + done / KEEP_STEP, own_stream(wide));
    }
}

static void drop_missing(const stream *s, isa set, const char *values, size_t count, uint16_t *keep,
                         upcoming *next)
{
    const size_t width = width_of(s->type);
    if (width < sizeof(int32_t))
        drop_narrow(s, set, values, count, keep);
    else
        kernels_for(set, is_float(s->type) ? s->type : key_type_of(s->type))
            ->drop_missing(
                s->missing, values, count, keep,
                lookahead_for(take_upcoming(next, SHARES_OF_A_TEST), values, count * width));
}

void find_kept(const input *in, isa set, const void *const *streams, size_t first, size_t count,
               uint16_t *keep, upcoming *next)
{
    memset(keep, 0xFF, keep_bytes(count));
    for (size_t which = 0; which < STREAM_INDEX; which++) {
        const stream *s = &in->streams[which];
        if (s->type == 0)
            continue;
        const char *elements = (const char *)streams[which] + first * width_of(s->type);
        if (is_flags(which))
            kernels_for(set, SHEAF_I32)
                ->keep_flagged(elements, width_of(s->type),
                               which == STREAM_MASK && in->inverts_mask, count, keep);
        else if (tests_values(s))
            drop_missing(s, set, elements, count, keep,
                         which == STREAM_VALUES ? next : &(upcoming){0});
    }
}

/* Each element is copied whether it is kept or not, which spares a branch that cannot be foreseen.
 */
INLINE size_t pack_each(const char *from, size_t width, size_t count, const uint16_t *keep,
                        char *to)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        memmove(to + kept * width, from + i * width, width);
        kept += is_kept(keep, i);
    }
    return kept;
}

static size_t pack(sheaf_type type, isa set, const char *from, size_t count, const uint16_t *keep,
                   char *to)
{
    const size_t width = width_of(type);
    if (is_number(type) && width >= sizeof(int32_t))
        return key_kernels_for(set, type)->pack(from, count, keep, to);
    return width == 1   ? pack_each(from, 1, count, keep, to)
           : width == 2 ? pack_each(from, 2, count, keep, to)
                        : pack_each(from, width, count, keep, to);
}

size_t pack_kept(const input *in, isa set, const void **streams, size_t count, char *const *rooms)
{
    size_t kept = 0;
    for (size_t first = 0; first < count; first += FILTER_BLOCK) {
        const size_t length = lesser(FILTER_BLOCK, count - first);
        uint16_t keep[FILTER_BLOCK / KEEP_STEP];
        size_t packed = 0;
        find_kept(in, set, streams, first, length, keep, &(upcoming){0});
        for (size_t which = 0; which < ALL_STREAMS; which++) {
            const sheaf_type type = in->streams[which].type;
            if (type != 0 && !is_flags(which))
                packed = pack(type, set, (const char *)streams[which] + first * width_of(type),
                              length, keep, rooms[which] + kept * width_of(type));
        }
        kept += packed;
    }
    for (size_t which = 0; which < ALL_STREAMS; which++)
        streams[which] = streams[which] ? rooms[which] : NULL;
    return kept;
}
