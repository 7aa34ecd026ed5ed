/* The 7-point stencil of the pressure equation, in SIMD. */
#ifndef FFX_GRID_MULTIGRID_POISSON_WIDE_H
#define FFX_GRID_MULTIGRID_POISSON_WIDE_H

#include "grid/multigrid/poisson.h"
#include "grid/row_wide.h"

/* A level's arrays by value, so that loops keep them in registers across their stores. */
typedef struct stencil {
    const ffx_row *rows;
    const float *off_diagonal[3], *dirichlet, *inverse_diagonal;
} stencil;

enum {
    RED,
    BLACK
};

FFX_INLINE stencil stencil_of(const poisson_level *level)
{
    return (stencil){level->rows.items,
                     {level->off_diagonal[0], level->off_diagonal[1], level->off_diagonal[2]},
                     level->dirichlet,
                     level->inverse_diagonal};
}

FFX_INLINE wide stencil_off_diagonal(stencil a, size_t row, size_t part, int axis, int side)
{
    return side == LOWER ? row_load(a.off_diagonal[axis], row, part)
                         : row_beside(a.off_diagonal[axis], a.rows, row, part, axis, UPPER);
}

/* The stencil's part of the product A x. It takes differences first, because the large pressures at
 * depth would cancel and lose precision. */
FFX_INLINE wide stencil_apply(stencil a, const float *x, size_t row, size_t part)
{
    const wide own = row_load(x, row, part);
    wide sum = row_load(a.dirichlet, row, part) * own;
    FFX_UNROLL
    for (int n = 0; n < 6; n++)
        sum += stencil_off_diagonal(a, row, part, n / 2, n % 2) *
               (own - row_beside(x, a.rows, row, part, n / 2, n % 2));
    return sum;
}

#endif
