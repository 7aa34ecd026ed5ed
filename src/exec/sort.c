/* Counting sort, and gathering by its order. */
#include "exec/sort.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/vec.h"

#include <string.h>

enum {
    BATCH = 256,
    LINE = 16,     /* Floats in a cache line. */
    MAX_CHUNKS = 8 /* Each costs a histogram, and the sort is bound by memory anyway. */
};

/* The elements are cut into chunks, each with a histogram of its own. */
typedef struct sort_job {
    const uint32_t *keys;
    size_t count, key_count, chunks;
    uint32_t *histograms, *start, *order;
} sort_job;

static ffx_range chunk_of(const sort_job *sort, size_t chunk)
{
    return (ffx_range){sort->count * chunk / sort->chunks,
                       sort->count * (chunk + 1) / sort->chunks};
}

static void count_keys(const void *job, size_t chunk, size_t worker)
{
    (void)worker;
    const sort_job sort = *(const sort_job *)job;
    const ffx_range range = chunk_of(&sort, chunk);
    uint32_t *histogram = sort.histograms + chunk * sort.key_count;
    memset(histogram, 0, sort.key_count * sizeof *histogram);
    for (size_t i = range.begin; i < range.end; i++)
        histogram[sort.keys[i]]++;
}

static void total_keys(const void *job, ffx_range keys)
{
    const sort_job sort = *(const sort_job *)job;
    for (size_t key = keys.begin; key < keys.end; key++) {
        uint32_t total = 0;
        for (size_t chunk = 0; chunk < sort.chunks; chunk++)
            total += sort.histograms[chunk * sort.key_count + key];
        sort.start[key] = total;
    }
}

/* Turns each chunk's counts into the offsets at which its elements of each key begin. */
static void assign_offsets(const void *job, ffx_range keys)
{
    const sort_job sort = *(const sort_job *)job;
    for (size_t key = keys.begin; key < keys.end; key++) {
        uint32_t offset = sort.start[key];
        for (size_t chunk = 0; chunk < sort.chunks; chunk++) {
            const uint32_t count = sort.histograms[chunk * sort.key_count + key];
            sort.histograms[chunk * sort.key_count + key] = offset;
            offset += count;
        }
    }
}

static void scatter(const void *job, size_t chunk, size_t worker)
{
    (void)worker;
    const sort_job sort = *(const sort_job *)job;
    const ffx_range range = chunk_of(&sort, chunk);
    uint32_t *const next = sort.histograms + chunk * sort.key_count;
    for (size_t first = range.begin; first < range.end; first += BATCH) {
        /* In one loop, each count would wait for the address of the last store to `order`. */
        const size_t length = min_z(BATCH, range.end - first);
        uint32_t offsets[BATCH];
        FFX_PRAGMA(GCC unroll 4)
        for (size_t i = 0; i < length; i++)
            offsets[i] = next[sort.keys[first + i]]++;
        FFX_PRAGMA(GCC unroll 4)
        for (size_t i = 0; i < length; i++)
            sort.order[offsets[i]] = (uint32_t)(first + i);
    }
}

ffx_status ffx_sort_by_key(ffx_context *context, ffx_sort *sort, const uint32_t *keys, size_t count,
                           size_t key_count)
{
    /* A stable sort has one result, however it is cut into chunks. */
    const size_t chunks = min_z((size_t)ffx_threads_for(context, count / 4), MAX_CHUNKS);
    FFX_TRY(FFX_RESERVE(context, sort->order, count));
    FFX_TRY(FFX_RESERVE(context, sort->start, key_count + 1));
    FFX_TRY(FFX_RESERVE(context, sort->histograms, chunks * key_count));

    const sort_job job = {keys,        count,      key_count, chunks, sort->histograms,
                          sort->start, sort->order};
    ffx_parallel_tasks(context, chunks, count / 4, count_keys, &job);
    ffx_parallel_for(context, 0, key_count, key_count / 8, total_keys, &job);
    sort->start[key_count] = (uint32_t)ffx_prefix_sum(context, sort->start, key_count);
    ffx_parallel_for(context, 0, key_count, key_count / 8, assign_offsets, &job);
    ffx_parallel_tasks(context, chunks, count / 4, scatter, &job);
    return FFX_OK;
}

void ffx_sort_free(ffx_sort *sort)
{
    ffx_free(sort->order);
    ffx_free(sort->start);
    ffx_free(sort->histograms);
}

typedef struct gather_job {
    float *to;
    const float *from;
    const uint32_t *order;
} gather_job;

static void gather(const void *job, ffx_range range)
{
    const gather_job with = *(const gather_job *)job;
    size_t first = range.begin;
    for (; first + LINE <= range.end; first += LINE) {
        /* Most orders are nearly sorted. */
        __builtin_prefetch(with.from + with.order[first] + 16 * LINE);
        float line[LINE];
        FFX_UNROLL
        for (size_t i = 0; i < LINE; i++)
            line[i] = with.from[with.order[first + i]];
        memcpy(with.to + first, line, sizeof line);
    }
    for (size_t i = first; i < range.end; i++)
        with.to[i] = with.from[with.order[i]];
}

void ffx_permute(const ffx_context *context, float *to, const float *from, const uint32_t *order,
                 size_t count)
{
    ffx_parallel_for(context, 0, count, count / 4, gather, &(gather_job){to, from, order});
}
