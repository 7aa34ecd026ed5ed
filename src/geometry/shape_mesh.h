/* The vertices and triangles of a shape that was made from a mesh. */
#ifndef FFX_GEOMETRY_SHAPE_MESH_H
#define FFX_GEOMETRY_SHAPE_MESH_H

#include "geometry/sdf/mesh_query.h"

typedef struct ffx_shape_mesh {
    ffx_vec3 *rest_vertices; /* As the shape was created. */
    ffx_vec3 *vertices;      /* As last set by the caller; NULL until the shape is deformed. */
    ffx_triangle *triangles; /* In a solid, they face outwards, and include the holes' caps. */
    size_t vertex_count, triangle_count;
    ffx_mesh_query mesh_query; /* Empty for a solid until it is deformed. */
    uint64_t fingerprint;      /* From ffx_mesh_fingerprint. */
    uint32_t resolution;       /* Of the distance field, or 0 for a shell. */
} ffx_shape_mesh;

/* Gives a new shape its geometry. The shape is to be destroyed after a failure. */
ffx_status ffx_shape_mesh_build(ffx_shape *shape, const ffx_mesh *mesh,
                                const ffx_shape_mesh_config *config);
/* Builds the zeroed `mesh_query` that the shape needs as it was created, or once it is `deformed`.
 * A rigid solid needs none, as it has a distance field. Free it after a failure too. */
ffx_status ffx_shape_mesh_build_query(const ffx_shape *shape, bool deformed,
                                      ffx_mesh_query *mesh_query);
void ffx_shape_mesh_free(ffx_shape_mesh *shape_mesh);

#endif
