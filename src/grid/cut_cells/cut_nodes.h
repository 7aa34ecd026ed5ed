/* The eight elements round a site, between the files that read them. */
#ifndef FFX_GRID_CUT_CELLS_CUT_NODES_H
#define FFX_GRID_CUT_CELLS_CUT_NODES_H

#include "grid/grid.h"

enum {
    SITE_KINDS = 64 /* By the domain's walls that it is at. */
};

/* The integrals of the hats over the elements round a site, if they are not cut. They are 0 for an
 * element that the domain lacks. */
typedef struct ffx_hat_lengths {
    float of[3][2][2]; /* Along each axis, by the element's side of the site, and by corner. */
    float own[8];      /* Of the site's own hat, by element. */
    float face[8][3];  /* Of that and its neighbour's along each axis. */
} ffx_hat_lengths;

/* The node that a cell has for a piece of its element number `element`, or 0. */
static inline uint32_t ffx_node_of_piece(const ffx_grid *grid, size_t cell, int element, int piece)
{
    if (!ffx_grid_is_cut(grid, cell))
        return cell < ROW ? 0 : (uint32_t)cell;
    const ffx_site *site = ffx_site_at(&grid->cut, cell);
    const uint8_t copy = site->copy_of[element][piece];
    return copy == NO_COPY ? 0 : site->nodes[copy];
}

/* rims.c. `normals` is the sum of those of the copy's blocked links, whose number is `hits`. */
bool ffx_copy_is_at_rim(const ffx_cut_cells *cut, const ffx_site *site, uint32_t copy,
                        ffx_vec3 normals, float hits);
/* What the whole lines of a piece of a site's element give to the site's face along an axis. */
float ffx_open_along_lines(const ffx_piece *piece, const ffx_hat_lengths *lengths, int element,
                           int axis);

#endif
