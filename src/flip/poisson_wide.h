/* The stencil of the pressure equation. */
#ifndef FFX_FLIP_POISSON_WIDE_H
#define FFX_FLIP_POISSON_WIDE_H

#include "flip/poisson.h"
#include "flip/row_wide.h"

/* A level's arrays by value, so that loops keep them in registers across their stores. */
typedef struct stencil {
    const flip_row *rows;
    const float *link[3], *anchor, *inverse_diagonal;
} stencil;

enum {
    RED,
    BLACK
};

FFX_INLINE stencil stencil_of(const poisson_level *level)
{
    return (stencil){level->rows.items,
                     {level->link[0], level->link[1], level->link[2]},
                     level->anchor,
                     level->inverse_diagonal};
}

FFX_INLINE wide stencil_link(stencil a, size_t row, size_t part, int axis, int side)
{
    return side == LOWER ? row_load(a.link[axis], row, part)
                         : row_beside(a.link[axis], a.rows, row, part, axis, UPPER);
}

/* The left side of the equation. Differences first: deep pressures would cancel otherwise. */
FFX_INLINE wide stencil_apply(stencil a, const float *x, size_t row, size_t part)
{
    const wide own = row_load(x, row, part);
    wide sum = row_load(a.anchor, row, part) * own;
    FFX_UNROLL
    for (int n = 0; n < 6; n++)
        sum += stencil_link(a, row, part, n / 2, n % 2) *
               (own - row_beside(x, a.rows, row, part, n / 2, n % 2));
    return sum;
}

#endif
