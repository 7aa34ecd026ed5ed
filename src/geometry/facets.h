/* The triangles of a posed mesh, whether it is a shell, deformed, or has a distance field. */
#ifndef FFX_GEOMETRY_FACETS_H
#define FFX_GEOMETRY_FACETS_H

#include "geometry/field.h"
#include "geometry/skin.h"
#include "geometry/solid.h"

/* A corner c of the hull's facets lies at centre + unit * c in the solid's own frame. */
typedef struct ffx_facets {
    const ffx_hull *hull;
    ffx_vec3 centre;
    float unit;
} ffx_facets;

/* In 2D the centre also holds the small shift with which distances and casts cut the mesh. */
static inline ffx_facets ffx_solid_facets(const ffx_solid *solid)
{
    const ffx_vec3 across = ffx_solid_across(solid);
    const ffx_vec3 *section = solid->dimensions == 2 ? &across : NULL;
    const ffx_vec3 own = ffx_solid_to_local(solid, solid->position);
    if (solid->skin)
        return (ffx_facets){&solid->skin->hull,
                            v3_sub(own, ffx_skin_cut(solid->skin, own, section)), 1};
    const ffx_field *field = solid->form->field;
    const ffx_vec3 placed = ffx_field_place(field, v3_sub(own, solid->form->center), section);
    return (ffx_facets){&field->hull, v3_add_scaled(own, placed, -field->cell_size),
                        field->cell_size};
}

/* A point of the world, in the frame and units of the hull's facets. */
static inline ffx_vec3 ffx_facets_from_world(ffx_facets mesh, const ffx_solid *solid,
                                             ffx_vec3 point)
{
    return v3_scale(v3_sub(ffx_solid_to_local(solid, point), mesh.centre), 1 / mesh.unit);
}

#endif
