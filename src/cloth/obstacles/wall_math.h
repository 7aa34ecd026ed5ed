/* The contact of a vertex with a wall of the liquid's domain. The device compiles this too. */
#ifndef FFX_CLOTH_OBSTACLES_WALL_MATH_H
#define FFX_CLOTH_OBSTACLES_WALL_MATH_H

#include "cloth/obstacles/pinch_math.h"

/* Whether a vertex needs a contact with the wall normal . p = level, which it then fills in. Cloth
 * that starts beyond the wall stays free. */
static inline bool ffx_meets_wall(ffx_vec3 normal, float level, float thickness, ffx_vec4 start,
                                  uint32_t *flags, bool again, ffx_vec3 *motion,
                                  ffx_found_contact *contact)
{
    const float separation = v3_dot(normal, start.xyz) - level - thickness;
    const float height = separation + v3_dot(normal, *motion);
    if (!(height <= thickness && separation >= -2 * thickness && start.w > 0) ||
        !ffx_is_searched(*flags, again))
        return false;
    if (!again) {
        *motion = v3_add_scaled(*motion, normal, max_f(-height, 0));
        *flags = ffx_flags_with_contact(*flags, normal, separation, thickness);
    }
    contact->kind = FFX_CONTACT_VERTEX;
    contact->count = 1;
    contact->weight[0] = 1;
    contact->normal = normal;
    contact->separation = separation;
    return true;
}

#endif
