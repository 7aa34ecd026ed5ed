#include "spatial/cells.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/vec.h"

enum {
    SAMPLES = 9,
};

/* A coarse lattice point near the bulk of the points: it seldom changes, so their order seldom
 * does. The median of a sample ignores strays, which sorting brings to the very front. */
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

static ffx_status collect_strips(ffx_context *context, ffx_cells *cells, ffx_blocks blocks,
                                 const size_t *met)
{
    FFX_TRY(ffx_tile_table_clear(context, &cells->strips));
    for (size_t block = 0; block < blocks.count; block++) {
        const uint64_t *strips = cells->strips_met + ffx_block(blocks, block).begin;
        for (size_t k = 0; k < met[block]; k++)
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

/* From the block's own numbers for the strips to those of the table. */
static void renumber_keys(const ffx_cells *cells, ffx_range block, size_t met)
{
    uint64_t *const strips = cells->strips_met + block.begin;
    uint32_t *const keys = cells->keys;
    for (size_t k = 0; k < met; k++)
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
    return ffx_cells_build_round(context, cells, position, count, cell_size, origin);
}

ffx_status ffx_cells_build_round(ffx_context *context, ffx_cells *cells, float *const position[3],
                                 size_t count, float cell_size, ffx_vec3 origin)
{
    FFX_TRY(FFX_RESERVE(context, cells->strips_met, count));
    FFX_TRY(FFX_RESERVE(context, cells->keys, count));
    cells->count = count;
    cells->cell_size = cell_size;
    cells->inverse_size = 1.0 / cell_size;
    cells->origin = origin;

    const ffx_blocks blocks = ffx_blocks_of(count, 4096);
    size_t met[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        met[block] = FFX_DISPATCH(context, ffx_cells_meet_strips)(
            cells, position, (ffx_run){(uint32_t)range.begin, (uint32_t)range.end});
    }
    FFX_TRY(collect_strips(context, cells, blocks, met));
    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t block = 0; block < blocks.count; block++)
        renumber_keys(cells, ffx_block(blocks, block), met[block]);
    return ffx_sort_by_key(context, &cells->sort, cells->keys, count,
                           cells->strips.count * FFX_STRIP);
}

void ffx_cells_free(ffx_cells *cells)
{
    ffx_sort_free(&cells->sort);
    ffx_tile_table_free(&cells->strips);
    ffx_free(cells->strips_met);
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
