/* What implicit viscosity does to a pair of particles. The includer supplies the wide float. The
 * device compiles this too. */
#ifndef FFX_SPH_VISCOSITY_VISCOSITY_MATH_H
#define FFX_SPH_VISCOSITY_VISCOSITY_MATH_H

#include "sph/pair_math.h"

/* The share of the suction that is lost in a substep. Under steady tension the liquid thus expands
 * as if its bulk viscosity were the viscosity over this. A smaller leak would make shear flow too
 * slow. */
#define SUCTION_LEAK 0.05f

typedef enum pair_rate {
    STRETCH,             /* How fast the pair moves apart. */
    STRETCH_AND_SUCTION, /* The stretch, and the suction of both particles. */
    ROTATION /* What the pair's rotation adds to the stretch, on average over the substep. */
} pair_rate;

/* The slope of the kernel for suction, over q. It pulls hardest on pairs that are about to part,
 * and hardly on near ones, which would clump. */
FFX_INLINE wide suction_weight(wide q2)
{
    return q2 * (1 - q2);
}

/* In 1/m^2: makes suction_weight's divergence exact on the cubic lattice on which liquid is
 * seeded. */
static inline float suction_scale(const ffx_sph_model *model)
{
    return 1 / ((model->dimensions == 3 ? 3.875f : 1.375f) * model->spacing * model->spacing);
}

typedef struct viscous_constants {
    float inverse_support2, half_dt;
    float suction_factor;    /* Weighs suction against stretch. */
    float scale_to_velocity; /* Turns a sum of resistances into a change of velocity. */
} viscous_constants;

static inline viscous_constants viscous_constants_of(const ffx_sph_model *model, float dt)
{
    const float inverse_support2 = 1 / (model->support * model->support);
    const float scale = model->laplacian_scale * inverse_support2;
    return (viscous_constants){inverse_support2, 0.5f * dt, suction_scale(model) / scale,
                               model->config.viscosity * dt * scale};
}

/* Adds to `sum` the pair's viscous resistance to the rate that `kind` selects. `relative_velocity`
 * is the neighbour's less the particle's. Without ROTATION a spinning body would move along its
 * tangents, and expand. */
FFX_INLINE wide3 add_resistance(wide3 sum, viscous_constants constants, pair_rate kind,
                                wide3 offset, wide3 relative_velocity, wide suctions)
{
    const wide q2 = wide3_dot(offset, offset) * constants.inverse_support2 + TINY_DISTANCE2;
    const wide inverse_q2 = 1 / q2;
    wide rate = wide3_dot(offset, relative_velocity);
    if (kind == ROTATION)
        rate = (rate * inverse_q2 * constants.inverse_support2 * rate -
                wide3_dot(relative_velocity, relative_velocity)) *
               constants.half_dt;
    wide magnitude = viscous_weight(1 - q2) * inverse_q2 * rate;
    if (kind == STRETCH_AND_SUCTION)
        magnitude -= constants.suction_factor * suction_weight(q2) * suctions;
    return wide3_add_scaled(sum, offset, wide_keep(q2 < 1, magnitude));
}

/* A pair's term of the divergence, over suction_scale, at the middle of the substep, where a
 * spinning body has none. Here `relative_velocity` is the particle's less the neighbour's. */
FFX_INLINE wide divergence_of(viscous_constants constants, wide3 offset, wide3 relative_velocity)
{
    const wide q2 = wide3_dot(offset, offset) * constants.inverse_support2;
    const wide3 midway = wide3_add_scaled(offset, relative_velocity, wide_set(constants.half_dt));
    return wide_keep(q2 < 1, suction_weight(q2) * wide3_dot(midway, relative_velocity));
}

/* The next suction, by one step of Uzawa's method. Pressure, in Pa, cancels suction, or the two
 * would grow against each other. */
FFX_INLINE wide next_suction(const ffx_sph_model *model, wide last, wide divergence, wide pressure)
{
    const float fluidity = 1 / (model->rest_density * model->config.viscosity);
    const wide suction =
        (1 - SUCTION_LEAK) * last + divergence * suction_scale(model) - fluidity * pressure;
    return wide_keep((suction > 0) & (suction < INFINITY), suction);
}

/* A step that failed may have left values that are not finite. */
FFX_INLINE wide3 finite_or_zero(wide3 v)
{
    const wide_int finite = wide3_dot(v, v) < INFINITY;
    return (wide3){wide_keep(finite, v.x), wide_keep(finite, v.y), wide_keep(finite, v.z)};
}

#endif
