/* The quads of a mesh: pairs of triangles that shear like a cell of a weave. */
#ifndef FFX_CLOTH_SPRINGS_QUADS_H
#define FFX_CLOTH_SPRINGS_QUADS_H

#include "cloth/topology.h"

#define FFX_NO_SIDE UINT32_MAX

/* The sides along which a triangle and the other half of its quad meet. Both are FFX_NO_SIDE for a
 * triangle that is in no quad. */
typedef struct ffx_diagonal {
    uint32_t own, other;
} ffx_diagonal;

/* The side that is `ahead` places after `side` in its triangle. */
static inline size_t ffx_side_after(size_t side, size_t ahead)
{
    return side - side % 3 + (side + ahead) % 3;
}

/* Where the corner that is `ahead` places after `corner` lies at rest. */
static inline ffx_vec3 ffx_rest_corner(const ffx_cloth_topology *topology, size_t corner,
                                       size_t ahead)
{
    return topology->rest_facets[corner / 3].corners[(corner + ahead) % 3];
}

/* Fills in a diagonal for each triangle. The quads are those that the mesh declares, and those that
 * were cut into triangles before it was exported. */
ffx_status ffx_find_quads(ffx_context *context, const ffx_mesh *mesh,
                          const ffx_cloth_topology *topology, ffx_diagonal *diagonals);

/* The vertices in a row, if the quads are equal rectangles whose vertices come row by row, as a
 * grid's do. Otherwise 0. */
size_t ffx_grid_columns_of_quads(const ffx_mesh *mesh, const ffx_cloth_topology *topology,
                                 const ffx_diagonal *diagonals);

#endif
