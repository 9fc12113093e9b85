#include "fns/counting/hashing.h"

#include "common/counting.h"
#include "core/checksum.h"

static void hash_numbers(sheaf_type type, isa set, const void *values, size_t count,
                         uint64_t *hashes)
{
    _Alignas(BLOCK_ALIGNMENT) int64_t keys[HASH_BLOCK];
    if (is_float(type))
        kernels_for(set, type)->to_member_keys(values, count, keys);
    key_kernels_for(set, type)->hash_keys(is_float(type) ? keys : values, count, hashes);
}

size_t hash_block(sheaf_type type, const tile *t, size_t first, uint64_t *hashes)
{
    const size_t count = lesser(HASH_BLOCK, t->count - first);
    const size_t width = tile_width(type);
    const char *values = (const char *)t->values + first * width;
    const string_ref *strings = (const string_ref *)values;
    if (is_number(type))
        hash_numbers(type, t->isa, values, count, hashes);
    else
        for (size_t i = 0; i < count; i++)
            hashes[i] = type == SHEAF_STRING ? checksum_of(strings[i].bytes, strings[i].size)
                                             : checksum_of(values + i * width, width);
    return count;
}

sheaf_status put_estimate(results *out, double estimate)
{
    return put_integer(out, estimate < 0x1p63 ? (int64_t)(estimate + 0.5) : INT64_MAX);
}

device_job counting_job(const char *entry, sheaf_type type, const device_batch *batch,
                        const uint64_t words[PASS_WORDS])
{
    device_job job = {&counting_program, type,
                      .passes = {{"clear_cells", batch->groups}, {entry, batch->groups}},
                      .pass_count = 2, .partial_bytes = words[COUNTING_CELLS] * sizeof(uint32_t)};
    for (size_t i = 0; i < job.pass_count; i++)
        memcpy(job.passes[i].words, words, sizeof job.passes[i].words);
    return job;
}
