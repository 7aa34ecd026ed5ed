/* Where a vertex that is attached to a collider belongs. The device compiles this too. */
#ifndef FFX_CLOTH_TIES_ATTACHMENT_MATH_H
#define FFX_CLOTH_TIES_ATTACHMENT_MATH_H

#include "bodies/colliders.h"

typedef struct ffx_attachment {
    uint32_t vertex;
    uint32_t collider; /* Its index among the cloth's own. */
    ffx_vec3 point;    /* In the shape's local frame. */
} ffx_attachment;

/* In the collider's local frame, as it was last placed. */
typedef struct ffx_attached_point {
    ffx_vec3 point;
    ffx_vec3 velocity; /* From the collider's deformation. */
} ffx_attached_point;

static inline ffx_attached_point ffx_attachment_place(GLOBAL const ffx_collider *collider,
                                                      ffx_attachment attachment)
{
    (void)collider;
    return (ffx_attached_point){attachment.point, v3_all(0)};
}

#endif
