/* The forces between a pair of particles, and what the methods make of their sums. The includer
 * supplies the wide float and sph/kernel_math.h. The device compiles this too. */
#ifndef FFX_SPH_PAIR_MATH_H
#define FFX_SPH_PAIR_MATH_H

#include "sph/model_math.h"

/* Keeps the direction between coincident particles finite; in h^2. */
#define TINY_DISTANCE2 1e-8f

/* In spacings. The artificial viscosity acts like a true one of this length times damping_speed. */
#define DAMPING_LENGTH 0.07f

/* The kernel between each lane's particle and one neighbour. */
typedef struct wide_pair {
    wide3 offset; /* The particle's position less the neighbour's. */
    wide distance2, inverse_q;
    wide weight, slope, diffusion; /* Density kernel; gradient and viscosity kernels over q. */
} wide_pair;

FFX_INLINE wide_pair pair_at(wide3 offset, float inverse_support, bool spline)
{
    const wide distance2 = wide3_dot(offset, offset);
    const wide q2 = distance2 * (inverse_support * inverse_support) + TINY_DISTANCE2;
    const wide q = wide_sqrt(q2), inverse_q = 1 / q, nearness = wide_positive_part(1 - q);
    const wide nearness2 = wide_positive_part(1 - q2);
    const wide diffusion = viscous_weight(nearness2) * inverse_q;
    if (!spline)
        return (wide_pair){
            offset,   distance2, inverse_q, poly6(nearness2), spiky_slope(nearness) * inverse_q,
            diffusion};
    const wide core = wide_positive_part(0.5f - q), slope = cubic_slope(nearness, core) * inverse_q;
    return (wide_pair){offset, distance2, inverse_q, cubic(nearness, core), slope, diffusion};
}

/* The constant factors of pair_friction. */
typedef struct pair_constants {
    float damping, viscosity;
} pair_constants;

FFX_INLINE pair_constants pair_constants_of(const ffx_sph_model *model)
{
    /* The true viscosity is subtracted from the artificial one, so that the two do not add up. */
    const float replaced = model->config.viscosity / (DAMPING_LENGTH * model->spacing);
    return (pair_constants){max_f(model->damping_speed - replaced, 0) / model->support,
                            model->explicit_viscosity * model->laplacian_scale /
                                (model->gradient_scale * model->support * model->support)};
}

/* How fast a pair approaches, times h. `relative_velocity` is the neighbour's less the
 * particle's. */
FFX_INLINE wide closing_of(wide_pair pair, wide3 relative_velocity)
{
    return wide3_dot(pair.offset, relative_velocity) * pair.inverse_q;
}

/* A pair's acceleration, over its offset and gradient_scale: from the artificial viscosity of
 * Monaghan 1997 while the two approach, and from the true viscosity (Weiler et al. 2018). Both act
 * along the offset, so they keep angular momentum. */
FFX_INLINE wide pair_friction(pair_constants constants, wide_pair pair, wide closing)
{
    return constants.damping * wide_positive_part(closing) * pair.slope +
           constants.viscosity * pair.diffusion * closing;
}

FFX_INLINE wide3 add_pair_friction(wide3 sum, pair_constants constants, wide_pair pair,
                                   wide3 relative_velocity)
{
    return wide3_add_scaled(sum, pair.offset,
                            pair_friction(constants, pair, closing_of(pair, relative_velocity)));
}

/* The cap on the model's look_ahead, in substeps. More would only magnify rounding. */
#define MAX_LEAD 100.0f

/* The density that solids add, and how fast that falls away from them, per metre. */
typedef struct wide_solids {
    wide3 slope;
    wide density;
} wide_solids;

/* The square of the solids' summed slope, per spacing. */
FFX_INLINE wide squared_slope(const ffx_sph_model *model, wide_solids solids)
{
    return wide3_dot(solids.slope, solids.slope) * (model->spacing * model->spacing);
}

typedef struct wide_pressure {
    wide reported; /* Times pressure_scale_of, this is the "pressure" attribute. */
    wide acting;   /* The p / rho^2 of the pair forces, with the bulk viscosity. */
} wide_pressure;

/* The equation of state of the compressible methods, with a bulk viscosity. */
FFX_INLINE wide_pressure pressure_of(const ffx_sph_model *model, wide density, wide compression,
                                     wide last_compression, float dt)
{
    const float stiffness = model->sound_speed * model->sound_speed;
    const wide pressure =
        stiffness * (model->config.method == FFX_SPH_WCSPH ? tait(compression) : compression);
    const wide damped = pressure + stiffness * min_f(model->look_ahead / dt, MAX_LEAD) *
                                       (compression - last_compression);
    /* A low density at the surface means missing neighbours, not larger particles. */
    const wide crowding = wide_max(density, wide_set(1));
    return (wide_pressure){pressure / crowding, wide_positive_part(damped) / (crowding * crowding)};
}

#endif
