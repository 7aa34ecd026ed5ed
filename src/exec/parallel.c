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

typedef void range_body(const void *job, ffx_range range);
typedef uint64_t count_body(const void *job, ffx_range range);
typedef float max_body(const void *job, ffx_range range);
typedef double sum_body(const void *job, ffx_range range);
typedef void task_body(const void *job, size_t index, size_t worker);

/* A loop holds any of those as this, and its `run` casts it back. */
typedef void any_body(void);

static ffx_team *acquire_team(const ffx_context *context)
{
    if (!context->hosted_team)
        return ffx_pools_acquire((size_t)ffx_thread_count(context));
    return ffx_team_acquire(context->hosted_team) ? context->hosted_team : NULL;
}

static void run_loop(const ffx_context *context, size_t work, const ffx_loop *loop)
{
    const size_t seats = min_z((size_t)ffx_threads_for(context, work), loop->blocks);
    ffx_team *team = seats > 1 ? acquire_team(context) : NULL;
    const bool done = team && ffx_team_run(team, seats, loop);
    if (team)
        ffx_team_release(team);
    for (size_t block = 0; !done && block < loop->blocks; block++)
        loop->run(loop, block, 0);
}

static size_t grains_in(size_t begin, size_t end)
{
    return end > begin ? (end - begin + GRAIN - 1) / GRAIN : 0;
}

static size_t count_blocks(const ffx_context *context, size_t begin, size_t end, size_t work)
{
    const size_t threads = (size_t)ffx_threads_for(context, work);
    const size_t each = threads == 1 ? 1 : min_z(work / threads / BLOCK_WORK + 1, BLOCKS_A_THREAD);
    return min_z(min_z(each * threads, FFX_MAX_BLOCKS), grains_in(begin, end));
}

static ffx_range range_of(const ffx_loop *loop, size_t block)
{
    const size_t grains = grains_in(loop->begin, loop->end);
    return (ffx_range){loop->begin + grains * block / loop->blocks * GRAIN,
                       min_z(loop->begin + grains * (block + 1) / loop->blocks * GRAIN, loop->end)};
}

static void run_range(const ffx_loop *loop, size_t block, size_t seat)
{
    (void)seat;
    ((range_body *)loop->body)(loop->job, range_of(loop, block));
}

void ffx_parallel_for(const ffx_context *context, size_t begin, size_t end, size_t work,
                      range_body *body, const void *job)
{
    const size_t blocks = count_blocks(context, begin, end, work);
    if (blocks == 1)
        body(job, (ffx_range){begin, end});
    else
        run_loop(context, work,
                 &(ffx_loop){run_range, blocks, begin, end, (any_body *)body, job, NULL});
}

static void run_count(const ffx_loop *loop, size_t block, size_t seat)
{
    (void)seat;
    ((uint64_t *)loop->results)[block] =
        ((count_body *)loop->body)(loop->job, range_of(loop, block));
}

uint64_t ffx_parallel_count(const ffx_context *context, size_t begin, size_t end, size_t work,
                            count_body *body, const void *job)
{
    const size_t blocks = count_blocks(context, begin, end, work);
    uint64_t counts[FFX_MAX_BLOCKS], total = 0;
    run_loop(context, work,
             &(ffx_loop){run_count, blocks, begin, end, (any_body *)body, job, counts});
    for (size_t block = 0; block < blocks; block++)
        total += counts[block];
    return total;
}

static void run_max(const ffx_loop *loop, size_t block, size_t seat)
{
    (void)seat;
    ((float *)loop->results)[block] = ((max_body *)loop->body)(loop->job, range_of(loop, block));
}

float ffx_parallel_max(const ffx_context *context, size_t begin, size_t end, size_t work,
                       max_body *body, const void *job)
{
    const size_t blocks = count_blocks(context, begin, end, work);
    float maxima[FFX_MAX_BLOCKS], most = 0;
    run_loop(context, work,
             &(ffx_loop){run_max, blocks, begin, end, (any_body *)body, job, maxima});
    for (size_t block = 0; block < blocks; block++)
        if (maxima[block] > most || isnan(maxima[block]))
            most = maxima[block];
    return most;
}

/* `begin` holds the length of a block. */
static void run_sum(const ffx_loop *loop, size_t block, size_t seat)
{
    (void)seat;
    const ffx_range range = ffx_block((ffx_blocks){loop->blocks, loop->begin, loop->end}, block);
    ((double *)loop->results)[block] = ((sum_body *)loop->body)(loop->job, range);
}

double ffx_parallel_sum(const ffx_context *context, ffx_blocks blocks, size_t work, sum_body *body,
                        const void *job)
{
    double sums[FFX_MAX_BLOCKS];
    run_loop(context, work,
             &(ffx_loop){run_sum, blocks.count, blocks.length, blocks.total, (any_body *)body, job,
                         sums});
    return ffx_blocks_sum(blocks, sums);
}

static void run_tasks(const ffx_loop *loop, size_t block, size_t seat)
{
    task_body *const task = (task_body *)loop->body;
    const void *const job = loop->job;
    const size_t end = loop->end * (block + 1) / loop->blocks;
    for (size_t index = loop->end * block / loop->blocks; index < end; index++)
        task(job, index, seat);
}

void ffx_parallel_tasks(const ffx_context *context, size_t count, size_t work, task_body *task,
                        const void *job)
{
    const size_t blocks = min_z(count, ffx_threads_for(context, work) == 1 ? 1 : MOST_TASK_BLOCKS);
    run_loop(context, work, &(ffx_loop){run_tasks, blocks, 0, count, (any_body *)task, job, NULL});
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
