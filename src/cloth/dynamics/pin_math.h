/* The formulas for a moving pin. The device compiles this too. */
#ifndef FFX_CLOTH_DYNAMICS_PIN_MATH_H
#define FFX_CLOTH_DYNAMICS_PIN_MATH_H

#include "math/vec.h"

/* Of a run. A glide that ends this near to the run's end ends with it. */
#define FFX_ARRIVAL_TOLERANCE 1e-4

/* `rate` is one over the seconds in which it is to arrive. */
static inline ffx_vec3 ffx_pin_velocity(ffx_vec3 position, ffx_vec3 residual, ffx_vec3 target,
                                        float rate)
{
    return v3_scale(v3_sub(v3_sub(target, position), residual), rate);
}

/* The pin supplies the change in its own vertex's momentum. */
static inline ffx_vec3 ffx_pin_reaction(ffx_vec3 before, ffx_vec3 after, float mass)
{
    return v3_scale(v3_sub(before, after), mass);
}

#endif
