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

/* The strain limit is a spring that an ordinary substep can just carry. Beyond this fraction of the
 * limit it is as stiff as the present substep can carry, and that gets shorter under a load. */
#define FFX_LIMIT_KNEE 0.4f

/* The share of substep `number` of `count`. A limit that stiffened at once, when the substeps get
 * shorter, would snap like a whip. */
static inline ffx_limit_share ffx_limit_share_of(ffx_limit_ramp ramp, uint32_t number,
                                                 uint32_t count)
{
    const float part = (float)(number + 1) / (float)count;
    return (ffx_limit_share){ramp.scale,
                             (ramp.first + (ramp.last - ramp.first) * part) - ramp.scale};
}

/* The impulse per unit length that shortens `span` towards `longest` in a substep of `h` seconds.
 */
FFX_INLINE wide ffx_limit_factor(wide3 span, wide longest, wide inverse_mass, float strain_limit,
                                 float h, ffx_limit_share share)
{
    const wide length = wide_sqrt(wide3_dot(span, span)), over = length - longest;
    const wide knee = longest * (FFX_LIMIT_KNEE * strain_limit / (1 + strain_limit));
    return (over * share.scale + wide_positive_part(over - knee) * share.beyond_knee) /
           (h * inverse_mass * length);
}

#endif
