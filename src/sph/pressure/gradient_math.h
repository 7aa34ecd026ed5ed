/* The gradient of the pressure that acts in the prediction. The device compiles this too.
 *
 * The symmetric sum of SPH is the gradient, plus the particle's own pressure times its imbalance:
 * the sum of the kernel's gradients. That second part holds particles in their lattice, so deep
 * liquid would jam like sand. In the interior DFSPH leaves it out of the force, and shifts the
 * particle by it instead (Adami, Hu and Adams 2013). At the surface it is what makes the air's
 * pressure 0, and stays. docs/methods/sph.md has the equations. */
#ifndef FFX_SPH_PRESSURE_GRADIENT_MATH_H
#define FFX_SPH_PRESSURE_GRADIENT_MATH_H

#include "sph/pair_math.h"

/* The imbalance, per spacing, is 1 at a flat surface and about 0.05 in a packing. A particle counts
 * as interior up to the first of these, and not at all from the second. */
#define INTERIOR_IMBALANCE 0.3f
#define SURFACE_IMBALANCE 0.6f

/* The same for the pressure over surface_pressure, which is the depth in spacings. The top two
 * layers hold each other up in pairs. The step lies between the second and the third, since a layer
 * that is partly of each kind feeds small waves. */
#define SURFACE_DEPTH 1.8f
#define INTERIOR_DEPTH 2.1f
/* In an impact the gradient is steeper than gravity's, and this share of it gives the depth. */
#define STEEP_SHARE 0.5f

/* Solids repel with this share of their slope in what keeps particles in order: DFSPH's shift, or
 * the rest of WCSPH's force. The slope suits the cubic lattice, and a real first layer presses
 * less. */
#define SOLID_ORDERING 0.8f

/* In each substep, the warm pressure and the solve's change of it go these shares of the way to the
 * mean over the neighbours. The gradient cannot see a pattern that alternates between particles, so
 * nothing else would stop that from growing. */
#define WARM_SMOOTHING 0.6f
#define CHANGE_SMOOTHING 0.7f

/* A symmetric matrix. */
typedef struct wide_symmetric {
    wide3 along, across; /* xx, yy, zz and yz, zx, xy. */
} wide_symmetric;

/* Adds the outer product of two parallel vectors. */
FFX_INLINE wide_symmetric add_outer_product(wide_symmetric sum, wide3 a, wide3 b)
{
    return (wide_symmetric){wide3_add(sum.along, (wide3){a.x * b.x, a.y * b.y, a.z * b.z}),
                            wide3_add(sum.across, (wide3){a.y * b.z, a.z * b.x, a.x * b.y})};
}

FFX_INLINE wide trace_of(wide_symmetric m)
{
    return m.along.x + m.along.y + m.along.z;
}

/* The multiple of `direction` that `v` holds, or 0 if there is no direction. */
FFX_INLINE wide multiple_in(wide3 v, wide3 direction)
{
    return wide3_dot(v, direction) / (wide3_dot(direction, direction) + 1e-30f);
}

/* Sums over the neighbours of the repulsion, the offset times the kernel's slope, times something.
 * Differences are the neighbour's less the particle's. None has gradient_scale yet. Only DFSPH adds
 * to the last four. */
typedef struct wide_gradient_sums {
    wide3 repulsion;       /* Times 1. */
    wide_symmetric moment; /* Times the offset: the identity, for a perfect sum. */
    wide3 of_pressure;     /* Times the difference of pressure. */
    wide3 of_velocity[3];  /* Times the difference of each component of velocity. */
    /* Not of the repulsion: the slope, and that times the differences of pressure and velocity. */
    wide slopes, rise;
    wide3 drift;
} wide_gradient_sums;

/* `rise` is the neighbour's pressure less the particle's. */
FFX_INLINE void add_to_gradient_sums(wide_gradient_sums *sums, wide_pair pair, wide rise)
{
    const wide3 repulsion = wide3_scale(pair.offset, pair.slope);
    sums->repulsion = wide3_add(sums->repulsion, repulsion);
    sums->moment = add_outer_product(sums->moment, repulsion, pair.offset);
    sums->of_pressure = wide3_add_scaled(sums->of_pressure, repulsion, rise);
}

/* What the sum misses of a `gradient`: the identity less the moment, times that. */
FFX_INLINE wide3 missed_of(const ffx_sph_model *model, wide_symmetric m, wide3 gradient)
{
    const wide3 v = gradient;
    const wide3 seen = {m.along.x * v.x + m.across.z * v.y + m.across.y * v.z,
                        m.across.z * v.x + m.along.y * v.y + m.across.x * v.z,
                        m.across.y * v.x + m.across.x * v.y + m.along.z * v.z};
    return wide3_add_scaled(v, seen, wide_set(-model->gradient_scale));
}

/* The part of gravity that an acceleration bears, if `factor` times it is taken. */
FFX_INLINE wide3 weight_borne_by(const ffx_sph_model *model, wide3 acceleration, float factor)
{
    const wide3 gravity = wide3_set(model->gravity);
    const float scale = -factor / max_f(v3_dot(model->gravity, model->gravity), 1e-30f);
    return wide3_scale(gravity, wide_clamp(wide3_dot(acceleration, gravity) * scale, 0, 1));
}

/* Minus the gradient of pressure, from the `summed` differences. Two steps of Richardson's
 * iteration stand for the inverse of the moment, which would magnify noise where neighbours are
 * few. They start from the hydrostatic gradient, so still water is exact, at a wall too. There the
 * sum sees half of it, or a little less. */
FFX_INLINE wide3 corrected_gradient(const ffx_sph_model *model, wide_symmetric moment, wide3 summed)
{
    const wide3 first =
        wide3_sub(summed, missed_of(model, moment, weight_borne_by(model, summed, 3)));
    return wide3_add(summed, missed_of(model, moment, first));
}

/* What an acceleration gains if it acts in the geometry of half a substep ago, as the velocity is
 * that old. Without this, a vortex would lose (angular speed * dt)^2 of its energy in each substep.
 * Waves are centred in time as they are, so the part that bears the weight is left out. */
FFX_INLINE wide3 centring_of(const ffx_sph_model *model, const wide_gradient_sums *sums,
                             wide3 acceleration, float dt)
{
    const wide3 a = wide3_add(acceleration, weight_borne_by(model, acceleration, 1));
    wide3 sum = wide3_scale(sums->of_velocity[0], a.x);
    sum = wide3_add_scaled(sum, sums->of_velocity[1], a.y);
    sum = wide3_add_scaled(sum, sums->of_velocity[2], a.z);
    return wide3_scale(sum, wide_set(-0.5f * dt * model->gradient_scale));
}

FFX_INLINE wide depth_of(const ffx_sph_model *model, wide pressure, wide3 gradient)
{
    const wide steep = wide_sqrt(wide3_dot(gradient, gradient)) * (STEEP_SHARE * model->spacing);
    return pressure / wide_max(steep, wide_set(max_f(model->surface_pressure, 1e-20f)));
}

/* From 0 to 1 as a particle comes into contact with solids. */
FFX_INLINE wide touch_of(const ffx_sph_model *model, wide_solids solids)
{
    return wide_min(solids.density * (10 / model->layer_density), wide_set(1));
}

/* How far a particle counts as interior, from 0 to 1. */
FFX_INLINE wide interior_share(const ffx_sph_model *model, wide3 imbalance, wide depth)
{
    const wide size = wide_sqrt(wide3_dot(imbalance, imbalance)) * model->spacing;
    const wide balanced =
        (SURFACE_IMBALANCE - size) * (1 / (SURFACE_IMBALANCE - INTERIOR_IMBALANCE));
    const wide deep = (depth - SURFACE_DEPTH) * (1 / (INTERIOR_DEPTH - SURFACE_DEPTH));
    return model->most_interior * wide_clamp(balanced, 0, 1) * wide_clamp(deep, 0, 1);
}

/* What the pressure does to one particle. */
typedef struct wide_gradient {
    wide interior;   /* From 0 at the surface to 1. */
    wide3 symmetric; /* The acceleration by the symmetric sum, which the solves use. */
    wide3 unpaired;  /* What the interior adds to that. */
    wide pressure;   /* For DFSPH: smoothed. */
    wide3 imbalance; /* In 1/m. */
    /* How much faster than hydrostatic the pressure rises towards the solids, in m/s^2. */
    wide rise_to_solids;
} wide_gradient;

/* Unless the liquid is `held`, nothing could take up a force that is not in pairs, and no particle
 * counts as interior. See is_held. */
FFX_INLINE wide_gradient gradient_of(const ffx_sph_model *model, const wide_gradient_sums *sums,
                                     wide_solids solids, wide pressure, bool held, float dt)
{
    const wide3 imbalance =
        wide3_add_scaled(solids.slope, sums->repulsion, wide_set(2 * model->gradient_scale));
    const wide3 summed = wide3_scale(sums->of_pressure, wide_set(model->gradient_scale));
    const wide3 corrected = corrected_gradient(model, sums->moment, summed);
    const wide3 centred = wide3_add(corrected, centring_of(model, sums, corrected, dt));

    wide_gradient result;
    result.imbalance = imbalance;
    /* Disorder at a solid counts double in DFSPH, or a slit of two layers would boil. */
    const wide weight =
        ffx_sph_is_incompressible(model) ? 1 + touch_of(model, solids) : wide_set(1);
    result.interior = held ? interior_share(model, wide3_scale(imbalance, weight),
                                            depth_of(model, pressure, summed))
                           : wide_set(0);
    result.symmetric = wide3_add_scaled(summed, imbalance, pressure);
    const float relief =
        ffx_sph_is_incompressible(model) ? 0 : (1 - SOLID_ORDERING) * (1 / FFX_WCSPH_INTERIOR - 1);
    const wide3 in_interior = wide3_add_scaled(centred, solids.slope, -relief * pressure);
    result.unpaired = wide3_scale(wide3_sub(in_interior, result.symmetric), result.interior);
    /* A linear pressure is smooth already, though the neighbours may lie to one side. */
    const wide unevenness =
        (sums->rise - wide3_dot(corrected, sums->repulsion)) / (sums->slopes + TINY_DISTANCE2);
    result.pressure = wide_positive_part(pressure + WARM_SMOOTHING * result.interior * unevenness);
    result.rise_to_solids =
        wide3_dot(wide3_add(corrected, wide3_set(model->gravity)), solids.slope) /
        wide_sqrt(wide3_dot(solids.slope, solids.slope) + 1e-30f);
    return result;
}

/* The share of a particle's motion against its neighbours that missed_rate excuses. The divergence
 * solve gets it as a constant, and is unstable at 2. */
#define EXCUSED_DRIFT 0.9f

/* What the symmetric sum misses of the rate of compression, in 1/s. It takes shear in a stretched
 * packing for compression, and growing disorder too. Pair forces would pay for the swelling that
 * follows, but the interior would get it for free, and boil. Near solids the sums are one-sided,
 * and tell nothing. */
FFX_INLINE wide missed_rate(const ffx_sph_model *model, const wide_gradient_sums *sums,
                            wide_solids solids, wide3 imbalance)
{
    const wide_symmetric m = sums->moment;
    const wide3 *v = sums->of_velocity;
    const wide mean = trace_of(m) * (1 / (float)model->dimensions);
    const wide along =
        (mean - m.along.x) * v[0].x + (mean - m.along.y) * v[1].y + (mean - m.along.z) * v[2].z;
    const wide across = m.across.x * (v[1].z + v[2].y) + m.across.y * (v[2].x + v[0].z) +
                        m.across.z * (v[0].y + v[1].x);
    const wide of_shear = (along - across) * (model->gradient_scale * model->gradient_scale);
    const wide of_disorder = wide3_dot(imbalance, sums->drift) / (sums->slopes + TINY_DISTANCE2);
    return (1 - touch_of(model, solids)) * (of_shear - EXCUSED_DRIFT * of_disorder);
}

/* The velocity after gravity, the pressure, and the sum of the pairs' `friction`. */
FFX_INLINE wide3 accelerated(const ffx_sph_model *model, const wide_gradient *gradient,
                             wide3 velocity, wide3 friction, float dt)
{
    const wide3 others =
        wide3_add_scaled(wide3_set(model->gravity), friction, wide_set(model->gradient_scale));
    return wide3_add_scaled(velocity,
                            wide3_add(others, wide3_add(gradient->symmetric, gradient->unpaired)),
                            wide_set(dt));
}

/* The factor from the solver's pressure to the reported one in Pa. The stress that pair forces
 * carry depends on the packing by up to 9%, so for them the factor comes from Clausius's virial. A
 * solid in place of one layer bears the whole pressure, half a spacing away. */
FFX_INLINE wide pressure_scale_of(const ffx_sph_model *model, const wide_gradient_sums *sums,
                                  wide_solids solids, wide interior)
{
    const wide virial = trace_of(sums->moment) * model->gradient_scale +
                        solids.density * (0.5f / model->layer_density);
    const wide paired = virial * (1 / (float)model->dimensions);
    return (paired + interior * (1 - paired)) * model->rest_density;
}

/* Smoothing raises the pressure that the solve found by at most this factor. */
#define MOST_RAISE 5.0f

/* The pressure after the divergence solve, and the next substep's warm pressure. `rise` is the sum
 * of the slopes times the differences of impulse. */
FFX_INLINE wide next_pressure(const ffx_sph_model *model, wide warm_pressure, wide impulse,
                              wide interior, wide rise, wide slopes, float dt)
{
    const wide smoothed = impulse + CHANGE_SMOOTHING * interior * rise / (slopes + TINY_DISTANCE2);
    /* A pressure that was all taken back must be 0, or the line search would blow up its remains.
     * It must get there without a jump, or rounding would decide. */
    const wide left = wide_positive_part(warm_pressure * (dt * (1 - 1e-5f)) + impulse);
    return wide_min(left * (MOST_RAISE / dt),
                    wide_positive_part(warm_pressure + model->kept_change * smoothed / dt));
}

#endif
