/* The force of the air on one triangle. */
#ifndef FFX_CLOTH_AIR_LAW_H
#define FFX_CLOTH_AIR_LAW_H

#include "core/vec.h"

/* `flow` is the air's velocity relative to the triangle, and `span` the cross product of two of its
 * sides, in either order. The force is rho A |u| (C_n u_n + C_t u_t) / 2; the normal part is both
 * drag and lift. `most` (kg/s) caps force over speed, so that fabric never overtakes the air. */
static inline ffx_vec3 ffx_air_force(ffx_vec3 flow, ffx_vec3 span, float air_density,
                                     float normal_drag, float tangential_drag, float most)
{
    const ffx_vec3 normal = v3_unit(span);
    const ffx_vec3 across = v3_scale(normal, v3_dot(normal, flow));
    const float scale = 0.25f * air_density * v3_length(span) * v3_length(flow);
    return v3_add(v3_scale(across, min_f(scale * normal_drag, most)),
                  v3_scale(v3_sub(flow, across), min_f(scale * tangential_drag, most)));
}

#endif
