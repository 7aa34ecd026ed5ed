/* Near a solid, the fill is uncertain: part of a cell's kernel holds no particles whether it lies
 * under the liquid or not, and the particles that do count end in steps. In moving liquid that is
 * harmless, but it would stir a pool at rest for ever. */
#ifndef FFX_FLIP_SHORE_H
#define FFX_FLIP_SHORE_H

#include "flip/solids_wide.h"

/* In cells: how far the volume under a kernel that meets a solid may be off, from sampling alone.
 */
#define SHORE_SLACK 0.17f
/* A kernel with more capacity than this meets no solid. */
#define CLEAR_CAPACITY 0.99999f
/* Speeds, as shares of sqrt(g cell_size). */
#define STILL 0.03f
#define CALM 0.5f

/* 1 where the liquid is slower than `speed`, fading to 0 at twice that. */
FFX_INLINE wide slowness(const ffx_flip *flip, size_t row, size_t part, wide speed)
{
    const wide3 velocity = wide3_load(flip->grid.velocity, row * ROW + part);
    const float unit = flip->scales.cell_size / flip->scales.ripple_time;
    return wide_clamp(2 - wide_sqrt(wide3_dot(velocity, velocity)) / (speed * unit), 0, 1);
}

#endif
