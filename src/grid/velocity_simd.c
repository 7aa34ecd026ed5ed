/* Face velocities from the particles' momentum, and their extrapolation to faces
 * without particles. */
#include "grid/grid_wide.h"

static const float MIN_WEIGHT = 1e-20f; /* A face with less weight has no velocity of its own. */

static void divide_momentum(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide weight = row_load(grid->weight[axis], row, part);
                row_store(grid->velocity[axis], row, part,
                          wide_keep(weight > MIN_WEIGHT,
                                    row_load(grid->velocity[axis], row, part) / weight));
            }
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_grid_divide_momentum)(ffx_grid *grid)
{
    ffx_parallel_for(grid->context, 1, grid->rows.end, 2 * grid->rows.end, divide_momentum, grid);
}

/* Adds a node's two faces along an axis to a weighted sum of velocities, and of weights. */
static void add_known_faces(const ffx_grid *grid, size_t node, int axis, float sums[2])
{
    for (int side = LOWER; side <= UPPER; side++) {
        const size_t face = ffx_grid_neighbour_of(grid, node, 2 * axis + side).face;
        const float weight = grid->weight[axis][face];
        if (weight > MIN_WEIGHT) {
            sums[0] += weight * grid->velocity[axis][face];
            sums[1] += weight;
        }
    }
}

/* The neighbour with the most liquid volume, or else with the most open volume, or 0. */
static size_t fullest_neighbour(const ffx_grid *grid, size_t node)
{
    size_t best = 0;
    float most = 0;
    for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
        const size_t other = ffx_grid_neighbour_of(grid, node, face).node;
        const float rank = grid->volume[other] + 1e-3f * grid->open_volume[other];
        best = rank > most ? other : best;
        most = max_f(rank, most);
    }
    return best;
}

/* The first known velocity on a short walk into the liquid from the face between two nodes. The
 * walk passes open faces only, so it never reads from behind a wall. */
static float velocity_near(const ffx_grid *grid, size_t lower, size_t upper, int axis)
{
    float sums[2] = {0};
    size_t node = grid->volume[lower] + grid->open_volume[lower] >
                          grid->volume[upper] + grid->open_volume[upper]
                      ? lower
                      : upper;
    for (int walked = 0; node && walked <= grid->frame.dimensions; walked++) {
        add_known_faces(grid, node, axis, sums);
        if (sums[1] > 0)
            return sums[0] / sums[1];
        node = fullest_neighbour(grid, node);
    }
    return 0;
}

static void extrapolate_rows(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide own = row_load(grid->level_set, row, part);
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide lower =
                    row_beside(grid->level_set, grid->rows.items, row, part, axis, LOWER);
                const wide_int empty = is_liquid(wide_min(own, lower)) &
                                       (row_load(grid->open_area[axis], row, part) > 0) &
                                       (row_load(grid->weight[axis], row, part) <= MIN_WEIGHT);
                for (unsigned lanes = wide_bits(empty); lanes; lanes &= lanes - 1) {
                    const size_t cell = row * ROW + part + (size_t)__builtin_ctz(lanes);
                    grid->velocity[axis][cell] = velocity_near(
                        grid, ffx_cell_beside(&grid->rows, cell, axis, LOWER), cell, axis);
                }
            }
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_grid_extrapolate_velocity)(ffx_grid *grid)
{
    ffx_parallel_for(grid->context, 1, grid->rows.regular_end, 2 * grid->rows.end, extrapolate_rows,
                     grid);
    const size_t first = ffx_grid_first_appended(grid);
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        if (grid->weight[face->axis][first + n] <= MIN_WEIGHT)
            grid->velocity[face->axis][first + n] =
                velocity_near(grid, face->nodes[LOWER], face->nodes[UPPER], face->axis);
    }
}
