/* The stress of surface tension, and the forces between particles. The includer supplies the wide
 * float. The device compiles this too. */
#ifndef FFX_SPH_TENSION_STRESS_MATH_H
#define FFX_SPH_TENSION_STRESS_MATH_H

#include "sph/tension/tension_math.h"

/* Floors on two divisors, for spray and films, whose few neighbours give no reliable stress. */
#define MIN_COLOUR 0.5f
#define LEAST_DEPTH2 0.1f /* The second moment along the normal, in squared kernel radii. */

FFX_INLINE wide nearness2_of(wide distance2, float range)
{
    return wide_positive_part(1 - distance2 * (1 / (range * range)));
}

/* Sums over a particle's neighbours. */
typedef struct wide_moments {
    wide weights, dents;
    wide3 first;         /* The first moment: the offsets, weighted by the kernel's slope. */
    wide3 along, across; /* The second moment: xx, yy, zz and yz, zx, xy. */
} wide_moments;

/* `d` is the offset of the neighbour. The particle itself adds 1 to `weights`. */
FFX_INLINE void add_moments(wide_moments *sum, const ffx_tension_constants *constants, wide3 d)
{
    const wide distance2 = wide3_dot(d, d);
    const wide nearness2 = nearness2_of(distance2, constants->range);
    const wide dent = nearness2_of(distance2, constants->dent_range);
    const wide3 w = wide3_scale(d, nearness2);
    sum->weights += nearness2 * nearness2;
    sum->dents += dent * dent;
    sum->first = wide3_add(sum->first, w);
    sum->along = wide3_add(sum->along, (wide3){w.x * d.x, w.y * d.y, w.z * d.z});
    sum->across = wide3_add(sum->across, (wide3){w.y * d.z, w.z * d.x, w.x * d.y});
}

/* An ffx_tension_stress in each lane. */
typedef struct wide_stress {
    wide3 normal, skew;
    wide strength, exposure, colour;
} wide_stress;

FFX_INLINE wide3 second_moment_times(const wide_moments *sum, wide3 v)
{
    return (wide3){sum->along.x * v.x + sum->across.z * v.y + sum->across.y * v.z,
                   sum->across.z * v.x + sum->along.y * v.y + sum->across.x * v.z,
                   sum->across.y * v.x + sum->across.x * v.y + sum->along.z * v.z};
}

/* With the second moment M and the normal n, the stress is s (I - M n n^T / n.M n). Its pair forces
 * are then all perpendicular to n, and they have no torque, because the stress times M is
 * symmetric. Along the surface M is proportional to the colour, so s is divided by that. */
FFX_INLINE wide_stress stress_of(const ffx_tension_constants *constants, const wide_moments *sum,
                                 wide solid_fraction, wide3 solid_slope)
{
    const float range2 = constants->range * constants->range;
    const wide exposure = wide_positive_part(FFX_SPH_FULL - solid_fraction -
                                             constants->dented_scale * (sum->weights - sum->dents));

    /* The colour is a share of what solids leave open. `gradient` is its gradient times that. */
    const wide open_fraction = 1 - solid_fraction;
    const wide colour = constants->colour_scale * sum->weights / open_fraction;
    const wide3 gradient =
        wide3_add_scaled(wide3_scale(sum->first, wide_set(4 * constants->colour_scale / range2)),
                         solid_slope, -colour);
    const wide length = wide_sqrt(wide3_dot(gradient, gradient));
    const wide strength = constants->stress_scale *
                          wide_positive_part(length / open_fraction - constants->least_slope) /
                          wide_max(colour, wide_set(MIN_COLOUR));
    const wide3 normal =
        wide3_scale(gradient, 1 / wide_max(length, wide_set(1e-3f * constants->least_slope)));
    const wide3 skew = second_moment_times(sum, normal);
    const wide depth2 = wide_max(wide3_dot(skew, normal), wide_set(LEAST_DEPTH2 * range2));
    return (wide_stress){normal, wide3_scale(skew, strength / depth2), strength, exposure, colour};
}

FFX_INLINE wide3 add_stress(wide3 sum, const wide_stress *stress, wide3 v)
{
    return wide3_add_scaled(wide3_add_scaled(sum, v, stress->strength), stress->skew,
                            -wide3_dot(stress->normal, v));
}

/* Sums over a particle's neighbours. */
typedef struct wide_tension_sums {
    wide3 cohesion, stress, first;
} wide_tension_sums;

FFX_INLINE void add_tension_pair(wide_tension_sums *sum, const ffx_tension_constants *constants,
                                 const wide_stress *own, const wide_stress *other, wide3 offset)
{
    const float inverse_range2 = 1 / (constants->range * constants->range);
    const float inverse_dent2 = 1 / (constants->dent_range * constants->dent_range);
    const wide distance2 = wide3_dot(offset, offset);
    const wide nearness2 = nearness2_of(distance2, constants->range);
    const wide slope =
        inverse_range2 * nearness2 - inverse_dent2 * nearness2_of(distance2, constants->dent_range);
    sum->cohesion =
        wide3_add_scaled(sum->cohesion, offset, slope * (own->exposure + other->exposure));

    const wide3 weighted = wide3_scale(offset, nearness2);
    sum->first = wide3_add(sum->first, weighted);
    sum->stress = add_stress(sum->stress, other, weighted);
}

/* The change of the particle's velocity in a substep, from cohesion and the stress. */
FFX_INLINE wide3 tension_change(const ffx_tension_constants *constants, const wide_stress *own,
                                const wide_tension_sums *sum)
{
    const float inverse_range2 = 1 / (constants->range * constants->range);
    return wide3_add_scaled(wide3_scale(sum->cohesion, wide_set(4 * constants->cohesion_scale *
                                                                constants->dented_scale)),
                            add_stress(sum->stress, own, sum->first),
                            wide_set(4 * constants->colour_scale * inverse_range2));
}

#endif
