/* Wide access to what the walls and colliders leave of the cells. */
#ifndef FFX_FLIP_SOLIDS_WIDE_H
#define FFX_FLIP_SOLIDS_WIDE_H

#include "flip/flip.h"
#include "flip/row_wide.h"

/* flip_kernel_outside, wide. */
FFX_INLINE wide kernel_outside(wide distance)
{
    const wide t = wide_clamp(distance, -1, 1);
    return 0.5f + t - 0.5f * t * wide_abs(t);
}

FFX_INLINE wide open_share(const flip_grid *grid, size_t row, size_t part, int axis, int side)
{
    return side == LOWER ? row_load(grid->open[axis], row, part)
                         : row_beside(grid->open[axis], grid->rows.items, row, part, axis, UPPER);
}

FFX_INLINE wide_int meets_collider(const ffx_flip *flip, size_t row, size_t part)
{
    return flip->colliders.count > 0 ? row_load(flip->solids.distance, row, part) < 1
                                     : (wide_int){0};
}

#endif
