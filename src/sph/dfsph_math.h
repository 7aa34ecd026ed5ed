/* What DFSPH works out for one particle. The device compiles this too. */
#ifndef FFX_SPH_DFSPH_MATH_H
#define FFX_SPH_DFSPH_MATH_H

#include "sph/pair_math.h"

/* Liquid this near to the rest density counts as full. Without such a band, each gap that the
 * density solve leaves would close with a jolt. */
#define SLACK 0.02f

/* Compression between these bounds is what an impact left beyond the density solve's reach. The
 * velocities undo it, in the time that a ripple takes to cross a spacing. */
#define LEAST_DENT 0.003f
#define DEEPEST_DENT 0.2f

/* The highest rate of compression that the divergence solve allows. */
FFX_INLINE wide room_rate(const ffx_sph_model *model, wide compression, float dt)
{
    const wide room = wide_positive_part(-compression - SLACK);
    const wide dent = wide_clamp(compression - LEAST_DENT, 0, DEEPEST_DENT);
    return room * (1 / dt) - dent * (model->ripple_speed / model->spacing);
}

/* The sum of g g^T / |g| over the gradients g of one particle's density. */
typedef struct wide_spread {
    wide3 along, across; /* xx, yy, zz and yz, zx, xy. */
} wide_spread;

FFX_INLINE wide_spread add_to_spread(wide_spread sum, wide3 direction, wide factor)
{
    const wide3 d = direction, scaled = wide3_scale(d, factor);
    return (wide_spread){
        wide3_add(sum.along, (wide3){scaled.x * d.x, scaled.y * d.y, scaled.z * d.z}),
        wide3_add(sum.across, (wide3){scaled.y * d.z, scaled.z * d.x, scaled.x * d.y})};
}

/* The stiffness of the stiffest pattern of pressure round a particle. By Cauchy and Schwarz it is
 * at most the spread's trace times its largest eigenvalue. A chain of particles reaches that, but
 * an even packing only the share below. Chebyshev steps diverge if the stiffness is too low. */
FFX_INLINE wide stiffness_of(wide_spread spread, int dimensions)
{
    const float n = (float)dimensions, even_share = dimensions == 3 ? 0.75f : 0.82f;
    const wide trace = spread.along.x + spread.along.y + spread.along.z, mean = trace / n;
    const wide squares =
        wide3_dot(spread.along, spread.along) + 2 * wide3_dot(spread.across, spread.across);
    const wide above_mean = wide_sqrt(wide_positive_part(squares - trace * mean) * ((n - 1) / n));
    return trace * (even_share * mean + (n - even_share) / (n - 1) * above_mean);
}

/* A safe step for the impulse. `lean` is the gradient of the density by the particle's own place,
 * in units of the kernel's slope, which leave the spread a factor of h^2. */
FFX_INLINE wide compliance_of(const ffx_sph_model *model, wide_spread spread, wide3 lean)
{
    const float support2 = model->support * model->support;
    spread = add_to_spread(spread, lean,
                           model->support /
                               wide_sqrt(wide3_dot(lean, lean) + TINY_DISTANCE2 * support2));
    spread.along = wide3_scale(spread.along, wide_set(1 / support2));
    spread.across = wide3_scale(spread.across, wide_set(1 / support2));
    const wide stiffness = wide_max(stiffness_of(spread, model->dimensions), wide_set(1));
    return support2 / (model->density_scale * model->density_scale) / stiffness;
}

/* What a particle's first pass sums over its neighbours. */
typedef struct wide_survey {
    wide weights, virial;
    wide_spread spread;
    wide3 force, lean, pressed;
} wide_survey;

/* `lag` is the neighbour's velocity less the particle's, and `pressures` the sum of their last. */
FFX_INLINE void survey_pair(wide_survey *sums, pair_law law, wide_pair pair, wide3 lag,
                            wide pressures)
{
    sums->weights += pair.weight;
    sums->virial += pair.slope * pair.distance2;
    sums->spread = add_to_spread(sums->spread, pair.offset, pair.slope * pair.inverse_q);
    sums->lean = wide3_add_scaled(sums->lean, pair.offset, pair.slope);
    sums->force = add_pair_force(sums->force, law, pair, lag, wide_set(0));
    sums->pressed = wide3_add_scaled(sums->pressed, pair.offset, pair.slope * pressures);
}

/* What the solves keep fixed for a particle. */
typedef struct wide_footing {
    wide compliance;
    wide warm_stiffness; /* Its last pressure times the rate that this causes as an impulse. */
} wide_footing;

FFX_INLINE wide_footing footing_of(const ffx_sph_model *model, const wide_survey *sums,
                                   wide_solids solids, wide pressure)
{
    const wide3 slope = wide3_scale(solids.slope, wide_set(1 / model->gradient_scale));
    const wide3 pressed = wide3_scale(wide3_add_scaled(sums->pressed, slope, pressure),
                                      wide_set(model->gradient_scale));
    return (wide_footing){compliance_of(model, sums->spread, wide3_add(sums->lean, slope)),
                          wide3_dot(pressed, pressed)};
}

/* The compression that is left after a substep at the divergence solve's last `rate`. */
FFX_INLINE wide compression_after(const ffx_sph_model *model, wide compression, wide rate, float dt)
{
    return compression + (rate + room_rate(model, compression, dt)) * dt;
}

/* Compression in a substep, or expansion where `impulse` above the least could still be taken back.
 */
FFX_INLINE wide divergence_error(wide rate, wide impulse, wide compliance, float dt)
{
    return wide_abs(wide_max(rate, -(impulse / compliance))) * dt;
}

/* Whether `impulse` above the least can still rise. */
FFX_INLINE wide_int is_removable(wide impulse, float max_impulse)
{
    return impulse < 0.9f * max_impulse;
}

/* The next impulse, between `least` and max_impulse above that. `previous` is not read at first. */
FFX_INLINE wide chebyshev_step(int iteration, wide impulse, wide previous, wide compliance,
                               wide rate, wide least, float max_impulse)
{
    const float k = (float)iteration + 1;
    wide step = (8 * k - 4) / (2 * k + 1) * compliance * rate;
    if (iteration > 0)
        step += (2 * k - 3) / (2 * k + 1) * (impulse - previous);
    return wide_min(wide_max(impulse + step, least), least + max_impulse);
}

#endif
