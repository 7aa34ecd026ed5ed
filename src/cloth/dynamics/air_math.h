/* The force of the air on one triangle. The device compiles this too.
 *
 * For the flow u relative to the triangle it is rho A |u| (C_n u_n + C_t u_t) / 2. The normal part
 * is both drag and lift. */
#ifndef FFX_CLOTH_DYNAMICS_AIR_MATH_H
#define FFX_CLOTH_DYNAMICS_AIR_MATH_H

#include "math/vec.h"
#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

/* The air's force on each corner of a triangle, in newtons. The force is held for `duration`
 * seconds, so force over speed is capped at the triangle's mass over that time, and fabric never
 * overtakes the air. */
FFX_INLINE wide3 ffx_air_force(const ffx_cloth_config *config, const wide3 at[3],
                               const wide3 velocity[3], wide rest_area, float duration)
{
    wide3 flow = wide3_set(config->wind);
    FFX_UNROLL
    for (int k = 0; k < 3; k++)
        flow = wide3_add_scaled(flow, velocity[k], wide_set(-1.0f / 3));
    const wide3 span = wide3_cross(wide3_sub(at[1], at[0]), wide3_sub(at[2], at[0]));
    const wide square = wide3_dot(span, span);
    const wide swept = wide_sqrt(square) * wide_sqrt(wide3_dot(flow, flow));
    const wide most = rest_area * (config->areal_density / duration);
    const wide normal = wide_min(0.25f * config->air_density * config->normal_drag * swept, most);
    const wide tangential =
        wide_min(0.25f * config->air_density * config->tangential_drag * swept, most);
    const wide across = (normal - tangential) * (wide3_dot(flow, span) / (square + 1e-36f));
    return wide3_add_scaled(wide3_scale(flow, tangential * (1.0f / 3)), span, across * (1.0f / 3));
}

#endif
