/* Tells the mouth of a vessel from a hole in a solid. docs/methods/distance-fields.md has the
 * measure. */
#ifndef FFX_GEOMETRY_SDF_MOUTHS_H
#define FFX_GEOMETRY_SDF_MOUTHS_H

#include "geometry/sdf/oriented_mesh.h"

/* Sets `width` to that of the widest mouth, or to 0 if there is none. `edges` lists the edges that
 * no other facet shares, where edge 3 f + i runs from corner i of facet f to the next. */
ffx_status ffx_oriented_mesh_find_mouth(ffx_context *context, const ffx_oriented_mesh *oriented,
                                        const uint32_t *edges, size_t count, float *width);

#endif
