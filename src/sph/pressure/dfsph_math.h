/* What DFSPH works out for one particle. The device compiles this too. */
#ifndef FFX_SPH_PRESSURE_DFSPH_MATH_H
#define FFX_SPH_PRESSURE_DFSPH_MATH_H

#include "sph/pressure/ordering_math.h"
#include "sph/pressure/seam_math.h"
#include "sph/target_math.h"

/* The cubic spline's slope over q runs from 0 to 12, and the CPU caches it per pair in 16 bits. A
 * device rounds it likewise, so that the two agree. */
#define SLOPE_UNIT (12.0f / 32000)

/* Liquid that is less than this share of the rest density below its target density counts as full,
 * and may not compress. Otherwise each gap that the density solve leaves would close with a
 * jolt. */
#define SLACK 0.02f

/* In the interior, a gap that closed within a substep would be a hole in the pressure, so the slack
 * is wider. Looseness beyond DEAD_BAND closes there at CLOSING_RATE ripple speeds per spacing. */
#define INTERIOR_SLACK 0.06f
#define CLOSING_RATE 1.5f

/* Compression above MIN_EXCESS is what an impact left beyond the density solve's reach. The
 * divergence solve undoes that excess, capped at MAX_EXCESS, in the time that a ripple takes to
 * cross a spacing. Both constants are shares of the rest density. */
#define MIN_EXCESS 0.003f
#define MAX_EXCESS 0.2f

/* The highest rate of compression that the divergence solve allows, in 1/s. If it is negative, the
 * liquid must expand. */
FFX_INLINE wide allowed_rate(const ffx_sph_model *model, wide compression, wide interior, float dt)
{
    const wide gap = wide_positive_part(-compression - SLACK - (INTERIOR_SLACK - SLACK) * interior);
    const wide closing = CLOSING_RATE * interior * wide_positive_part(-compression - DEAD_BAND);
    const wide excess =
        wide_clamp(compression - MIN_EXCESS - (DEAD_BAND - MIN_EXCESS) * interior, 0, MAX_EXCESS);
    return gap * (1 / dt) + (closing - excess) * (model->ripple_speed / model->spacing);
}

/* The stiffness of the stiffest pattern of pressure round a particle. `outer_sum` is the sum of
 * g g^T / |g| over the gradients g of the particle's density. By Cauchy and Schwarz it is
 * at most the outer sum's trace times its largest eigenvalue. A chain of particles reaches that,
 * but an even packing only `even_share` of it. Chebyshev steps diverge if this estimate is too
 * low. */
FFX_INLINE wide stiffness_of(wide_symmetric outer_sum, int dimensions)
{
    const float n = (float)dimensions, even_share = dimensions == 3 ? 0.75f : 0.82f;
    const wide trace = trace_of(outer_sum), mean = trace / n;
    const wide squares = wide3_dot(outer_sum.along, outer_sum.along) +
                         2 * wide3_dot(outer_sum.across, outer_sum.across);
    const wide above_mean = wide_sqrt(wide_positive_part(squares - trace * mean) * ((n - 1) / n));
    return trace * (even_share * mean + (n - even_share) / (n - 1) * above_mean);
}

/* The factor alpha: a safe step for the impulse. The paper's is the inverse of the matrix's
 * diagonal; this one allows for the whole row. `own_gradient` is the gradient of the density by the
 * particle's own position, in units of the kernel's slope, which leave the outer sum a factor of
 * h^2. */
FFX_INLINE wide alpha_of(const ffx_sph_model *model, wide_symmetric outer_sum, wide3 own_gradient)
{
    const float support2 = model->support * model->support;
    const wide length =
        wide_sqrt(wide3_dot(own_gradient, own_gradient) + TINY_DISTANCE2 * support2);
    outer_sum = add_outer_product(outer_sum, own_gradient,
                                  wide3_scale(own_gradient, model->support / length));
    outer_sum.along = wide3_scale(outer_sum.along, wide_set(1 / support2));
    outer_sum.across = wide3_scale(outer_sum.across, wide_set(1 / support2));
    const wide stiffness = wide_max(stiffness_of(outer_sum, model->dimensions), wide_set(1));
    return support2 / (model->density_scale * model->density_scale) / stiffness;
}

/* What the prediction sums over a particle's neighbours. */
typedef struct wide_pair_sums {
    wide weights;
    wide_symmetric outer_sum;
    wide3 friction; /* From both viscosities, over gradient_scale. */
    wide_gradient_sums gradient;
} wide_pair_sums;

/* The next two and add_to_gradient_sums add one neighbour to `sums`. `rise` and `relative_velocity`
 * are the neighbour's warm pressure and velocity, less the particle's. */

FFX_INLINE void add_density_terms(wide_pair_sums *sums, wide_pair pair, wide rise)
{
    sums->weights += pair.weight;
    sums->outer_sum = add_outer_product(sums->outer_sum, pair.offset,
                                        wide3_scale(pair.offset, pair.slope * pair.inverse_q));
    sums->gradient.slopes += pair.slope;
    sums->gradient.rise += pair.slope * rise;
}

FFX_INLINE void add_velocity_terms(wide_pair_sums *sums, friction_constants constants,
                                   wide_pair pair, wide3 relative_velocity, wide pressure,
                                   wide rise)
{
    const wide3 weighted = wide3_scale(relative_velocity, pair.slope);
    wide3 *of_velocity = sums->gradient.of_velocity;
    const wide closing = closing_of(pair, relative_velocity);
    sums->friction =
        wide3_add_scaled(sums->friction, pair.offset,
                         pair_friction(constants.pair, pair, closing) +
                             seam_friction(constants, pair, closing, pressure + 0.5f * rise));
    sums->gradient.drift = wide3_add(sums->gradient.drift, weighted);
    of_velocity[0] = wide3_add_scaled(of_velocity[0], pair.offset, weighted.x);
    of_velocity[1] = wide3_add_scaled(of_velocity[1], pair.offset, weighted.y);
    of_velocity[2] = wide3_add_scaled(of_velocity[2], pair.offset, weighted.z);
}

/* What the prediction finds for one particle. All but the velocity stays fixed in the solves. */
typedef struct wide_prediction {
    wide3 velocity;
    wide3 own_slope; /* See ffx_dfsph. */
    wide3 ordering;  /* The shift, in metres. */
    wide3 unfelt;    /* The part of the imbalance that is no force, in 1/m. */
    wide alpha;      /* 0 for a particle that is pinched. */
    wide density, pressure_scale, missed_rate;
    wide warm_stiffness; /* The particle's term of ffx_dfsph_residual.warm_stiffness. */
    wide_gradient gradient;
} wide_prediction;

/* At a solid, this share of the imbalance stays in the solve's force. With none, liquid that turns
 * in a round tank would speed up. */
#define FELT_AT_SOLIDS 0.6f

/* A pinched particle has no pressure. If it could move, its neighbours would push it on and follow
 * it, and the gap would swallow the liquid. So only the solids' friction changes its `velocity`. */
FFX_INLINE wide_prediction stuck_where(wide_int pinched, wide3 velocity, wide_prediction found)
{
    found.velocity = wide3_select(pinched, velocity, found.velocity);
    found.alpha = wide_select(pinched, wide_set(0), found.alpha);
    found.warm_stiffness = wide_select(pinched, wide_set(0), found.warm_stiffness);
    return found;
}

FFX_INLINE wide_prediction prediction_of(const ffx_sph_model *model, const wide_pair_sums *sums,
                                         wide_solids solids, wide3 velocity, wide pressure,
                                         bool held, float dt)
{
    const wide3 own_gradient = wide3_add_scaled(sums->gradient.repulsion, solids.slope,
                                                wide_set(1 / model->gradient_scale));
    wide_prediction found;
    found.density = model->density_scale * sums->weights + solids.density;
    found.gradient = gradient_of(model, &sums->gradient, solids, pressure, held, dt);
    found.velocity = accelerated(model, &found.gradient, velocity, sums->friction, dt);
    found.own_slope = wide3_scale(own_gradient, wide_set(model->gradient_scale));
    found.ordering = ordering_shift(model, &found.gradient, solids, dt);
    found.unfelt =
        wide3_scale(found.gradient.imbalance, found.gradient.interior *
                                                  (1 - FELT_AT_SOLIDS * touch_of(model, solids)) *
                                                  (1 - narrowness_of(model, solids)));
    found.missed_rate = found.gradient.interior *
                        missed_rate(model, &sums->gradient, solids, found.gradient.imbalance);
    found.alpha = alpha_of(model, sums->outer_sum, own_gradient);
    found.pressure_scale =
        pressure_scale_of(model, &sums->gradient, solids, found.gradient.interior);
    found.warm_stiffness = wide3_dot(found.gradient.symmetric, found.gradient.symmetric);
    return stuck_where(IS_PINCHED(solids.density, squared_slope(model, solids)), velocity, found);
}

/* The lowest impulse of a solve. The divergence solve may take back the warm pressure that the
 * prediction applied. The density solve may take back the ordering impulse, which closes up loose
 * liquid. */
FFX_INLINE wide least_impulse_of(const ffx_sph_model *model, bool of_density, wide interior,
                                 wide warm_pressure, float dt)
{
    return of_density ? -ordering_impulse(model, interior, warm_pressure, dt) : warm_pressure * -dt;
}

/* How far an impulse may rise above `least`, which in the density solve undoes the ordering. */
FFX_INLINE wide impulse_range(bool of_density, wide least, float max_impulse)
{
    return of_density ? max_impulse - least : wide_set(max_impulse);
}

/* The velocity after the divergence solve. That solve pushes in pairs, so the interior gives back
 * what its own `impulse` did through its imbalance. Otherwise each swing of the pressure would
 * shake the packing, and a pool with narrow channels would hammer for ever. */
FFX_INLINE wide3 solved_velocity(wide3 in_pairs, wide3 unfelt, wide impulse)
{
    return wide3_add_scaled(in_pairs, unfelt, -impulse);
}

/* The compression that is left after a substep at the divergence solve's last `rate`. */
FFX_INLINE wide compression_after(const ffx_sph_model *model, wide compression, wide interior,
                                  wide rate, float dt)
{
    return compression + (rate + allowed_rate(model, compression, interior, dt)) * dt;
}

/* The error of the divergence solve: the compression in a substep, or the expansion where pressure
 * could still be taken back. `impulse` counts from the least that is allowed. */
FFX_INLINE wide divergence_error(wide rate, wide impulse, wide alpha, float dt)
{
    return wide_keep(alpha > 0, wide_abs(wide_max(rate, -(impulse / alpha))) * dt);
}

/* Whether a particle's error can still be removed: its impulse, counted from the least that is
 * allowed, is well below the cap. */
FFX_INLINE wide_int is_removable(wide impulse, wide range)
{
    return impulse < 0.9f * range;
}

/* One projected Chebyshev step. Returns the next impulse, from `least` to least + range.
 * `previous` is not used at iteration 0. */
FFX_INLINE wide chebyshev_step(int iteration, wide impulse, wide previous, wide alpha, wide rate,
                               wide least, wide range)
{
    const float k = (float)iteration + 1;
    wide step = (8 * k - 4) / (2 * k + 1) * alpha * rate;
    if (iteration > 0)
        step += (2 * k - 3) / (2 * k + 1) * (impulse - previous);
    return wide_min(wide_max(impulse + step, least), least + range);
}

#endif
