/* A collider's own copy of a deforming mesh, whose vertices move linearly through a step. */
#ifndef FFX_BODIES_DEFORMING_MESH_H
#define FFX_BODIES_DEFORMING_MESH_H

#include "geometry/shape.h"

typedef struct ffx_deforming_mesh {
    ffx_mesh_query mesh_query; /* As last placed. Its BVH bounds the previous placement too. */
    ffx_vec3 *start;           /* The vertices where the last step left them. */
    ffx_vec3 *vertices;        /* Scratch. */
    ffx_box bounds;            /* Contains the vertices throughout the step. */
    float speed;               /* Of the fastest vertex, in m/s. If 0, `mesh_query` is unused. */
    /* Fractions of the step. The BVH's boxes hold the facets throughout a window of time, so that
     * most substeps need no refit. */
    double placed, window_start, window_end, window_length;
    ffx_facet *window_facets; /* Scratch: the facets at the window's end. */
    uint64_t placements;      /* How often it has been placed. */
} ffx_deforming_mesh;

/* The mesh starts at the shape's rest vertices. Its BVH is built from those too, so that results do
 * not depend on when it was created. */
ffx_status ffx_deforming_mesh_create(ffx_context *context, const ffx_shape *shape,
                                     ffx_deforming_mesh **deforming_mesh);
/* Plans the motion to the vertices of a shape that has been deformed. With `jump` the mesh starts
 * there. `few_casts` is as in ffx_colliders. It creates *deforming_mesh if that is NULL. Destroy
 * the mesh after a failure too. */
ffx_status ffx_deforming_mesh_begin(ffx_context *context, ffx_deforming_mesh **deforming_mesh,
                                    const ffx_shape *shape, double duration, bool jump,
                                    bool few_casts);
/* Moves the facets to a fraction of the step. */
void ffx_deforming_mesh_place(ffx_deforming_mesh *deforming_mesh, const ffx_shape *shape,
                              double fraction);
/* Makes the vertices at this fraction the start of the next step. */
void ffx_deforming_mesh_end(ffx_deforming_mesh *deforming_mesh, const ffx_shape *shape,
                            double fraction);
void ffx_deforming_mesh_destroy(ffx_deforming_mesh *deforming_mesh);

static inline bool ffx_deforming_mesh_is_moving(const ffx_deforming_mesh *deforming_mesh)
{
    return deforming_mesh && deforming_mesh->speed > 0;
}

#endif
