/* Near a solid, the fill is uncertain: part of a cell's kernel holds no particles whether it lies
 * under the liquid or not, and the particles that do count end in steps. In moving liquid that is
 * harmless, but it would stir a pool at rest for ever. */
#ifndef FFX_FLIP_SHORE_H
#define FFX_FLIP_SHORE_H

#include "flip/flip.h"
#include "flip/row_wide.h"

/* In cells: how far the volume under a kernel that meets a solid may be off, from sampling alone.
 */
#define SHORE_SLACK 0.12f
/* Liquid is calm below this share of sqrt(g cell_size). */
#define CALM 0.03f
/* A kernel with more capacity than this meets no solid. */
#define CLEAR_CAPACITY 0.99999f

/* 1 where a cell meets a solid and the liquid is calm, fading to 0 at twice that speed. */
FFX_INLINE wide calm_shore(const ffx_flip *flip, size_t row, size_t part)
{
    const flip_grid *grid = &flip->grid;
    const wide capacity = row_load(grid->capacity, row, part);
    const wide3 velocity = wide3_load(grid->velocity, row * ROW + part);
    const float calm_speed = CALM * flip->scales.cell_size / flip->scales.ripple_time;
const wide calm =
        wide_clamp(2 - wide_sqrt(wide3_dot(velocity, velocity)) / calm_speed, 0, 1);
    return wide_keep((capacity > 0) & (capacity < CLEAR_CAPACITY), calm);
}

#endif
