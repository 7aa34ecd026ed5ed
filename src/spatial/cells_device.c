/* The host's side of the device's prefix sum and counting sort. Atomic counters hand out slots in
 * any order, so each cell's points are then ranked by index. */
#include "spatial/cells_device.h"

#include "spatial/cells_kernels.h"

#define MAX_CELLS 0x1p28
#define CELLS_PER_POINT 2.0
/* A cell's width over the search's reach. Above 1, so that rounding cannot put neighbours two cells
 * apart. */
#define CELL_MARGIN 1.001f

/* The prefix sum of `count` values from `first` on. The blocks' totals go to `scratch`, from
 * `free_from` on, and are summed in the same way. */
/* NOLINTNEXTLINE(misc-no-recursion): three deep at most. */
static void scan_from(ffx_gpu *gpu, ffx_buffer values, uint32_t first, uint32_t count,
                      ffx_buffer scratch, uint32_t free_from)
{
    const uint32_t blocks = (count + FFX_SCAN_BLOCK - 1) / FFX_SCAN_BLOCK;
    const ffx_scan_level_args level = {.values = &values,
                                       .first = first,
                                       .count = count,
                                       .totals = &scratch,
                                       .first_total = free_from};
    FFX_LAUNCH_KERNEL_GROUPS(gpu, scan_blocks, blocks, FFX_WORK_GROUP_SIZE, .scan_level = level);
    if (blocks <= 1)
        return;
    scan_from(gpu, scratch, free_from, blocks, scratch, free_from + blocks);
    FFX_LAUNCH_KERNEL(gpu, add_block_starts, count, .scan_level = level);
}

ffx_status ffx_gpu_scan(ffx_gpu *gpu, ffx_buffer values, uint32_t count, ffx_buffer *scratch)
{
    FFX_TRY(ffx_buffer_reserve(gpu, scratch, (2 * (count / FFX_SCAN_BLOCK) + 4) * sizeof count));
    scan_from(gpu, values, 0, count, *scratch, 0);
    return FFX_OK;
}

static ffx_grid_plan plan_for(ffx_box bounds, float reach, double max_cells)
{
    if (!v3_is_finite(bounds.lower) || !v3_is_finite(bounds.upper))
        bounds = (ffx_box){v3_all(0), v3_all(0)};
    const float cell = CELL_MARGIN * reach;
    const ffx_vec3 extent = v3_sub(bounds.upper, bounds.lower);
    double size[3];
    for (int axis = 0; axis < 3; axis++) /* Spare cells, so that walks seldom wrap. */
        size[axis] = floor((double)v3_get(extent, axis) / cell) + 3;
    while (size[0] * size[1] * size[2] > max_cells) {
        const int longest = size[2] >= fmax(size[0], size[1]) ? 2 : size[1] >= size[0];
        size[longest] = ceil(0.75 * size[longest]);
    }
    return (ffx_grid_plan){v3_sub(bounds.lower, v3_all(cell)),
                           1 / cell,
                           {(int32_t)size[0], (int32_t)size[1], (int32_t)size[2]}};
}

ffx_status ffx_gpu_grid_build(ffx_gpu *gpu, ffx_gpu_grid *grid, ffx_buffer points, uint32_t count,
                              ffx_box bounds, float reach)
{
    const size_t word = sizeof count;
    const size_t max_cells = (size_t)fmin(CELLS_PER_POINT * count + 1024, MAX_CELLS);
    FFX_TRY(ffx_buffer_reserve(gpu, &grid->starts, (max_cells + 1) * word));
    FFX_TRY(ffx_buffer_reserve(gpu, &grid->scan, (2 * (max_cells / FFX_SCAN_BLOCK) + 8) * word));
    FFX_TRY(ffx_buffer_reserve(gpu, &grid->order, count * word));
    FFX_TRY(ffx_buffer_reserve(gpu, &grid->cells, count * word));
    FFX_TRY(ffx_buffer_reserve(gpu, &grid->slots, count * word));
    FFX_TRY(ffx_buffer_reserve(gpu, &grid->unsorted, count * word));
    const ffx_grid_plan plan = grid->plan = plan_for(bounds, reach, (double)max_cells);
    const uint32_t cells = (uint32_t)(plan.size[0] * plan.size[1] * plan.size[2]);

    ffx_buffer_zero(grid->starts, 0, (cells + 1) * word);
    FFX_LAUNCH_KERNEL(gpu, count_points, count, .count = count, .plan = plan, .points = &points,
                      .cells = &grid->cells, .slots = &grid->slots, .counts = &grid->starts);
    FFX_TRY(ffx_gpu_scan(gpu, grid->starts, cells + 1, &grid->scan));
    FFX_LAUNCH_KERNEL(gpu, scatter_points, count, .count = count, .cells = &grid->cells,
                      .slots = &grid->slots, .starts = &grid->starts, .unsorted = &grid->unsorted);
    FFX_LAUNCH_KERNEL(gpu, rank_points, count, .count = count, .cells = &grid->cells,
                      .starts = &grid->starts, .unsorted = &grid->unsorted, .order = &grid->order);
    return FFX_OK;
}

void ffx_gpu_grid_free(ffx_gpu_grid *grid)
{
    FFX_FREE_BUFFERS(&grid->starts, &grid->order, &grid->cells, &grid->slots, &grid->unsorted,
                     &grid->scan);
}
