/* SIMD access to the grid's nodes and faces. */
#ifndef FFX_GRID_GRID_WIDE_H
#define FFX_GRID_GRID_WIDE_H

#include "grid/grid.h"
#include "grid/row_wide.h"

/* Loads a face field at the LOWER or UPPER face of each cell. */
FFX_INLINE wide at_face(const ffx_grid *grid, float *const field[3], size_t row, size_t part,
                        int axis, int side)
{
    return side == LOWER ? row_load(field[axis], row, part)
                         : row_beside(field[axis], grid->rows.items, row, part, axis, UPPER);
}

FFX_INLINE wide_int is_liquid(wide level_set)
{
    return level_set < 0;
}

/* 1 / theta of the ghost fluid method (Gibou et al. 2002), where theta is the fraction of the way
 * from a liquid node to the next at which the surface lies. The arguments are their level sets. If
 * these differ by more than a cell, the surface is taken to be perpendicular to the line, and is
 * located by the two nodes' liquid volume. */
FFX_INLINE wide inverse_theta(wide liquid, wide other)
{
    const wide by_volume = 0.5f * ((1 - other) * (1 - other) - liquid * liquid) - liquid;
    const wide_int square = other - liquid > 1;
    const wide factor =
        wide_select(square, wide_set(1), other - liquid) / wide_select(square, by_volume, -liquid);
    return wide_select(is_liquid(other), wide_set(1), factor);
}

/* The signed distance to a plane surface that leaves `fraction` of a hat function in the liquid. At
 * depth d, the fraction is 1 - (1 - d)^2 / 2. */
FFX_INLINE wide distance_of_fraction(wide fraction)
{
    const wide distance = 1 - wide_sqrt(2 * wide_positive_part(wide_min(fraction, 1 - fraction)));
    return wide_select(fraction >= SURFACE_FRACTION, -distance, distance);
}

/* Each cell's distance from the domain's lower corner, in whole cells. */
FFX_INLINE wide_int cells_from_corner(const ffx_grid *grid, size_t row, size_t part, int axis)
{
    return row_coordinates(&grid->rows.items[row], part, axis) - FIRST_CELL;
}

/* The nodes whose cells end at the domain's two walls along an axis. */
FFX_INLINE wide_int is_at_wall(const ffx_grid *grid, size_t row, size_t part, int axis)
{
    const wide_int cell = cells_from_corner(grid, row, part, axis);
    return (cell == 0) | (cell == grid->frame.axes[axis].last);
}

/* Expands a row's bit mask into a mask of SIMD lanes. */
FFX_INLINE wide_int lanes_of(unsigned bits, size_t part)
{
#if FFX_LANES == 8
    return ((wide_int){1, 2, 4, 8, 16, 32, 64, 128} & (int32_t)(bits >> part)) != 0;
#else
    return ((wide_int){1, 2, 4, 8} & (int32_t)(bits >> part)) != 0;
#endif
}

/* The nodes with a collider under their hat function, which includes all virtual ones. */
FFX_INLINE wide_int is_cut(const ffx_grid *grid, size_t row, size_t part)
{
    if (grid->cut.cut_node_count == 0)
        return (wide_int){0};
    return lanes_of(row < grid->rows.regular_end ? grid->cut.cut_node_bits[row] : 0xff, part);
}

/* The cells whose neighbour on one side is cut. Virtual nodes have no such neighbours. */
FFX_INLINE wide_int is_cut_beside(const ffx_grid *grid, size_t row, size_t part, int axis, int side)
{
    if (grid->cut.cut_node_count == 0 || row >= grid->rows.regular_end)
        return (wide_int){0};
    return lanes_of(ffx_bits_beside(&grid->rows, grid->cut.cut_node_bits, row, axis, side), part);
}

#endif
