/* The vertices and triangles of a shape that was made from a mesh. */
#ifndef FFX_GEOMETRY_MODEL_H
#define FFX_GEOMETRY_MODEL_H

#include "geometry/sdf/mesh_query.h"

typedef struct ffx_model {
    ffx_vec3 *made;
    ffx_vec3 *vertices;      /* As last set; NULL until the shape is deformed. */
    ffx_triangle *triangles; /* A solid's face outwards. */
    size_t vertex_count, triangle_count;
    ffx_mesh_query mesh_query; /* Empty for a solid until it is deformed. */
    uint64_t fingerprint;      /* Of the mesh. */
    uint32_t resolution;       /* Of the field, or 0. */
} ffx_model;

/* Gives a new shape its geometry. The shape is to be destroyed after a failure. */
ffx_status ffx_model_build(ffx_shape *shape, const ffx_mesh *mesh,
                           const ffx_shape_mesh_config *config);
/* Makes the zeroed `skin` that the shape has as made, or needs to be `deformed`. It is to be freed
 * after a failure too. */
ffx_status ffx_model_build_mesh_query(const ffx_shape *shape, bool deformed,
                                      ffx_mesh_query *mesh_query);
void ffx_model_free(ffx_model *model);

#endif
