#include "exec/parallel.h"

#include <omp.h>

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

static ffx_range shifted(ffx_range range, size_t by)
{
    return (ffx_range){range.begin + by, range.end + by};
}

static ffx_blocks cut(size_t begin, size_t end)
{
    const size_t total = end > begin ? end - begin : 0;
    return ffx_blocks_of(total, (total / 256 + 1) * 16);
}

void ffx_parallel_for(const ffx_context *context, size_t begin, size_t end, size_t work,
                      void (*body)(const void *job, ffx_range range), const void *job)
{
    const ffx_blocks blocks = cut(begin, end);
    FFX_PARALLEL_FOR(context, work)
    for (size_t block = 0; block < blocks.count; block++)
        body(job, shifted(ffx_block(blocks, block), begin));
}

void ffx_parallel_tasks(const ffx_context *context, size_t count, size_t work,
                        void (*task)(const void *job, size_t index, size_t worker), const void *job)
{
    FFX_PARALLEL_TASKS(context, work)
    for (size_t index = 0; index < count; index++)
        task(job, index, (size_t)omp_get_thread_num());
}

uint64_t ffx_parallel_count(const ffx_context *context, size_t begin, size_t end, size_t work,
                            uint64_t (*body)(const void *job, ffx_range range), const void *job)
{
    const ffx_blocks blocks = cut(begin, end);
    uint64_t sum = 0;
    FFX_PARALLEL_FOR(context, work, reduction(+ : sum))
    for (size_t block = 0; block < blocks.count; block++)
        sum += body(job, shifted(ffx_block(blocks, block), begin));
    return sum;
}

float ffx_parallel_max(const ffx_context *context, size_t begin, size_t end, size_t work,
                       float (*body)(const void *job, ffx_range range), const void *job)
{
    const ffx_blocks blocks = cut(begin, end);
    float partial[FFX_MAX_BLOCKS], most = 0;
    FFX_PARALLEL_FOR(context, work)
    for (size_t block = 0; block < blocks.count; block++)
        partial[block] = body(job, shifted(ffx_block(blocks, block), begin));
    for (size_t block = 0; block < blocks.count; block++)
        if (partial[block] > most || partial[block] != partial[block])
            most = partial[block];
    return most;
}

double ffx_parallel_sum(const ffx_context *context, ffx_blocks blocks, size_t work,
                        double (*body)(const void *job, ffx_range range), const void *job)
{
    double partial[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(context, work)
    for (size_t block = 0; block < blocks.count; block++)
        partial[block] = body(job, ffx_block(blocks, block));
    return ffx_blocks_sum(blocks, partial);
}
