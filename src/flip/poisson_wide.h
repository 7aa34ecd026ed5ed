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

/* The value that satisfies each cell's equation, given its neighbours. */
FFX_INLINE wide stencil_solve_cell(stencil a, const float *x, const float *b, size_t row,
                                   size_t part)
{
    wide sum = row_load(b, row, part);
    FFX_UNROLL
    for (int n = 0; n < 6; n++)
        sum += stencil_link(a, row, part, n / 2, n % 2) *
               row_beside(x, a.rows, row, part, n / 2, n % 2);
    return sum * row_load(a.inverse_diagonal, row, part);
}

FFX_INLINE wide_int has_colour(const flip_row *row, int colour)
{
    static const uint32_t alternating[ROW + 1] = {~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u};
    return wide_load_int(alternating + ((row->cell[1] + row->cell[2] + colour) & 1));
}

/* Half a Gauss-Seidel sweep. It copies the other colour, so that no row waits for the last. */
FFX_INLINE void stencil_relax(const ffx_context *context, const poisson_level *level, float *to,
                              const float *from, int colour, float over_relaxation)
{
    const stencil a = stencil_of(level);
    const float *b = level->b;
    FFX_PARALLEL_FOR(context, 2 * level->rows.end, firstprivate(a, b, to, from))
    for (size_t row = 1; row < level->rows.end; row++) {
        const wide_int mine = has_colour(&a.rows[row], colour);
        FOR_PARTS (part) {
            const wide old = row_load(from, row, part);
            wide new = stencil_solve_cell(a, from, b, row, part);
            if (over_relaxation != 1)
                new = old + over_relaxation *(new - old);
            row_store(to, row, part, wide_select(mine, new, old));
        }
    }
}

#endif
