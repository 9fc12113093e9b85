#include "core/filter.h"

enum { FILTER_BLOCK = 2048 };

/* The narrowest types have no kernels of their own, so they are tested once widened. */
static void drop_narrow(const stream *s, isa set, const char *values, size_t count, uint16_t *keep)
{
    _Alignas(BLOCK_ALIGNMENT) uint32_t wide[FILTER_BLOCK];
    missing_test test = s->missing;
    test.fill = widen_one(s->type, &test.fill);
    for (size_t done = 0; done < count; done += FILTER_BLOCK) {
        const size_t length = lesser(FILTER_BLOCK, count - done);
        const char *block = values + done * width_of(s->type);
        widen(set, s->type, block, length, wide, lookahead_from(block));
        kernels_for(set, widened(s->type))
            ->drop_missing(test, wide, length, keep + done / KEEP_STEP, 0, NULL,
                           lookahead_from(wide));
    }
}

static const cpu_kernels *testing_kernels(const stream *s, isa set)
{
    return kernels_for(set, is_float(s->type) ? s->type : key_type_of(s->type));
}

static void drop_invalid(const uint16_t *valid, size_t count, uint16_t *keep)
{
    for (size_t i = 0; i < divide_up(count, KEEP_STEP); i++)
        keep[i] &= valid[i];
}

/* Sets a bit of `keep` for each element from `first` on that is kept. */
static void find_kept(const input *in, isa set, const void *const *streams, size_t first,
                      size_t count, uint16_t *keep, lookahead ahead)
{
    memset(keep, 0xFF, keep_bytes(count));
    if (streams[STREAM_VALID])
        drop_invalid((const uint16_t *)streams[STREAM_VALID] + first / KEEP_STEP, count, keep);
    for (size_t which = 0; which <= STREAM_MASK; which++) {
        const stream *s = &in->streams[which];
        if (!tests_values(s) && (which != STREAM_MASK || s->type == 0))
            continue;
        const size_t width = width_of(s->type);
        const char *elements = (const char *)streams[which] + first * width;
        if (which == STREAM_MASK)
            kernels_for(set, SHEAF_I32)
                ->keep_flagged(elements, width, in->inverts_mask, count, keep);
        else if (width < sizeof(int32_t))
            drop_narrow(s, set, elements, count, keep);
        else
            testing_kernels(s, set)->drop_missing(
                s->missing, elements, count, keep, 0, NULL,
                which == STREAM_VALUES && ahead.step > 0 ? ahead : lookahead_from(elements));
    }
}

void find_gaps(const input *in, const void *const *streams, tile *t, uint16_t *keep,
               const uint64_t *gap, char *room)
{
    const stream *s = &in->streams[STREAM_VALUES];
    const bool fills = gap && !streams[STREAM_MASK] && !streams[STREAM_VALID] &&
                       !tests_values(&in->streams[STREAM_SECOND]);
    const prefetch_range share =
        tests_values(s) ? take_prefetch_share(&t->next, fills ? 2 : 4) : (prefetch_range){0};
    const lookahead ahead = lookahead_for(share, t->values, t->count * width_of(s->type));
    if (fills) {
        memset(keep, 0xFF, keep_bytes(t->count));
        testing_kernels(s, t->isa)->drop_missing(s->missing, t->values, t->count, keep, *gap, room,
                                                 ahead);
        t->values = room;
        t->gaps_hold = gap;
    } else {
        find_kept(in, t->isa, streams, 0, t->count, keep, ahead);
    }
    t->gaps = t->count - kernels_for(t->isa, SHEAF_I32)->count_kept(keep, 0, t->count);
    t->keep = t->gaps > 0 ? keep : NULL;
}

/* Each element is copied whether it is kept or not, which avoids an unpredictable branch. */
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
        find_kept(in, set, streams, first, length, keep, (lookahead){0});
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
