/* What the methods' passes over pairs have in common. Only *_simd.c files include this. */
#ifndef FFX_SPH_PAIRS_H
#define FFX_SPH_PAIRS_H

#include "core/vec.h"
#include "sph/liquid.h"
#include "sph/records.h"

/* Keeps the direction between coincident particles finite; in h^2. */
#define TINY_DISTANCE2 1e-8f

/* In spacings: the artificial viscosity in m^2/s, over its speed. */
#define DAMPING_LENGTH 0.07f

/* Between solids that cover more than this, not even a lone particle has room. */
#define PINCHING_COVER 0.55f
#define PINCHED_ROOM 0.5f

/* The kernel between each lane's particle and one neighbour. */
typedef struct wide_pair {
    wide3 offset; /* Away from the neighbour. */
    wide distance2, inverse_q;
    wide weight, slope, diffusion; /* For density, gradient (over q) and viscosity (over q). */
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

/* The factors of pair_force. */
typedef struct pair_law {
    float damping, viscosity;
} pair_law;

FFX_INLINE pair_law pair_law_of(const ffx_sph_model *model)
{
    /* True viscosity takes the place of as much of the artificial one. */
    const float replaced = model->config.viscosity / (DAMPING_LENGTH * model->spacing);
    return (pair_law){max_f(model->damping_speed - replaced, 0) / model->support,
                      model->explicit_viscosity * model->laplacian_scale /
                          (model->gradient_scale * model->support * model->support)};
}

/* Adds the acceleration, over gradient_scale, from the sum of both pressures, from the artificial
 * viscosity of Monaghan 1997 while they close in, and from the true one (Weiler et al. 2018). All
 * act along the offset, so they keep angular momentum. `lag` is the neighbour's velocity less the
 * particle's. */
FFX_INLINE wide3 add_pair_force(wide3 sum, pair_law law, wide_pair pair, wide3 lag, wide pressures)
{
    const wide closing = wide3_dot(pair.offset, lag) * pair.inverse_q;
    const wide push = (pressures + law.damping * wide_positive_part(closing)) * pair.slope;
    return wide3_add_scaled(sum, pair.offset, push + law.viscosity * pair.diffusion * closing);
}

/* The velocity after gravity, the sum of the pair forces, and the solids' return of `pressure`. */
FFX_INLINE wide3 accelerated(const ffx_sph_model *model, const ffx_sph_liquid *liquid, size_t i,
                             wide3 pair_forces, wide pressure, float dt)
{
    wide3 acceleration =
        wide3_add_scaled(wide3_set(model->gravity), pair_forces, wide_set(model->gradient_scale));
    acceleration = wide3_add_scaled(acceleration, wide3_load(liquid->solid_slope, i), pressure);
    return wide3_add_scaled(wide3_load(liquid->set->velocity, i), acceleration, wide_set(dt));
}

/* Pascals per unit of the pressure in the pair forces, from the sum of slope times distance2. The
 * stress that they carry depends on the packing, by up to 9%; this is Clausius's virial of it.
 * A solid in place of one layer bears the whole pressure, half a spacing away. */
FFX_INLINE wide gauge_of(const ffx_sph_model *model, const ffx_sph_liquid *liquid, size_t i,
                         wide virial)
{
    const wide from_solids = wide_load(liquid->solid_cover + i) * (0.5f / model->layer_density);
    return (virial * model->gradient_scale + from_solids) *
           (model->rest_density / (float)model->dimensions);
}

/* No pressure can free a pinched particle, so it has none, and waits to be moved out. */
FFX_INLINE wide_int is_pinched(const ffx_sph_model *model, const ffx_sph_liquid *liquid, size_t i)
{
    const wide3 slope = wide3_load(liquid->solid_slope, i);
    return (wide_load(liquid->solid_cover + i) > PINCHING_COVER) &
           (wide3_dot(slope, slope) * (model->spacing * model->spacing) < 1);
}

/* Stores the density, and returns the unloaded one after easing it. */
FFX_INLINE wide record_density(const ffx_sph_model *model, ffx_sph_liquid *liquid, size_t i,
                               wide density, float dt)
{
    float *column = liquid->unloaded->columns[0] + i;
    wide before = wide_load(column);
    if (wide_bits(before < 0)) {
        const wide last = wide_load(liquid->density->columns[0] + i) / model->rest_density;
        const wide jump = wide_positive_part(density - wide_max(last, -before));
        before = wide_select(before < 0, jump - before, before);
    }
    const wide eased =
        wide_select(before == 0, density, wide_min(before - model->easing_rate * dt, density));
    const wide unloaded = wide_select(is_pinched(model, liquid, i), density + PINCHED_ROOM,
                                      wide_max(eased, wide_set(1)));
    wide_store(column, unloaded);
    wide_store(liquid->density->columns[0] + i, density * model->rest_density);
    return unloaded;
}

#endif
