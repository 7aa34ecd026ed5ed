/* The formulas for one vertex in a run. The device compiles this too. */
#ifndef FFX_CLOTH_DYNAMICS_VERTEX_MATH_H
#define FFX_CLOTH_DYNAMICS_VERTEX_MATH_H

#include "math/vec.h"
#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

/* The fraction of its excess length that a tether removes in a substep. A rigid tether would
 * chatter against the warm start of the springs. */
#define FFX_TETHER_STIFFNESS 0.5f
/* A tether always removes the excess beyond this strain, so that no load stretches it further. */
#define FFX_TETHER_MAX_STRAIN 0.05f

/* The origin of a run's coordinates: the point of the cloth's bounds that is nearest to the world's
 * origin. Subtracting it makes no coordinate larger. */
static inline ffx_vec3 ffx_run_origin(ffx_box bounds)
{
    return v3_min(v3_max(v3_all(0), bounds.lower), bounds.upper);
}

/* `span` reaches from the pin to where the vertex would end the substep. */
FFX_INLINE wide_int ffx_tether_is_taut(wide3 span, wide longest, wide inverse_mass)
{
    return (wide3_dot(span, span) > longest * longest) & (inverse_mass > 0);
}

typedef struct wide_correction {
    wide3 velocity, position; /* What to add to each. */
} wide_correction;

/* A tether's correction. It cancels outward velocity, and removes any remaining excess by moving
 * the vertex, so it never gives the vertex inward speed, however far out that was put. `motion` is
 * the velocity relative to the pin, and `h` the substep. */
FFX_INLINE wide_correction ffx_tether_correction(wide3 span, wide longest, wide_int taut,
                                                 wide3 motion, float h, float limit_scale)
{
    const wide length = wide_sqrt(wide3_dot(span, span)), over = length - longest;
    const wide excess = wide_keep(taut, wide_max(over * (FFX_TETHER_STIFFNESS * limit_scale),
                                                 over - FFX_TETHER_MAX_STRAIN * longest));
    const wide3 inward = wide3_scale(span, wide_keep(taut, -1 / length));
    const wide rate = wide_min(wide_positive_part(-wide3_dot(motion, inward)), excess * (1 / h));
    return (wide_correction){wide3_scale(inward, rate), wide3_scale(inward, excess - rate * h)};
}

/* How many seconds ahead bending is measured: for its damping, and to the middle of the `held`
 * substeps of `h` seconds for which it acts, of which the run has only so many `left`. */
static inline float ffx_bending_lookahead(float damping_time, float h, uint32_t held, uint32_t left)
{
    return damping_time + h * (float)((held < left ? held : left) - 1) / 2;
}

/* How much too far symplectic Euler lets unpinned cloth fall in a run of `duration` seconds. */
static inline ffx_vec3 ffx_run_overshoot(ffx_vec3 gravity, float h, float duration)
{
    return v3_scale(gravity, h * duration / 2);
}

/* The part of `displacement` that rounding lost between `from` and `to`. A run's motion can be far
 * below a position's precision, so this is carried over to the next run, as in Kahan summation. */
FFX_INLINE wide3 ffx_position_residual(wide3 from, wide3 to, wide3 displacement)
{
    return wide3_sub(displacement, wide3_sub(to, from));
}

/* One vertex's share of the impulse on the pins: its load's impulse, less the momentum of its
 * change of velocity `gain`. Springs conserve momentum, so the pins took the difference. */
FFX_INLINE wide3 ffx_run_reaction(wide3 load, wide3 gain, wide inverse_mass, float duration)
{
    return wide3_add_scaled(wide3_scale(load, wide_set(duration)), gain,
                            wide_keep(inverse_mass > 0, -1 / inverse_mass));
}

/* Whether a vertex is in range; false for NaN. `most` is FFX_MAX_MAGNITUDE. */
FFX_INLINE wide_int ffx_vertex_is_sane(wide3 position, wide3 velocity, float most)
{
    const wide far = wide3_dot(position, position), fast = wide3_dot(velocity, velocity);
    return (far <= 4 * most * most) & (fast <= 4 * most * most);
}

#endif
