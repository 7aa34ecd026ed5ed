/* Cuts loops into blocks for a team, and combines the blocks' results. */
#include "exec/parallel.h"

#include "exec/pool.h"
#include "math/vec.h"

enum {
    GRAIN = 16,           /* Floats in a cache line, so that two blocks never write to the same. */
    BLOCK_WORK = 512,     /* Claiming a block costs about a hundredth of this much work. */
    BLOCKS_A_THREAD = 16, /* Threads end a loop at most a block apart. */
    MOST_TASK_BLOCKS = 4096
};

static void run_loop(const ffx_context *context, size_t threads, ffx_loop loop)
{
    const size_t seats = min_z(threads, loop.blocks);
    ffx_team *team = NULL;
    if (seats > 1 && !context->hosted_team)
        team = ffx_pools_acquire((size_t)ffx_thread_count(context));
    else if (seats > 1 && ffx_team_acquire(context->hosted_team))
        team = context->hosted_team;
    const bool done = team && ffx_team_run(team, seats, loop);
    if (team)
        ffx_team_release(team);
    for (size_t block = 0; !done && block < loop.blocks; block++)
        loop.run(loop.argument, block, 0);
}

/* A loop over a range. It has one of the three bodies, and room for each block's result. */
typedef struct range_loop {
    ffx_range range;
    size_t blocks;
    const void *job;
    union {
        void (*plain)(const void *, ffx_range);
        uint64_t (*count)(const void *, ffx_range);
        float (*max)(const void *, ffx_range);
    };
    void *results;
} range_loop;

static range_loop cut(size_t begin, size_t end, size_t work, size_t threads, const void *job)
{
    const size_t grains = end > begin ? (end - begin + GRAIN - 1) / GRAIN : 0;
    const size_t each = threads == 1 ? 1 : min_z(work / threads / BLOCK_WORK + 1, BLOCKS_A_THREAD);
    return (range_loop){
        {begin, end}, min_z(min_z(each * threads, grains), FFX_MAX_BLOCKS), job, {NULL}, NULL};
}

static ffx_range part_of(const range_loop *loop, size_t block)
{
    const size_t begin = loop->range.begin, end = loop->range.end;
    const size_t grains = (end - begin + GRAIN - 1) / GRAIN;
    return (ffx_range){begin + grains * block / loop->blocks * GRAIN,
                       min_z(begin + grains * (block + 1) / loop->blocks * GRAIN, end)};
}

static void run_plain(const void *argument, size_t block, size_t seat)
{
    (void)seat;
    const range_loop *loop = argument;
    loop->plain(loop->job, part_of(loop, block));
}

void ffx_parallel_for(const ffx_context *context, size_t begin, size_t end, size_t work,
                      void (*body)(const void *job, ffx_range range), const void *job)
{
    const size_t threads = (size_t)ffx_threads_for(context, work);
    if (threads == 1) {
        if (begin < end)
            body(job, (ffx_range){begin, end});
        return;
    }
    range_loop loop = cut(begin, end, work, threads, job);
    loop.plain = body;
    run_loop(context, threads, (ffx_loop){run_plain, &loop, loop.blocks});
}

static void run_count(const void *argument, size_t block, size_t seat)
{
    (void)seat;
    const range_loop *loop = argument;
    ((uint64_t *)loop->results)[block] = loop->count(loop->job, part_of(loop, block));
}

uint64_t ffx_parallel_count(const ffx_context *context, size_t begin, size_t end, size_t work,
                            uint64_t (*body)(const void *job, ffx_range range), const void *job)
{
    const size_t threads = (size_t)ffx_threads_for(context, work);
    uint64_t counts[FFX_MAX_BLOCKS], total = 0;
    range_loop loop = cut(begin, end, work, threads, job);
    loop.count = body;
    loop.results = counts;
    run_loop(context, threads, (ffx_loop){run_count, &loop, loop.blocks});
    for (size_t block = 0; block < loop.blocks; block++)
        total += counts[block];
    return total;
}

static void run_max(const void *argument, size_t block, size_t seat)
{
    (void)seat;
    const range_loop *loop = argument;
    ((float *)loop->results)[block] = loop->max(loop->job, part_of(loop, block));
}

float ffx_parallel_max(const ffx_context *context, size_t begin, size_t end, size_t work,
                       float (*body)(const void *job, ffx_range range), const void *job)
{
    const size_t threads = (size_t)ffx_threads_for(context, work);
    float maxima[FFX_MAX_BLOCKS], most = 0;
    range_loop loop = cut(begin, end, work, threads, job);
    loop.max = body;
    loop.results = maxima;
    run_loop(context, threads, (ffx_loop){run_max, &loop, loop.blocks});
    for (size_t block = 0; block < loop.blocks; block++)
        if (maxima[block] > most || isnan(maxima[block]))
            most = maxima[block];
    return most;
}

typedef struct task_loop {
    size_t count, blocks;
    void (*task)(const void *, size_t, size_t);
    const void *job;
} task_loop;

static void run_tasks(const void *argument, size_t block, size_t seat)
{
    const task_loop loop = *(const task_loop *)argument;
    const size_t end = loop.count * (block + 1) / loop.blocks;
    for (size_t index = loop.count * block / loop.blocks; index < end; index++)
        loop.task(loop.job, index, seat);
}

void ffx_parallel_tasks(const ffx_context *context, size_t count, size_t work,
                        void (*task)(const void *job, size_t index, size_t worker), const void *job)
{
    const size_t threads = (size_t)ffx_threads_for(context, work);
    const task_loop loop = {count, min_z(count, threads == 1 ? 1 : MOST_TASK_BLOCKS), task, job};
    run_loop(context, threads, (ffx_loop){run_tasks, &loop, loop.blocks});
}

typedef struct sum_job {
    ffx_blocks blocks;
    double (*body)(const void *, ffx_range);
    const void *job;
    double *sums;
} sum_job;

static void sum_block(const void *argument, size_t block, size_t worker)
{
    (void)worker;
    const sum_job *sum = argument;
    sum->sums[block] = sum->body(sum->job, ffx_block(sum->blocks, block));
}

double ffx_parallel_sum(const ffx_context *context, ffx_blocks blocks, size_t work,
                        double (*body)(const void *job, ffx_range range), const void *job)
{
    double sums[FFX_MAX_BLOCKS];
    ffx_parallel_tasks(context, blocks.count, work, sum_block, &(sum_job){blocks, body, job, sums});
    return ffx_blocks_sum(blocks, sums);
}

typedef struct scan_job {
    ffx_blocks blocks;
    uint32_t *counts;
    uint64_t *before; /* The sum of the blocks before each. */
} scan_job;

static void total_block(const void *argument, size_t block, size_t worker)
{
    (void)worker;
    const scan_job *scan = argument;
    const ffx_range range = ffx_block(scan->blocks, block);
    uint64_t sum = 0;
    for (size_t i = range.begin; i < range.end; i++)
        sum += scan->counts[i];
    scan->before[block + 1] = sum;
}

static void scan_block(const void *argument, size_t block, size_t worker)
{
    (void)worker;
    const scan_job scan = *(const scan_job *)argument;
    const ffx_range range = ffx_block(scan.blocks, block);
    uint32_t sum = (uint32_t)scan.before[block];
    for (size_t i = range.begin; i < range.end; i++) {
        const uint32_t count = scan.counts[i];
        scan.counts[i] = sum;
        sum += count;
    }
}

uint64_t ffx_prefix_sum(const ffx_context *context, uint32_t *counts, size_t length)
{
    uint64_t before[FFX_MAX_BLOCKS + 1] = {0};
    const scan_job scan = {ffx_blocks_of(length, 16384), counts, before};
    ffx_parallel_tasks(context, scan.blocks.count, length / 32, total_block, &scan);
    for (size_t block = 0; block < scan.blocks.count; block++)
        before[block + 1] += before[block];
    ffx_parallel_tasks(context, scan.blocks.count, length / 32, scan_block, &scan);
    return before[scan.blocks.count];
}
