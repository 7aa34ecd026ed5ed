/* Parallel loops and sums whose results do not depend on the number of threads. */
#ifndef FFX_EXEC_PARALLEL_H
#define FFX_EXEC_PARALLEL_H

#include "core/context.h"
#include "math/simd.h"

/* The least work, in elements of about ten nanoseconds, that is worth a thread. */
enum {
    FFX_WORK_A_THREAD = 512
};

/* Threads for a loop that touches about `work` elements. */
static inline int ffx_threads_for(const ffx_context *context, size_t work)
{
    const size_t useful = work / FFX_WORK_A_THREAD, threads = (size_t)ffx_thread_count(context);
    return (int)(useful < 2 ? 1 : useful < threads ? useful : threads);
}

typedef struct ffx_range {
    size_t begin, end;
} ffx_range;

/* A range cut into at most FFX_MAX_BLOCKS blocks by its length alone. Sums that add their blocks in
 * order then have the same bits on any threads. */
enum {
    FFX_MAX_BLOCKS = 256
};

typedef struct ffx_blocks {
    size_t count, length, total;
} ffx_blocks;

/* Each block but the last is a multiple of `grain` long. */
static inline ffx_blocks ffx_blocks_of(size_t total, size_t grain)
{
    const size_t length = (total / (grain * FFX_MAX_BLOCKS) + 1) * grain;
    return (ffx_blocks){(total + length - 1) / length, length, total};
}

static inline ffx_range ffx_block(ffx_blocks blocks, size_t index)
{
    const size_t begin = index * blocks.length, end = begin + blocks.length;
    return (ffx_range){begin, end < blocks.total ? end : blocks.total};
}

static inline double ffx_blocks_sum(ffx_blocks blocks, const double *partial)
{
    double sum = 0;
    for (size_t block = 0; block < blocks.count; block++)
        sum += partial[block];
    return sum;
}

/* The loops below cut their range into blocks, which the caller and any workers claim. The caller
 * may run them all, so a block must never wait for another. A body must not allocate, set a message
 * or start a loop. `job` is passed to it as it is.
 *
 * `work` is about how many elements the whole loop touches, at about ten nanoseconds each. A small
 * loop runs on the caller. */

/* Calls `body` on parts of [begin, end), whose iterations cost about the same. The parts depend on
 * the number of threads. Each starts a multiple of 16 after `begin`, so a body can step by whole
 * vectors. */
void ffx_parallel_for(const ffx_context *context, size_t begin, size_t end, size_t work,
                      void (*body)(const void *job, ffx_range range), const void *job);

/* Calls `task` for each index below `count`, for few or uneven iterations. `worker` is below
 * ffx_thread_count(context), and differs between calls that run at once: it indexes scratch. */
void ffx_parallel_tasks(const ffx_context *context, size_t count, size_t work,
                        void (*task)(const void *job, size_t index, size_t worker),
                        const void *job);

/* Like ffx_parallel_for, and returns the sum of what `body` returns. */
uint64_t ffx_parallel_count(const ffx_context *context, size_t begin, size_t end, size_t work,
                            uint64_t (*body)(const void *job, ffx_range range), const void *job);

/* Like ffx_parallel_for, and returns the largest of 0 and what `body` returns, or NaN if any is. */
float ffx_parallel_max(const ffx_context *context, size_t begin, size_t end, size_t work,
                       float (*body)(const void *job, ffx_range range), const void *job);

/* Calls `body` on each of `blocks`, and adds the results in order, so that the bits are the same on
 * any threads. For several sums at once, run ffx_parallel_tasks over the blocks. */
double ffx_parallel_sum(const ffx_context *context, ffx_blocks blocks, size_t work,
                        double (*body)(const void *job, ffx_range range), const void *job);

/* Replaces each count by the sum of those before it, and returns the total. */
uint64_t ffx_prefix_sum(const ffx_context *context, uint32_t *counts, size_t length);

#endif
