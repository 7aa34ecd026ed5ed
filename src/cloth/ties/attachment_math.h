/* Where a vertex that is attached to a collider belongs. The device compiles this too. */
#ifndef FFX_CLOTH_TIES_ATTACHMENT_MATH_H
#define FFX_CLOTH_TIES_ATTACHMENT_MATH_H

#include "bodies/colliders.h"
#include "geometry/sdf/mesh_query.h"

typedef struct ffx_attachment {
    uint32_t vertex;
    uint32_t collider; /* Its index among the cloth's own. */
    ffx_vec3 point;    /* In the shape's local frame. It serves while the shape has no facets. */
    uint32_t facet;    /* The nearest of a mesh, or FFX_BVH_NONE. */
    float weights[3];  /* Barycentric, of that facet's nearest point. */
    ffx_vec3 offset;   /* From there, in metres along the axes of ffx_facet_frame. */
} ffx_attachment;

/* In the collider's local frame, as it was last placed. */
typedef struct ffx_attached_point {
    ffx_vec3 point;
    ffx_vec3 velocity; /* From the collider's deformation. */
} ffx_attached_point;

/* Axes along a facet's first side, across that, and along its normal. They are 0 without area. */
static inline ffx_frame ffx_facet_frame(const ffx_facet *facet)
{
    const ffx_vec3 side = v3_sub(facet->corners[1], facet->corners[0]);
    const ffx_vec3 area = v3_cross(side, v3_sub(facet->corners[2], facet->corners[0]));
    const float size = v3_length(area);
    const ffx_vec3 x = v3_scale(side, size > 0 ? 1 / v3_length(side) : 0);
    const ffx_vec3 z = v3_scale(area, size > 0 ? 1 / size : 0);
    return (ffx_frame){false, facet->corners[0], x, v3_cross(z, x), z};
}

/* The angular velocity of `frame`, which is that of `facet`, whose corners have `velocities`. */
static inline ffx_vec3 ffx_facet_spin(const ffx_facet *facet, ffx_frame frame,
                                      const ffx_facet *velocities)
{
    const ffx_vec3 *c = facet->corners, *v = velocities->corners;
    const float length = v3_dot(v3_sub(c[1], c[0]), frame.x);
    const ffx_vec3 tip = ffx_frame_to_local(frame, c[2]);
    if (!(length > 0 && tip.y > 0))
        return v3_all(0);
    const ffx_vec3 slope =
        v3_scale(ffx_frame_rotate_to_local(frame, v3_sub(v[1], v[0])), 1 / length);
    const float roll = (v3_dot(v3_sub(v[2], v[0]), frame.z) - tip.x * slope.z) / tip.y;
    return ffx_frame_rotate_to_world(frame, v3(roll, -slope.z, slope.y));
}

static inline ffx_attached_point ffx_attachment_place(GLOBAL const ffx_collider *collider,
                                                      ffx_attachment attachment)
{
    GLOBAL const ffx_mesh_query *mesh = ffx_posed_mesh_query(&collider->posed);
    ffx_attached_point place = {attachment.point, v3_all(0)};
    if (!collider->posed.mesh_query || attachment.facet == FFX_BVH_NONE)
        return place;
    const ffx_facet facet = FFX_DEREF(ffx_facet, mesh->oriented.facets)[attachment.facet];
    const ffx_frame frame = ffx_facet_frame(&facet);
    const ffx_vec3 offset = ffx_frame_rotate_to_world(frame, attachment.offset);
    place.point = v3_add(ffx_facet_blend(&facet, attachment.weights), offset);
    if (mesh->velocities) {
        const ffx_facet velocities = FFX_DEREF(ffx_facet, mesh->velocities)[attachment.facet];
        place.velocity = v3_add(ffx_facet_blend(&velocities, attachment.weights),
                                v3_cross(ffx_facet_spin(&facet, frame, &velocities), offset));
    }
    return place;
}

#endif
