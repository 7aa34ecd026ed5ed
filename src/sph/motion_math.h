/* The position update of one particle. The includer supplies the wide float. The device compiles
 * this too. */
#ifndef FFX_SPH_MOTION_MATH_H
#define FFX_SPH_MOTION_MATH_H

#include "sph/model_math.h"

#define MAX_SHIFT 0.25f /* Spacings that the density solve may move a particle in a substep. */
#define FREE_FALL 0.3f  /* In free fall, other forces are under this share of gravity. */

/* A particle that reaches a wall stops moving into it. */
FFX_INLINE void stop_at_walls(wide *position, wide *velocity, float lower, float upper)
{
    const wide held = wide_clamp(*position, lower, upper);
    *velocity = wide_select((held - *position) * *velocity < 0, wide_set(0), *velocity);
    *position = held;
}

/* The velocity with which a particle is advected. After t seconds, symplectic Euler has dropped it
 * too far by g dt t / 2. Where gravity alone acts nothing is stiff, so the mean of the two
 * velocities is safe, and gives the exact parabola. `fall` is gravity times dt. */
FFX_INLINE wide3 travel_velocity(wide3 before, wide3 after, ffx_vec3 fall)
{
    const wide3 gain = wide3_sub(after, before), other = wide3_sub(gain, wide3_set(fall));
    const float inverse = 1 / max_f(FREE_FALL * FREE_FALL * v3_dot(fall, fall), 1e-30f);
    const wide in_free_fall = wide_positive_part(1 - wide3_dot(other, other) * inverse);
    return wide3_add_scaled(after, gain, -0.5f * in_free_fall);
}

FFX_INLINE void stop_inside(ffx_box interior, wide3 *position, wide3 *velocity)
{
    stop_at_walls(&position->x, &velocity->x, interior.lower.x, interior.upper.x);
    stop_at_walls(&position->y, &velocity->y, interior.lower.y, interior.upper.y);
    stop_at_walls(&position->z, &velocity->z, interior.lower.z, interior.upper.z);
}

/* Adds the density solve's `shift` to `move`, shortened to at most MAX_SHIFT spacings. */
FFX_INLINE wide3 add_shift(const ffx_sph_model *model, wide3 move, wide3 shift)
{
    const float most = MAX_SHIFT * model->spacing;
    return wide3_add_scaled(move, shift,
                            most / wide_max(wide_sqrt(wide3_dot(shift, shift)), wide_set(most)));
}

#endif
