/* The stress of surface tension, and the forces between particles. The includer supplies the wide
 * float. The device compiles this too. */
#ifndef FFX_SPH_STRESS_MATH_H
#define FFX_SPH_STRESS_MATH_H

#include "sph/tension_math.h"

/* Bounds for spray and films, where the neighbours are too few to tell a stress. */
#define LEAST_FILL 0.5f
#define LEAST_DEPTH2 0.1f /* Of the second moment along the normal, in square ranges. */

FFX_INLINE wide nearness2_of(wide distance2, float range)
{
    return wide_positive_part(1 - distance2 * (1 / (range * range)));
}

/* Sums over a particle's neighbours. */
typedef struct wide_moments {
    wide weights, dents;
    wide3 first;         /* Of the offsets, weighted by the kernel's slope. */
    wide3 along, across; /* Of their products: xx, yy, zz and yz, zx, xy. */
} wide_moments;

/* `d` is the offset of the neighbour. The particle itself adds 1 to `weights`. */
FFX_INLINE void add_moments(wide_moments *sum, const ffx_tension_law *law, wide3 d)
{
    const wide distance2 = wide3_dot(d, d);
    const wide nearness2 = nearness2_of(distance2, law->range);
    const wide dent = nearness2_of(distance2, law->dent_range);
    const wide3 w = wide3_scale(d, nearness2);
    sum->weights += nearness2 * nearness2;
    sum->dents += dent * dent;
    sum->first = wide3_add(sum->first, w);
    sum->along = wide3_add(sum->along, (wide3){w.x * d.x, w.y * d.y, w.z * d.z});
    sum->across = wide3_add(sum->across, (wide3){w.y * d.z, w.z * d.x, w.x * d.y});
}

/* An ffx_tension_stress in each lane. */
typedef struct wide_stress {
    wide3 normal, lean;
    wide strength, exposure, fill;
} wide_stress;

FFX_INLINE wide3 second_moment_times(const wide_moments *sum, wide3 v)
{
    return (wide3){sum->along.x * v.x + sum->across.z * v.y + sum->across.y * v.z,
                   sum->across.z * v.x + sum->along.y * v.y + sum->across.x * v.z,
                   sum->across.y * v.x + sum->across.x * v.y + sum->along.z * v.z};
}

/* With the second moment M and the normal n, the stress is s (I - M n n^T / n.M n). Its pair forces
 * are then all across n, and they have no torque, because the stress times M is symmetric. Along
 * the surface M goes as the fill, so s is divided by that. */
FFX_INLINE wide_stress stress_of(const ffx_tension_law *law, const wide_moments *sum, wide cover,
                                 wide3 cover_slope)
{
    const float range2 = law->range * law->range;
    const wide exposure =
        wide_positive_part(FFX_SPH_FULL - cover - law->dented_scale * (sum->weights - sum->dents));

    /* The fill is a share of what solids leave open, and `gradient` is its gradient times that. */
    const wide open = 1 - cover;
    const wide fill = law->fill_scale * sum->weights / open;
    const wide3 gradient = wide3_add_scaled(
        wide3_scale(sum->first, wide_set(4 * law->fill_scale / range2)), cover_slope, -fill);
    const wide length = wide_sqrt(wide3_dot(gradient, gradient));
    const wide strength = law->stress_kick * wide_positive_part(length / open - law->least_slope) /
                          wide_max(fill, wide_set(LEAST_FILL));
    const wide3 normal =
        wide3_scale(gradient, 1 / wide_max(length, wide_set(1e-3f * law->least_slope)));
    const wide3 lean = second_moment_times(sum, normal);
    const wide depth2 = wide_max(wide3_dot(lean, normal), wide_set(LEAST_DEPTH2 * range2));
    return (wide_stress){normal, wide3_scale(lean, strength / depth2), strength, exposure, fill};
}

FFX_INLINE wide3 add_stress(wide3 sum, const wide_stress *stress, wide3 v)
{
    return wide3_add_scaled(wide3_add_scaled(sum, v, stress->strength), stress->lean,
                            -wide3_dot(stress->normal, v));
}

/* Sums over a particle's neighbours. */
typedef struct wide_pulls {
    wide3 cohesion, stress, first;
} wide_pulls;

FFX_INLINE void add_pull(wide_pulls *sum, const ffx_tension_law *law, const wide_stress *own,
                         const wide_stress *other, wide3 offset)
{
    const float inverse_range2 = 1 / (law->range * law->range);
    const float inverse_dent2 = 1 / (law->dent_range * law->dent_range);
    const wide distance2 = wide3_dot(offset, offset);
    const wide nearness2 = nearness2_of(distance2, law->range);
    const wide slope =
        inverse_range2 * nearness2 - inverse_dent2 * nearness2_of(distance2, law->dent_range);
    sum->cohesion =
        wide3_add_scaled(sum->cohesion, offset, slope * (own->exposure + other->exposure));

    const wide3 weighted = wide3_scale(offset, nearness2);
    sum->first = wide3_add(sum->first, weighted);
    sum->stress = add_stress(sum->stress, other, weighted);
}

/* The change of the particle's velocity. */
FFX_INLINE wide3 total_pull(const ffx_tension_law *law, const wide_stress *own,
                            const wide_pulls *sum)
{
    const float inverse_range2 = 1 / (law->range * law->range);
    return wide3_add_scaled(
        wide3_scale(sum->cohesion, wide_set(4 * law->cohesion_kick * law->dented_scale)),
        add_stress(sum->stress, own, sum->first), wide_set(4 * law->fill_scale * inverse_range2));
}

#endif
