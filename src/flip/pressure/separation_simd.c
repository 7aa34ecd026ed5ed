/* Lets liquid separate from walls. At a wall the pressure is not negative, the liquid does not move
 * into it, and one of the two is 0 (Batty, Bertails and Bridson 2007). An active set method solves
 * this complementarity problem: the pressure of a released node is held at 0. */
#include "flip/pressure/pressure_wide.h"

/* In cells of hydrostatic head: a negative pressure up to this counts as an error of the surface's
 * height, and releases no node. */
static const float TOLERATED_SUCTION = 0.05f;

/* Updates the active set in a range of rows. Returns whether any node has changed. */
static uint64_t update_rows(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    const flip_pressure *pressure = &flip->pressure;
    const poisson_level *level = &pressure->poisson.levels[0];
    const float tolerance =
        TOLERATED_SUCTION * flip_wave_speed(flip) * flip->dt / flip->scales.wave_time;
    bool changed = false;
    for (size_t unknowns = rows.begin; unknowns < rows.end; unknowns++) {
        FOR_PARTS (part) {
            const wide p = row_load(pressure->poisson.solution, unknowns, part);
            const wide released = row_load(pressure->released, unknowns, part);
            const wide_int pulls = (released == 0) & (p < -tolerance) &
                                   (row_load(level->inverse_diagonal, unknowns, part) > 0) &
                                   meets_wall(&flip->grid, pressure->grid_row_of[unknowns], part);
            const wide_int runs_in = (released > 0) & (p * RELEASED_DIAGONAL > tolerance);
            row_store(level->x, unknowns, part, wide_keep(pulls, -p));
            if (!wide_bits(pulls | runs_in))
                continue;
            const wide step = wide_keep(pulls, wide_set(1)) - wide_keep(runs_in, wide_set(1));
            const wide diagonal = row_load(level->dirichlet, unknowns, part);
            row_store(pressure->released, unknowns, part, released + step);
            row_store(level->dirichlet, unknowns, part, diagonal + RELEASED_DIAGONAL * step);
            if (pressure->poisson.multigrid)
                row_store(level->b, unknowns, part,
                          row_load(level->b, unknowns, part) - RELEASED_DIAGONAL * step * p);
            changed = true;
        }
    }
    return changed;
}

bool FFX_SIMD_FUNCTION(ffx_flip_update_separation)(ffx_flip *flip)
{
    const size_t end = flip->pressure.poisson.levels[0].rows.end;
    return ffx_parallel_count(flip->handle.context, 1, end, 2 * end, update_rows, flip) > 0;
}
