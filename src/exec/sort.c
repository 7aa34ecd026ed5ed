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

/* Turns each chunk's counts into the places where its elements of each key begin. */
static void assign_places(const ffx_context *context, ffx_sort *sort, size_t chunks,
                          size_t key_count)
{
    uint32_t *const histograms = sort->histograms, *const start = sort->start;
    FFX_PARALLEL_FOR(context, key_count / 8)
    for (size_t key = 0; key < key_count; key++) {
        uint32_t total = 0;
        for (size_t chunk = 0; chunk < chunks; chunk++)
            total += histograms[chunk * key_count + key];
        start[key] = total;
    }
    start[key_count] = (uint32_t)ffx_prefix_sum(context, start, key_count);
    FFX_PARALLEL_FOR(context, key_count / 8)
    for (size_t key = 0; key < key_count; key++) {
        uint32_t place = start[key];
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            const uint32_t count = histograms[chunk * key_count + key];
            histograms[chunk * key_count + key] = place;
            place += count;
        }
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

    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint32_t *histogram = sort->histograms + chunk * key_count;
        memset(histogram, 0, key_count * sizeof *histogram);
        const size_t end = count * (chunk + 1) / chunks;
        for (size_t i = count * chunk / chunks; i < end; i++)
            histogram[keys[i]]++;
    }
    assign_places(context, sort, chunks, key_count);
    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint32_t *const place = sort->histograms + chunk * key_count, *const order = sort->order;
        const size_t end = count * (chunk + 1) / chunks;
        for (size_t first = count * chunk / chunks; first < end; first += BATCH) {
            /* In one loop, each count would wait for the address of the last store to `order`. */
            const size_t length = min_z(BATCH, end - first);
            uint32_t places[BATCH];
            FFX_PRAGMA(GCC unroll 4)
            for (size_t i = 0; i < length; i++)
                places[i] = place[keys[first + i]]++;
            FFX_PRAGMA(GCC unroll 4)
            for (size_t i = 0; i < length; i++)
                order[places[i]] = (uint32_t)(first + i);
        }
    }
    return FFX_OK;
}

void ffx_sort_free(ffx_sort *sort)
{
    ffx_free(sort->order);
    ffx_free(sort->start);
    ffx_free(sort->histograms);
}

void ffx_permute(const ffx_context *context, float *to, const float *from, const uint32_t *order,
                 size_t count)
{
    const size_t whole = count / LINE * LINE;
    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t first = 0; first < whole; first += LINE) {
        __builtin_prefetch(from + order[first] + 16 * LINE); /* Most orders are nearly sorted. */
        float line[LINE];
        FFX_UNROLL
        for (size_t i = 0; i < LINE; i++)
            line[i] = from[order[first + i]];
        memcpy(to + first, line, sizeof line);
    }
    for (size_t i = whole; i < count; i++)
        to[i] = from[order[i]];
}
