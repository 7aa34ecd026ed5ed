/* SIMD access to the fields of a sparse grid. A row takes one or two vectors, and `part` is the
 * index within the row of a vector's first lane. */
#ifndef FFX_GRID_ROW_WIDE_H
#define FFX_GRID_ROW_WIDE_H

#include "exec/parallel.h"
#include "grid/rows.h"
#include "math/wide.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare. */
#define FOR_PARTS(part)                                                                            \
    FFX_UNROLL                                                                                     \
    for (size_t part = 0; part < ROW; part += FFX_LANES)
/* NOLINTEND(bugprone-macro-parentheses) */

FFX_INLINE wide row_load(const float *field, size_t row, size_t part)
{
    return wide_load(field + row * ROW + part);
}

FFX_INLINE void row_store(float *field, size_t row, size_t part, wide value)
{
    wide_store(field + row * ROW + part, value);
}

/* The values one cell to the LOWER or UPPER side along an axis. */
FFX_INLINE wide row_beside(const float *field, const ffx_row *rows, size_t row, size_t part,
                           int axis, int side)
{
    const size_t next = rows[row].next[axis][side];
    if (axis > 0)
        return row_load(field, next, part);
    const wide shifted = wide_load(field + row * ROW + part + (side == LOWER ? -1 : 1));
    if (part != (side == LOWER ? 0 : ROW - FFX_LANES))
        return shifted;
    const wide edge = wide_set(field[next * ROW + (side == LOWER ? ROW - 1 : 0)]);
#if FFX_LANES == 8
    return side == LOWER ? __builtin_shufflevector(shifted, edge, 8, 1, 2, 3, 4, 5, 6, 7)
                         : __builtin_shufflevector(shifted, edge, 0, 1, 2, 3, 4, 5, 6, 15);
#else
    return wide_select(wide_lane_numbers() == (side == LOWER ? 0 : 3), edge, shifted);
#endif
}

/* Each cell's coordinate along an axis. */
FFX_INLINE wide_int row_coordinates(const ffx_row *row, size_t part, int axis)
{
    return (axis == 0 ? wide_lane_numbers() + (int32_t)part : (wide_int){0}) + row->cell[axis];
}

#endif
