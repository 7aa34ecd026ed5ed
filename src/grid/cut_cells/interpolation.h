/* Interpolation at a point beside a collider, from the nodes and faces on the point's side only. */
#ifndef FFX_GRID_CUT_CELLS_INTERPOLATION_H
#define FFX_GRID_CUT_CELLS_INTERPOLATION_H

#include "grid/grid.h"

/* In cells: a face that a wall cuts holds the mean velocity of liquid up to this far from
 * the wall. */
#define WALL_LAYER 0.35f

/* The element and the piece that a point lies in. */
typedef struct ffx_location {
    uint32_t element; /* 0 if no collider is near. */
    uint8_t piece;
    /* The point lies just outside that element, in a sliver of the next one that has no sample. */
    bool displaced;
    /* How near the point is to the piece's wall: 255 on it, and 0 from WALL_LAYER on. It is also 0
     * if the wall is not fairly flat, or is beside a rim. */
    uint8_t nearness;
} ffx_location;

/* Locates a point in a cut element. `inside` is its offset from corner 0, in cells. Safe on
 * workers. */
ffx_location ffx_grid_locate(const ffx_grid *grid, const ffx_colliders *colliders, uint32_t element,
                             ffx_vec3 inside, ffx_vec3 point);

/* Whether a point needs ffx_grid_cut_weights, because not all the regular nodes around it are on
 * its side. */
static inline bool ffx_location_is_irregular(const ffx_grid *grid, ffx_location location)
{
    return location.displaced || (grid->cut.virtual_count > 0 &&
                                  grid->cut.has_virtual[location.element] >> location.piece & 1);
}

/* Trilinear weights. Index 0 stands for a node or face that the point's side lacks. */
typedef struct ffx_cut_weights {
    uint32_t nodes[8], faces[3][8];
    float node_weights[8], face_weights[3][8];
} ffx_cut_weights;

void ffx_grid_cut_weights(const ffx_grid *grid, ffx_location location, ffx_vec3 point,
                          ffx_cut_weights *weights);

#endif
