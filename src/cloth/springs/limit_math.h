/* The strain limit of one spring. The device compiles this too. */
#ifndef FFX_CLOTH_SPRINGS_LIMIT_MATH_H
#define FFX_CLOTH_SPRINGS_LIMIT_MATH_H

#include "cloth/springs/limit.h"
#include "cloth/springs/spring_math.h"

/* The length that the strain limit allows. */
FFX_INLINE wide ffx_spring_max_length(wide rest_length, float strain_limit)
{
    return rest_length * (1.0f + strain_limit) + FFX_SPRING_LEAST_LENGTH;
}

/* Whether the strain limit acts on a spring that would end the substep with `span`. */
FFX_INLINE wide_int ffx_limit_acts(wide3 span, wide longest, wide inverse_mass)
{
    return (wide3_dot(span, span) > longest * longest) & (inverse_mass > 0);
}

/* The impulse per unit length that shortens `span` towards `longest` in a substep of `h` seconds.
 */
FFX_INLINE wide ffx_limit_factor(wide3 span, wide longest, wide inverse_mass, float h,
                                 ffx_limit_share share)
{
    const wide length = wide_sqrt(wide3_dot(span, span)), over = length - longest;
    return (over * share.scale +
            wide_positive_part(over - longest * share.knee) * share.beyond_knee) /
           (h * inverse_mass * length);
}

#endif
