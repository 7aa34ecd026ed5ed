/* Builds the sparse grid of cells, and finds the points around a cell. */
#include "spatial/cells.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/vec.h"

enum {
    SAMPLES = 9,
};

/* Chooses the grid's origin on a coarse lattice near the bulk of the points. The origin then seldom
 * changes, and nor does the points' order. The median of a sample ignores outliers. */
static float origin_along(const float *coordinates, size_t count, float cell_size)
{
    if (count == 0)
        return 0;
    float sample[SAMPLES];
    for (size_t taken = 0; taken < SAMPLES; taken++) {
        const float value = coordinates[count * (2 * taken + 1) / (2 * (size_t)SAMPLES)];
        size_t at = taken;
        for (; at > 0 && sample[at - 1] > value; at--)
            sample[at] = sample[at - 1];
        sample[at] = value;
    }
    const float coarse = 1024 * cell_size;
    return roundf(sample[SAMPLES / 2] / coarse) * coarse;
}

/* Each block of points first numbers its own strips, so that threads share no table. */
typedef struct key_job {
    const ffx_context *context;
    const ffx_cells *cells;
    float *const *position;
    ffx_blocks blocks;
    size_t *strip_counts; /* Per block: the length of its list in `local_strips`. */
} key_job;

static void assign_local_keys(const void *data, size_t block, size_t worker)
{
    (void)worker;
    const key_job *job = data;
    const ffx_range range = ffx_block(job->blocks, block);
    job->strip_counts[block] = FFX_DISPATCH(job->context, ffx_cells_assign_local_keys)(
        job->cells, job->position, (ffx_run){(uint32_t)range.begin, (uint32_t)range.end});
}

static ffx_status collect_strips(ffx_context *context, ffx_cells *cells, ffx_blocks blocks,
                                 const size_t *strip_counts)
{
    FFX_TRY(ffx_tile_table_clear(context, &cells->strips));
    for (size_t block = 0; block < blocks.count; block++) {
        const uint64_t *strips = cells->local_strips + ffx_block(blocks, block).begin;
        for (size_t k = 0; k < strip_counts[block]; k++)
            FFX_TRY(ffx_tile_table_insert(context, &cells->strips, strips[k]));
    }
    if (cells->strips.count > UINT32_MAX / FFX_STRIP)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the points are scattered over %zu strips of cells of %g m, but the limit "
                        "is %u; remove spray",
                        (size_t)cells->strips.count, cells->cell_size, UINT32_MAX / FFX_STRIP);
    ffx_tile_table_sort(&cells->strips);
    return FFX_OK;
}

/* Changes a block's keys from its own strip numbers to those of the shared table. */
static void make_keys_global(const void *data, size_t index, size_t worker)
{
    (void)worker;
    const key_job *job = data;
    const ffx_cells *cells = job->cells;
    const ffx_range block = ffx_block(job->blocks, index);
    uint64_t *const strips = cells->local_strips + block.begin;
    uint32_t *const keys = cells->keys;
    for (size_t k = 0; k < job->strip_counts[index]; k++)
        strips[k] = (ffx_tile_table_find(&cells->strips, strips[k]) - k) * FFX_STRIP;
    FFX_PRAGMA(GCC unroll 4)
    for (size_t i = block.begin; i < block.end; i++)
        keys[i] += (uint32_t)strips[keys[i] / FFX_STRIP];
}

ffx_status ffx_cells_build(ffx_context *context, ffx_cells *cells, float *const position[3],
                           size_t count, float cell_size)
{
    const ffx_vec3 origin =
        v3(origin_along(position[0], count, cell_size), origin_along(position[1], count, cell_size),
           origin_along(position[2], count, cell_size));
    return ffx_cells_build_with_origin(context, cells, position, count, cell_size, origin);
}

ffx_status ffx_cells_build_with_origin(ffx_context *context, ffx_cells *cells,
                                       float *const position[3], size_t count, float cell_size,
                                       ffx_vec3 origin)
{
    FFX_TRY(FFX_RESERVE(context, cells->local_strips, count));
    FFX_TRY(FFX_RESERVE(context, cells->keys, count));
    cells->count = count;
    cells->cell_size = cell_size;
    cells->inverse_size = 1.0 / cell_size;
    cells->origin = origin;

    const ffx_blocks blocks = ffx_blocks_of(count, 4096);
    size_t strip_counts[FFX_MAX_BLOCKS];
    const key_job job = {context, cells, position, blocks, strip_counts};
    ffx_parallel_tasks(context, blocks.count, count / 4, assign_local_keys, &job);
    FFX_TRY(collect_strips(context, cells, blocks, strip_counts));
    ffx_parallel_tasks(context, blocks.count, count / 4, make_keys_global, &job);
    return ffx_sort_by_key(context, &cells->sort, cells->keys, count,
                           cells->strips.count * FFX_STRIP);
}

void ffx_cells_free(ffx_cells *cells)
{
    ffx_sort_free(&cells->sort);
    ffx_tile_table_free(&cells->strips);
    ffx_free(cells->local_strips);
    ffx_free(cells->keys);
}

ffx_run ffx_cells_row(const ffx_cells *cells, int32_t first_x, int32_t last_x, int32_t y, int32_t z)
{
    ffx_run run = {0, 0};
    bool found = false;
    for (int32_t x = first_x & -FFX_STRIP; x <= last_x; x += FFX_STRIP) {
        const uint32_t *start = ffx_cells_strip(cells, (ffx_cell){x, y, z});
        if (!start)
            continue;
        if (!found)
            run.begin = start[max_i(first_x - x, 0)];
        run.end = start[min_i(last_x + 1 - x, FFX_STRIP)];
        found = true;
    }
    return run;
}

int ffx_cells_near(const ffx_cells *cells, ffx_cell cell, ffx_run runs[FFX_NEAR_RUNS])
{
    int count = 0;
    for (int32_t z = cell.z - 1; z <= cell.z + 1; z++) {
        for (int32_t y = cell.y - 1; y <= cell.y + 1; y++) {
            runs[count] = ffx_cells_row(cells, cell.x - 1, cell.x + 1, y, z);
            count += runs[count].begin < runs[count].end;
        }
    }
    return count;
}
