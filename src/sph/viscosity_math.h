/* What implicit viscosity does to a pair of particles. The includer supplies the wide float. The
 * device compiles this too. */
#ifndef FFX_SPH_VISCOSITY_MATH_H
#define FFX_SPH_VISCOSITY_MATH_H

#include "sph/pair_math.h"

/* The share of the suction that a substep forgets. Under a steady pull the liquid thus swells as if
 * its bulk viscosity were the viscosity over this. Less would make shear flow too slow. */
#define SUCTION_LEAK 0.05f

typedef enum pair_rate {
    STRETCH, /* How fast the pair parts. */
    PULL,    /* That, and its suction. */
    SWING    /* What its turning adds to the stretch, on average over the substep. */
} pair_rate;

/* The slope of the kernel for suction, over q. It pulls hardest on pairs that are about to part,
 * and hardly on near ones, which would clump. */
FFX_INLINE wide suction_weight(wide q2)
{
    return q2 * (1 - q2);
}

/* Per square metre: makes that kernel's divergence exact on the lattice that fills use. */
static inline float suction_scale(const ffx_sph_model *model)
{
    return 1 / ((model->dimensions == 3 ? 3.875f : 1.375f) * model->spacing * model->spacing);
}

typedef struct viscous_law {
    float inverse_support2, half_dt;
    float pull; /* Weighs suction against stretch. */
    float kick; /* Turns a sum of resistances into a change of velocity. */
} viscous_law;

static inline viscous_law viscous_law_of(const ffx_sph_model *model, float dt)
{
    const float inverse_support2 = 1 / (model->support * model->support);
    const float scale = model->laplacian_scale * inverse_support2;
    return (viscous_law){inverse_support2, 0.5f * dt, suction_scale(model) / scale,
                         model->config.viscosity * dt * scale};
}

/* Adds how the pair resists that rate of `lag`, the neighbour's vector less the particle's. Without
 * the swing a spinning body would move along its tangents, and swell. */
FFX_INLINE wide3 add_resistance(wide3 sum, viscous_law law, pair_rate kind, wide3 offset, wide3 lag,
                                wide suctions)
{
    const wide q2 = wide3_dot(offset, offset) * law.inverse_support2 + TINY_DISTANCE2;
    const wide inverse_q2 = 1 / q2;
    wide rate = wide3_dot(offset, lag);
    if (kind == SWING)
        rate =
            (rate * inverse_q2 * law.inverse_support2 * rate - wide3_dot(lag, lag)) * law.half_dt;
    wide push = viscous_weight(1 - q2) * inverse_q2 * rate;
    if (kind == PULL)
        push -= law.pull * suction_weight(q2) * suctions;
    return wide3_add_scaled(sum, offset, wide_keep(q2 < 1, push));
}

/* A pair's part of the divergence, over suction_scale. It is that at the middle of the substep,
 * where a spinning body has none. `lead` is the particle's velocity less the neighbour's. */
FFX_INLINE wide swelling_of(viscous_law law, wide3 offset, wide3 lead)
{
    const wide q2 = wide3_dot(offset, offset) * law.inverse_support2;
    const wide3 midway = wide3_add_scaled(offset, lead, wide_set(law.half_dt));
    return wide_keep(q2 < 1, suction_weight(q2) * wide3_dot(midway, lead));
}

/* One step of Uzawa's method. Pressure, in Pa, cancels suction, or the two would grow against each
 * other. */
FFX_INLINE wide next_suction(const ffx_sph_model *model, wide last, wide swelling, wide pressure)
{
    const float fluidity = 1 / (model->rest_density * model->config.viscosity);
    const wide suction =
        (1 - SUCTION_LEAK) * last + swelling * suction_scale(model) - fluidity * pressure;
    return wide_keep((suction > 0) & (suction < INFINITY), suction);
}

/* A step that failed may leave what is not finite. */
FFX_INLINE wide3 finite_or_zero(wide3 v)
{
    const wide_int finite = wide3_dot(v, v) < INFINITY;
    return (wide3){wide_keep(finite, v.x), wide_keep(finite, v.y), wide_keep(finite, v.z)};
}

#endif
