/* The eight elements around a cut node. Internal to grid/cut_cells. */
#ifndef FFX_GRID_CUT_CELLS_CUT_NODES_H
#define FFX_GRID_CUT_CELLS_CUT_NODES_H

#include "grid/grid.h"

enum {
    DOMAIN_WALL_CASES = 64 /* The values of a cut node's `domain_walls`. */
};

/* The integrals of the hat functions over the elements around a cut node, if they are not cut. They
 * are 0 for an element that the domain lacks. */
typedef struct ffx_hat_integrals {
    float of[3][2][2]; /* Along each axis: by the element's side of the node, and by corner. */
    float own[8];      /* By element: the integral of the cut node's own hat function. */
    float face[8][3];  /* By element and axis: `own` plus the integral for the next node. */
} ffx_hat_integrals;

/* The index of the copy of `cell` that holds a piece of its element number `element`, or 0. */
static inline uint32_t ffx_node_of_piece(const ffx_grid *grid, size_t cell, int element, int piece)
{
    if (!ffx_grid_is_cut(grid, cell))
        return cell < ROW ? 0 : (uint32_t)cell;
    const ffx_cut_node *cut_node = ffx_cut_node_at(&grid->cut, cell);
    const uint8_t copy = cut_node->copy_of[element][piece];
    return copy == NO_COPY ? 0 : cut_node->nodes[copy];
}

/* rims.c. Whether a copy wraps around a thin wall's rim. `hits` counts its blocked links, and
 * `normals` is the sum of their normals. */
bool ffx_copy_is_at_rim(const ffx_cut_cells *cut, const ffx_cut_node *cut_node, uint32_t copy,
                        ffx_vec3 normals, float hits);
/* The open area that a piece's unbroken lines along `axis` give to a cut node's face. */
float ffx_open_along_lines(const ffx_piece *piece, const ffx_hat_integrals *integrals, int element,
                           int axis);

#endif
