/* The penalty force between a particle and cloth. It is plain arithmetic on PENALTY_REAL, which the
 * including file defines as float or as the wide float.
 *
 * The force is in units of a particle's weight. It rises nearly exponentially with the `depth`, so
 * one formula holds a film gently and a pool firmly, and never needs a shorter substep than the
 * pool does. The device compiles this too. */
#ifndef FFX_CONTACT_PENALTY_FORCE_MATH_H
#define FFX_CONTACT_PENALTY_FORCE_MATH_H

/* In spacings: the gap at which the force starts, and the unit of depth beyond that. */
#define PENALTY_GAP 0.5f
#define PENALTY_DEPTH 0.07f

/* Damping over stiffness, in sqrt(spacing / g). An overlap opens at about sqrt(g spacing) / 2. */
#define PENALTY_DAMPING_TIME 0.14f

/* The derivative of penalty_force by `depth`. */
static inline PENALTY_REAL penalty_stiffness(PENALTY_REAL depth)
{
    const PENALTY_REAL base = 1.0f + 0.125f * depth, cube = base * base * base;
    return cube * cube * base;
}

static inline PENALTY_REAL penalty_force(PENALTY_REAL depth)
{
    return penalty_stiffness(depth) * (1.0f + 0.125f * depth) - 1.0f;
}

#endif
