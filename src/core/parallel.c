#include "core/parallel.h"

uint64_t ffx_prefix_sum(const ffx_context *context, uint32_t *counts, size_t length)
{
    const ffx_blocks blocks = ffx_blocks_of(length, 16384);
    uint64_t before[FFX_MAX_BLOCKS + 1] = {0};
    FFX_PARALLEL_FOR(context, length / 32)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        uint64_t sum = 0;
        for (size_t i = range.begin; i < range.end; i++)
            sum += counts[i];
        before[block + 1] = sum;
    }
    for (size_t block = 0; block < blocks.count; block++)
        before[block + 1] += before[block];
    FFX_PARALLEL_FOR(context, length / 32)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        uint32_t sum = (uint32_t)before[block];
        for (size_t i = range.begin; i < range.end; i++) {
            const uint32_t count = counts[i];
            counts[i] = sum;
            sum += count;
        }
    }
    return before[blocks.count];
}
