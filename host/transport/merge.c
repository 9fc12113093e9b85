/* Merges pages of records. Each merge is commutative and associative, and needs no floating point.
 */
#include "transport/records.h"

static uint64_t merged_counts(uint64_t a, uint64_t b)
{
    const uint64_t sum = (a & ~COUNT_MARK) + (b & ~COUNT_MARK);
    return (a & b & ~sum & COUNT_MARK) ? sum | COUNT_MARK : RECORD_OVERFLOW;
}

/* Digits are added at their own positions and are not carried. So the highest SHORT_DIGITS digits,
 * which are kept, have the same sums in any order of merging. */
static void merge_short_sums(uint64_t *ours, const uint64_t *theirs)
{
    record_tag tag = tag_at(ours);
    const record_tag other = tag_at(theirs);
    const size_t end = greater(tag.end, other.end);
    for (size_t i = 0; i < SHORT_DIGITS; i++) {
        const size_t in_ours = i + end - tag.end;
        const size_t in_theirs = i + end - other.end;
        ours[1 + i] = (in_ours < SHORT_DIGITS ? ours[1 + in_ours] : 0) +
                      (in_theirs < SHORT_DIGITS ? theirs[1 + in_theirs] : 0);
    }
    tag.first = (uint8_t)lesser(tag.first, other.first);
    tag.end = (uint8_t)end;
    tag.infinities |= other.infinities;
    set_tag(ours, tag);
}

static void merge_folded(record_tag tag, uint64_t *ours, const uint64_t *theirs)
{
    const uint64_t before = *ours;
    kernels_for(ISA_SCALAR, tag.type)->fold[tag.op](theirs, 1, ours, lookahead_from(theirs));
    if (*ours != before || (*theirs == before && (int64_t)theirs[1] < (int64_t)ours[1]))
        ours[1] = theirs[1];
}

static bool is_count(uint64_t word) { return word & COUNT_MARK || word == RECORD_OVERFLOW; }

void sheaf_packet_merge(uint64_t *words, const uint64_t *other, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (is_count(words[at]) && is_count(other[at])) {
            words[at] = merged_counts(words[at], other[at]);
            continue;
        }
        const record_tag tag = tag_at(words + at);
        const bool are_alike = memcmp(words + at, other + at, offsetof(record_tag, first)) == 0 &&
                               !((words[at] | other[at]) & COUNT_MARK);
        if (!are_alike || tag.kind == RECORD_END || tag.length >= count - at)
            return;
        if (tag.kind == RECORD_SHORT_SUM)
            merge_short_sums(words + at, other + at);
        if (tag.kind == RECORD_FOLDED)
            merge_folded(tag, words + at + 1, other + at + 1);
        for (size_t i = 1; tag.kind == RECORD_ADDED && i <= tag.length; i++)
            words[at + i] += other[at + i];
        at += tag.length;
    }
}
