/* Bucket counting, which is one pass of an exact selection; see common/bucket_counts.h. It counts
 * the values in each class, and then samples those of the wanted classes, with a stride that makes
 * the sample fit. All the groups share one partial. */
#include "device/batch.h"

#include "common/bucket_counts.h"
#include "common/hash.h"
#include "common/keys.h"

#define CUT_COUNT ((uint)header.words[BUCKET_COUNTS_CUTS])
#define CUTS ((__global const elem_key *)scratch)
#define WANTED ((__global const uchar *)(CUTS + CUT_COUNT))
#define COUNTS PARTIALS(uint)
#define SAMPLE ((__global elem_bits *)(PARTIALS(char) + sampled_keys_at(CUT_COUNT)))

enum { LOCAL_CLASSES = 4096 };

/* How many of the cuts are no greater than the key. Every item takes the same number of steps. */
INLINE uint class_of(elem_key key, __global const elem_key *cuts, uint count)
{
    uint first = 0;
    for (uint classes = count + 1; classes > 1; classes -= classes / 2)
        first += cuts[first + classes / 2 - 1] <= key ? classes / 2 : 0;
    return first;
}

__kernel void clear_counts(PASS)
{
    ACROSS_BATCH (i, COUNT_OF_CLASSES + CUT_COUNT + 1)
        COUNTS[i] = 0;
}

/* The first and last classes often have nearly all the values, so each item counts those two in
 * registers, to avoid contended atomics. */
__kernel void count_classes(PASS)
{
    GROUP_SHARED uint own_counts[LOCAL_CLASSES];
    const uint last = CUT_COUNT;
    const uint local_classes = min(last + 1, (uint)LOCAL_CLASSES);
    uint in_first = 0;
    uint in_last = 0;
    uint wanted = 0;
    ACROSS_GROUP (c, local_classes)
        own_counts[c] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_BATCH (i, header.count) {
        const uint c = class_of(to_key(VALUES[i]), CUTS, last);
        wanted += WANTED[c];
        in_first += c == 0;
        in_last += c != 0 && c == last;
        if (c == 0 || c == last)
            continue;
        if (c < local_classes)
            atomic_inc(&own_counts[c]);
        else
            atomic_inc(&COUNTS[COUNT_OF_CLASSES + c]);
    }
    atomic_add(&own_counts[0], in_first);
    if (last < local_classes)
        atomic_add(&own_counts[last], in_last);
    else
        atomic_add(&COUNTS[COUNT_OF_CLASSES + last], in_last);
    if (wanted > 0)
        atomic_add(&COUNTS[COUNT_OF_WANTED], wanted);
    barrier(CLK_LOCAL_MEM_FENCE);
    ACROSS_GROUP (c, local_classes)
        if (own_counts[c] > 0)
            atomic_add(&COUNTS[COUNT_OF_CLASSES + c], own_counts[c]);
}

/* Draws one value from each stride, and keeps it if its class is wanted. Values beyond the sample's
 * room are not stored, but are still counted as sampled. */
__kernel void sample_classes(PASS)
{
    const uint wanted = COUNTS[COUNT_OF_WANTED];
    const size_t stride = stride_to_fit(wanted, header.words[BUCKET_COUNTS_ROOM]);
    ACROSS_BATCH (turn, wanted > 0 ? divide_up(header.count, stride) : 0) {
        const size_t i =
            turn * stride +
            (stride > 1 ? scrambled(header.words[BUCKET_COUNTS_SEED] + turn) & (stride - 1) : 0);
        const elem_key key = to_key(VALUES[min(i, (size_t)header.count - 1)]);
        if (i >= header.count || !WANTED[class_of(key, CUTS, CUT_COUNT)])
            continue;
        const uint place = atomic_inc(&COUNTS[COUNT_OF_SAMPLED]);
        if (place < header.words[BUCKET_COUNTS_ROOM])
            SAMPLE[place] = key;
    }
}
