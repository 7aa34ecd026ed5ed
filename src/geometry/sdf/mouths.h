/* Tells the mouth of a vessel from a hole in a solid. docs/methods/distance-fields.md has the
 * measure. */
#ifndef FFX_GEOMETRY_SDF_MOUTHS_H
#define FFX_GEOMETRY_SDF_MOUTHS_H

#include "geometry/sdf/oriented_mesh.h"

/* An edge borders a crack, and no opening, if the surface goes on within about this share of the
 * edge's length. */
#define FFX_CRACK (1.0f / 16)

/* The facet in which the surface goes on beyond an edge, or FFX_BVH_NONE at an opening. Edge
 * 3 f + i runs from corner i of facet f to the next. */
uint32_t ffx_oriented_mesh_facet_beyond(const ffx_oriented_mesh *oriented, uint32_t edge);

/* Sets `width` to that of the widest mouth, or to 0 if there is none. `edges` lists the edges that
 * no other facet shares. */
ffx_status ffx_oriented_mesh_find_mouth(ffx_context *context, const ffx_oriented_mesh *oriented,
                                        const uint32_t *edges, size_t count, float *width);

#endif
