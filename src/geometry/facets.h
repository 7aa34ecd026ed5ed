/* The triangles of a posed mesh, whether it is a shell, deformed, or has a distance field. */
#ifndef FFX_GEOMETRY_FACETS_H
#define FFX_GEOMETRY_FACETS_H

#include "geometry/posed_shape.h"
#include "geometry/sdf/field.h"
#include "geometry/sdf/mesh_query.h"

/* A corner c of `oriented` lies at centre + unit * c in the shape's local frame. */
typedef struct ffx_facets {
    const ffx_oriented_mesh *oriented;
    ffx_vec3 centre;
    float unit;
} ffx_facets;

/* In 2D the centre includes the small shift of the section plane that distances and casts use. */
static inline ffx_facets ffx_posed_facets(const ffx_posed_shape *posed)
{
    const ffx_vec3 plane = ffx_posed_section_normal(posed);
    const ffx_vec3 *section = posed->dimensions == 2 ? &plane : NULL;
    const ffx_vec3 local_point = ffx_posed_to_local(posed, posed->position);
    if (posed->mesh_query)
        return (ffx_facets){&posed->mesh_query->oriented,
                            v3_sub(local_point, ffx_mesh_query_section_point(posed->mesh_query,
                                                                             local_point, section)),
                            1};
    const ffx_field *field = posed->geometry->field;
    const ffx_vec3 in_cells =
        ffx_field_to_cells(field, v3_sub(local_point, posed->geometry->center), section);
    return (ffx_facets){&field->oriented, v3_add_scaled(local_point, in_cells, -field->cell_size),
                        field->cell_size};
}

/* Transforms a point from the world into the frame and units of mesh.oriented. */
static inline ffx_vec3 ffx_facets_from_world(ffx_facets mesh, const ffx_posed_shape *posed,
                                             ffx_vec3 point)
{
    return v3_scale(v3_sub(ffx_posed_to_local(posed, point), mesh.centre), 1 / mesh.unit);
}

#endif
