/* The grid's frame, open fractions and storage. */
#include "grid/grid.h"

#include "core/memory.h"
#include "grid/cut_cells/brick.h"

ffx_grid_frame ffx_grid_frame_of(int dimensions, float cell_size, ffx_vec3 origin,
                                 const float extent[3])
{
    ffx_grid_frame frame = {.dimensions = dimensions,
                            .cell_size = cell_size,
                            .axes[2] = {.extent = 1, .last_width = 1}};
    for (int axis = 0; axis < dimensions; axis++) {
        /* A sliver of a cell at the upper wall joins the cell before it. */
        const double wall = WALL_SAMPLE + SAMPLES * fmin(extent[axis], 1e8);
        const int32_t last_sample = max_i((int32_t)ceil(wall) - 1, FIRST_SAMPLE);
        const int32_t last = max_i(last_sample, 0) / SAMPLES;
        frame.axes[axis] = (ffx_grid_axis){v3_get(origin, axis), extent[axis], last,
                                           extent[axis] - (float)last, last_sample};
    }
    return frame;
}

ffx_status ffx_grid_find_open_fractions(ffx_grid *grid)
{
    FFX_TRY(ffx_grid_number_nodes(grid));
    FFX_TRY(ffx_rows_reserve(grid->context, &grid->rows, grid->fields, FFX_COUNT_OF(grid->fields)));
    FFX_DISPATCH(grid->context, ffx_grid_mark_walls)(grid);
    ffx_grid_set_cut_fractions(grid);
    return FFX_OK;
}

ffx_vec3 ffx_grid_velocity_at(const ffx_grid *grid, size_t node)
{
    float mean[3] = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const ffx_grid_neighbour lower = ffx_grid_neighbour_of(grid, node, 2 * axis + LOWER);
        const ffx_grid_neighbour upper = ffx_grid_neighbour_of(grid, node, 2 * axis + UPPER);
        const float *velocity = grid->velocity[axis];
        mean[axis] = (lower.open * velocity[lower.face] + upper.open * velocity[upper.face]) /
                     max_f(lower.open + upper.open, 1e-6f);
    }
    return v3(mean[0], mean[1], mean[2]);
}

void ffx_grid_free(ffx_grid *grid)
{
    ffx_rows_free(&grid->rows);
    for (size_t field = 0; field < FFX_COUNT_OF(grid->fields); field++)
        ffx_free(grid->fields[field]);
    ffx_cut_cells_free(&grid->cut);
    ffx_free(grid->pocket_queue);
    ffx_free(grid->waterline_queue);
    ffx_free(grid->waterline_masks[0]);
    ffx_free(grid->waterline_masks[1]);
}
