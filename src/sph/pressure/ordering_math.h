/* The shift that keeps DFSPH's interior in order. The device compiles this too.
 *
 * The interior feels no force from its imbalance, so the density solve moves it by that instead
 * (Adami, Hu and Adams 2013). */
#ifndef FFX_SPH_PRESSURE_ORDERING_MATH_H
#define FFX_SPH_PRESSURE_ORDERING_MATH_H

#include "sph/pressure/gradient_math.h"

/* The shift's impulse is SHIFT_GAIN sqrt(pressure) dt spacing, so that its effect in a second does
 * not depend on the substep. */
#define SHIFT_GAIN 0.55f
/* In thick liquid it is at most VISCOUS_GAIN pressure dt spacing^2 / viscosity, or the shift would
 * level a heap faster than it flows. */
#define VISCOUS_GAIN 4.0f
/* In square spacings: the cap on that impulse. With less, stirred liquid loses its order. */
#define MAX_ORDERING 0.2f

/* A solid's slope, per spacing, is 1 at a resting particle. From the first of these to the second,
 * the shift loses its part along the normal. The density sets the distance from a solid, and the
 * two would fight over it. Further off, the shift keeps the first layer from crowding. */
#define LOOSE_SLOPE 0.7f
#define RESTING_SLOPE 0.9f

/* 1 between opposed solids, whose densities add up while their slopes cancel. It is 0 at one solid
 * and in any corner of 70 degrees or more. */
FFX_INLINE wide narrowness_of(const ffx_sph_model *model, wide_solids solids)
{
    const wide slope2 = squared_slope(model, solids);
    return wide_clamp(solids.density * (2 / model->layer_density) - 3 * slope2 - 0.4f, 0, 1);
}

/* In m^2. */
FFX_INLINE wide ordering_impulse(const ffx_sph_model *model, wide interior, wide pressure, float dt)
{
    const float creep = VISCOUS_GAIN * model->spacing / max_f(model->config.viscosity, 1e-12f);
    const wide speed = wide_min(wide_sqrt(pressure) * SHIFT_GAIN, pressure * creep);
    return interior * model->spacing *
           wide_min(speed * dt, wide_set(MAX_ORDERING * model->spacing));
}

/* The shift in metres. There is none in a narrow gap, which it would fill against the pressure. */
FFX_INLINE wide3 ordering_shift(const ffx_sph_model *model, const wide_gradient *gradient,
                                wide_solids solids, float dt)
{
    const wide impulse = ordering_impulse(model, gradient->interior, gradient->pressure, dt);
    const wide slope = wide_sqrt(squared_slope(model, solids));
    const wide resting =
        wide_clamp((slope - LOOSE_SLOPE) * (1 / (RESTING_SLOPE - LOOSE_SLOPE)), 0, 1);
    wide3 push = wide3_add_scaled(gradient->imbalance, solids.slope, wide_set(SOLID_ORDERING - 1));
    push = wide3_add_scaled(push, solids.slope, -resting * multiple_in(push, solids.slope));
    return wide3_scale(push, impulse * (1 - narrowness_of(model, solids)));
}

#endif
