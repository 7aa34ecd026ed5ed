/* What the pressure projection and the drift correction share. */
#ifndef FFX_FLIP_PRESSURE_PRESSURE_WIDE_H
#define FFX_FLIP_PRESSURE_PRESSURE_WIDE_H

#include "flip/pressure/pressure.h"
#include "grid/grid_wide.h"

/* The nodes with the domain's wall or a collider under their hat function. */
FFX_INLINE wide_int meets_wall(const ffx_grid *grid, size_t row, size_t part)
{
    wide_int wall =
        is_cut(grid, row, part) | is_at_wall(grid, row, part, 0) | is_at_wall(grid, row, part, 1);
    return grid->frame.dimensions == 3 ? wall | is_at_wall(grid, row, part, 2) : wall;
}

static inline void copy_solution_rows(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    float *const to = flip->grid.scratch[0];
    const flip_pressure *pressure = &flip->pressure;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide value =
                row_load(pressure->poisson.solution, pressure->poisson_row_of[row], part);
            row_store(to, row, part,
                      wide_keep(is_liquid(row_load(flip->grid.level_set, row, part)), value));
        }
    }
}

/* Copies the solution to the grid's layout, in `scratch[0]`, with 0 in the air. */
static inline const float *solution_on_grid(const ffx_flip *flip)
{
    const size_t end = flip->grid.rows.end;
    ffx_parallel_for(flip->handle.context, 1, end, 2 * end, copy_solution_rows, flip);
    return flip->grid.scratch[0];
}

/* Runs a loop over the rows of the pressure equation, for a body that costs about one stencil. */
static inline void for_equation_rows(const ffx_flip *flip, void (*body)(const void *, ffx_range),
                                     const void *job)
{
    const size_t end = flip->pressure.poisson.levels[0].rows.end;
    ffx_parallel_for(flip->handle.context, 1, end, 2 * end, body, job);
}

/* Minus the pressure gradient on a face, which is the velocity that it adds. It takes the solution
 * and the level set at the face's two nodes. */
FFX_INLINE wide minus_gradient(wide lower, wide upper, wide lower_level, wide upper_level)
{
    if (!wide_bits(is_liquid(lower_level) ^ is_liquid(upper_level)))
        return lower - upper;
    return (lower - upper) *
           inverse_theta(wide_min(lower_level, upper_level), wide_max(lower_level, upper_level));
}

/* minus_gradient on a row's LOWER faces. Sets `wet` to the mask of the faces that are open and
 * beside liquid. */
FFX_INLINE wide minus_gradient_on_faces(const ffx_grid *grid, const float *solution, size_t row,
                                        size_t part, int axis, wide_int *wet)
{
    const ffx_row *rows = grid->rows.items;
    const wide upper = row_load(grid->level_set, row, part);
    const wide lower = row_beside(grid->level_set, rows, row, part, axis, LOWER);
    *wet = is_liquid(wide_min(upper, lower)) & (row_load(grid->open_area[axis], row, part) > 0);
    return wide_keep(*wet, minus_gradient(row_beside(solution, rows, row, part, axis, LOWER),
                                          row_load(solution, row, part), lower, upper));
}

FFX_INLINE bool is_wet(const ffx_grid *grid, const ffx_irregular_face *face)
{
    return min_f(grid->level_set[face->nodes[LOWER]], grid->level_set[face->nodes[UPPER]]) < 0;
}

FFX_INLINE float minus_gradient_on_irregular(const ffx_grid *grid, const float *solution,
                                             const ffx_irregular_face *face)
{
    const uint32_t lower = face->nodes[LOWER], upper = face->nodes[UPPER];
    return minus_gradient(wide_set(solution[lower]), wide_set(solution[upper]),
                          wide_set(grid->level_set[lower]), wide_set(grid->level_set[upper]))[0];
}

#endif
