/* Closes the holes of a solid mesh with triangles between their rims' own vertices, so that the
 * distance is continuous across them, and the caps follow a mesh that deforms. */
#ifndef FFX_GEOMETRY_SDF_CAPS_H
#define FFX_GEOMETRY_SDF_CAPS_H

#include "geometry/sdf/oriented_mesh.h"

typedef struct ffx_mesh_boundary {
    const ffx_vec3 *vertices;
    const uint32_t *welded; /* Per vertex: the first vertex at the same position. */
    size_t vertex_count;
    const uint32_t *edges; /* Those that no other facet shares, numbered as in mouths.h. */
    size_t edge_count;
} ffx_mesh_boundary;

/* Appends the caps to `oriented`, and rebuilds its BVH. Cracks, fins and rims that are far from
 * flat stay open. `sealed` gets whether every edge of the boundary is now shared with a cap. */
ffx_status ffx_oriented_mesh_cap_holes(ffx_context *context, ffx_oriented_mesh *oriented,
                                       const ffx_mesh_boundary *boundary, bool *sealed);

/* Sets `volume` to what closing the holes, flat or not, would add to the facets' signed volume
 * about `origin`. The mesh may face either way. */
ffx_status ffx_oriented_mesh_measure_holes(ffx_context *context, const ffx_oriented_mesh *oriented,
                                           const ffx_mesh_boundary *boundary, ffx_vec3 origin,
                                           double *volume);

#endif
