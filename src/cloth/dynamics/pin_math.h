/* The formulas for a moving pin. The device compiles this too. */
#ifndef FFX_CLOTH_DYNAMICS_PIN_MATH_H
#define FFX_CLOTH_DYNAMICS_PIN_MATH_H

#include "math/vec.h"

/* A pin that is due within this fraction of a run after the run's end arrives in that run. */
#define FFX_ARRIVAL_TOLERANCE 1e-4

/* The velocity that takes a pin to `target` in 1 / `rate` seconds. */
static inline ffx_vec3 ffx_pin_velocity(ffx_vec3 position, ffx_vec3 residual, ffx_vec3 target,
                                        float rate)
{
    return v3_scale(v3_sub(v3_sub(target, position), residual), rate);
}

/* The reaction on a pin, in N s, when it changes its vertex's velocity from `before` to `after`. */
static inline ffx_vec3 ffx_pin_reaction(ffx_vec3 before, ffx_vec3 after, float mass)
{
    return v3_scale(v3_sub(before, after), mass);
}

#endif
