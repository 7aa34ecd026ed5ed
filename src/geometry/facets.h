/* The triangles of a posed mesh, whether it is a shell, deformed, or has a distance field. */
#ifndef FFX_GEOMETRY_FACETS_H
#define FFX_GEOMETRY_FACETS_H

#include "geometry/posed_shape.h"
#include "geometry/sdf/field.h"
#include "geometry/sdf/mesh_query.h"

/* A corner c of the hull's facets lies at centre + unit * c in the solid's own frame. */
typedef struct ffx_facets {
    const ffx_oriented_mesh *oriented;
    ffx_vec3 centre;
    float unit;
} ffx_facets;

/* In 2D the centre also holds the small shift with which distances and casts cut the mesh. */
static inline ffx_facets ffx_posed_facets(const ffx_posed_shape *posed)
{
    const ffx_vec3 across = ffx_posed_across(posed);
    const ffx_vec3 *section = posed->dimensions == 2 ? &across : NULL;
    const ffx_vec3 own = ffx_posed_to_local(posed, posed->position);
    if (posed->mesh_query)
        return (ffx_facets){&posed->mesh_query->oriented,
                            v3_sub(own, ffx_mesh_query_cut(posed->mesh_query, own, section)), 1};
    const ffx_field *field = posed->geometry->field;
    const ffx_vec3 placed = ffx_field_place(field, v3_sub(own, posed->geometry->center), section);
    return (ffx_facets){&field->oriented, v3_add_scaled(own, placed, -field->cell_size),
                        field->cell_size};
}

/* A point of the world, in the frame and units of the hull's facets. */
static inline ffx_vec3 ffx_facets_from_world(ffx_facets mesh, const ffx_posed_shape *posed,
                                             ffx_vec3 point)
{
    return v3_scale(v3_sub(ffx_posed_to_local(posed, point), mesh.centre), 1 / mesh.unit);
}

#endif
