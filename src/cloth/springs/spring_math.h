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

/* What a spring does in a substep, as far as the positions decide it. Its factor is `offset` plus
 * `gain` times span_dot_velocity. Only the rate at which the length grows is damped, so rigid
 * motion is not. */
typedef struct wide_response {
    wide offset, gain;
    /* For XPBD, the length with which the substep would end if no later spring acted is
     * `end_length` plus `end_gain` times span_dot_velocity. That is the next warm start. */
    wide end_length, end_gain;
} wide_response;

/* Symplectic Euler. */
FFX_INLINE wide_response ffx_forces_response(const wide_spring *spring, float h)
{
    const wide inverse = 1 / spring->length;
    const wide tension = spring->stiffness * (spring->length - spring->rest_length);
    return (wide_response){h * inverse * tension, h * inverse * spring->damping * inverse,
                           wide_set(0), wide_set(0)};
}

/* The XPBD update (Macklin, Mueller and Chentanez 2016), with the length linearised about the start
 * of the substep. The rest of the sweep is taken to stretch the spring by `warm_start_scale` times
 * what it did in the last substep. */
FFX_INLINE wide_response ffx_xpbd_response(const wide_spring *spring, float h, wide warm_start,
                                           float warm_start_scale)
{
    const wide length = spring->length, rest = spring->rest_length;
    /* An implicit step damps by at least h k. */
    const wide damping = wide_max(spring->damping, h * spring->stiffness);
    const wide mobility = h * spring->inverse_mass;
    const wide denominator = 1.0f + damping * mobility, inverse = 1 / (length * denominator);
    /* A spring without length, whose direction is noise, gets no warm start. The clamp also
     * takes care of a NaN that a failed step left. */
    const wide remaining_stretch =
        wide_max(wide_min(length - warm_start, rest), -rest) * warm_start_scale;
    const wide offset =
        (h * spring->stiffness * (length - rest) + damping * remaining_stretch) * inverse;
    return (wide_response){offset, h * inverse * (inverse * (damping * denominator)),
                           length - offset * (length * mobility), h * inverse};
}

FFX_INLINE wide ffx_spring_factor(wide_response response, wide span_dot_velocity)
{
    return response.offset + response.gain * span_dot_velocity;
}

FFX_INLINE wide ffx_spring_end_length(wide_response response, wide span_dot_velocity)
{
    return response.end_length + response.end_gain * span_dot_velocity;
}

#endif
