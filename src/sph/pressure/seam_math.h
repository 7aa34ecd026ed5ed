/* Friction in the seam between DFSPH's surface and its interior. The device compiles this too.
 *
 * The surface's layers push in pairs and the interior does not, so where they meet the pressure can
 * feed small waves. Friction between the pairs round that depth takes this out again. */
#ifndef FFX_SPH_PRESSURE_SEAM_MATH_H
#define FFX_SPH_PRESSURE_SEAM_MATH_H

#include "sph/pressure/gradient_math.h"

/* The friction's speed is SEAM_SPEED ripple speeds, which the substep allows. Its stress is at most
 * SEAM_STRESS times surface_pressure, so that it hardly slows large waves. */
#define SEAM_SPEED 2.0f
#define SEAM_STRESS 0.09f

/* The constant factors of add_velocity_terms. */
typedef struct friction_constants {
    pair_constants pair;
    float seam_damping, seam_stress, per_seam_pressure;
} friction_constants;

FFX_INLINE friction_constants friction_constants_of(const ffx_sph_model *model, bool held)
{
    const float seam_pressure = 0.5f * (SURFACE_DEPTH + INTERIOR_DEPTH) * model->surface_pressure;
    const float stress = SEAM_STRESS * model->most_interior * model->surface_pressure;
    return (friction_constants){pair_constants_of(model),
                                SEAM_SPEED * model->ripple_speed / model->support,
                                held ? stress : 0, 1 / max_f(seam_pressure, 1e-20f)};
}

/* The seam's part of a pair's friction, as pair_friction. `pressure` is the pair's mean. */
FFX_INLINE wide seam_friction(friction_constants constants, wide_pair pair, wide closing,
                              wide pressure)
{
    const wide nearness =
        wide_positive_part(1 - wide_abs(pressure * constants.per_seam_pressure - 1));
    return nearness * pair.slope *
           wide_clamp(closing * constants.seam_damping, -constants.seam_stress,
                      constants.seam_stress);
}

#endif
