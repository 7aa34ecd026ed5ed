/* Transfers for a single point beside a wall, which keep to its own side. */
#ifndef FFX_GRID_CUT_CELLS_INTERPOLATION_H
#define FFX_GRID_CUT_CELLS_INTERPOLATION_H

#include "grid/grid.h"

/* In cells: a face that a wall cuts has the velocity of liquid that is up to this far from it. */
#define WALL_LAYER 0.35f

/* The piece that a point lies in. */
typedef struct ffx_place {
    uint32_t element; /* 0 if none is near a collider. */
    uint8_t piece;
    /* The point lies just outside that element, in a sliver of the next that has no sample. */
    bool displaced;
    uint8_t nearness; /* To the piece's wall, if that is fairly flat: 255 on it, and 0 from
                         WALL_LAYER. */
} ffx_place;

/* For a point in a cut element. `inside` is its offset from corner 0, in cells. Safe on workers. */
ffx_place ffx_grid_locate(const ffx_grid *grid, const ffx_colliders *colliders, uint32_t element,
                          ffx_vec3 inside, ffx_vec3 point);

/* Whether the nodes that are placed round the point are not all its own. */
static inline bool ffx_place_is_irregular(const ffx_grid *grid, ffx_place place)
{
    return place.displaced ||
           (grid->cut.virtual_count > 0 && grid->cut.has_virtual[place.element] >> place.piece & 1);
}

/* Trilinear weights. Index 0 stands for a node or face that the point's side lacks. */
typedef struct ffx_stencil {
    uint32_t nodes[8], faces[3][8];
    float node_weights[8], face_weights[3][8];
} ffx_stencil;

void ffx_grid_stencil(const ffx_grid *grid, ffx_place place, ffx_vec3 point, ffx_stencil *stencil);

#endif
