/* The formulas for one spring. The device compiles this too.
 *
 * `h` is the substep. An impulse is in N s and pulls the ends together; a factor is an impulse over
 * the spring's length. The span is the vector from end a to end b, and `span_dot_velocity` its dot
 * product with the velocity of b relative to a. */
#ifndef FFX_CLOTH_SPRINGS_SPRING_MATH_H
#define FFX_CLOTH_SPRINGS_SPRING_MATH_H

#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

/* A spring shorter than this, in metres, has no direction. */
#define FFX_SPRING_LEAST_LENGTH 1e-12f

typedef struct wide_spring {
    wide rest_length, stiffness, damping;
    wide length;
    wide inverse_mass; /* The sum of the inverse masses of the two ends. */
} wide_spring;

FFX_INLINE wide ffx_spring_length(wide3 span)
{
    return wide_max(wide_sqrt(wide3_dot(span, span)), wide_set(FFX_SPRING_LEAST_LENGTH));
}

/* The tension in newtons. Only the rate at which the length grows is damped, so rigid motion is
 * not. */
FFX_INLINE wide ffx_spring_tension(const wide_spring *spring, wide rate, wide damping)
{
    return spring->stiffness * (spring->length - spring->rest_length) + damping * rate;
}

/* The impulse per unit length for symplectic Euler. `inverse` is one over the length. */
FFX_INLINE wide ffx_forces_factor(const wide_spring *spring, float h, wide span_dot_velocity,
                                  wide inverse)
{
    return ffx_spring_tension(spring, span_dot_velocity * inverse, spring->damping) * h * inverse;
}

/* The damping in N s/m, but at least the numerical damping h k of an implicit step. */
FFX_INLINE wide ffx_xpbd_damping(const wide_spring *spring, float h)
{
    return wide_max(spring->damping, h * spring->stiffness);
}

FFX_INLINE wide ffx_xpbd_denominator(const wide_spring *spring, float h)
{
    return 1.0f + h * ffx_xpbd_damping(spring, h) * spring->inverse_mass;
}

/* The XPBD update (Macklin, Mueller and Chentanez 2016), with the length linearised about the start
 * of the substep. `inverse` is one over the length times ffx_xpbd_denominator. `*warm_start` is the
 * length that a substep would end with if no later spring acted: the last substep's on entry, and
 * this one's on return. The rest of the sweep is taken to stretch the spring by `warm_start_scale`
 * times what it did in the last substep. */
FFX_INLINE wide ffx_xpbd_factor(const wide_spring *spring, float h, wide span_dot_velocity,
                                wide inverse, float warm_start_scale, wide *warm_start)
{
    const wide damping = ffx_xpbd_damping(spring, h), rest = spring->rest_length;
    const wide rate = span_dot_velocity * (inverse * ffx_xpbd_denominator(spring, h));
    /* A spring without length, whose direction is noise, gets no warm start. The clamp also
     * takes care of a NaN that a failed step left. */
    const wide remaining_stretch =
        wide_max(wide_min(spring->length - *warm_start, rest), -rest) * warm_start_scale;
    const wide factor =
        (h * ffx_spring_tension(spring, rate, damping) + damping * remaining_stretch) * inverse;
    *warm_start = spring->length + h * (rate - factor * spring->length * spring->inverse_mass);
    return factor;
}

#endif
