/* Separates particles that lie in one place, where the kernel's gradient is 0. The device compiles
 * this too. */
#ifndef FFX_SPH_COINCIDENT_MATH_H
#define FFX_SPH_COINCIDENT_MATH_H

#include "sph/model_math.h"

/* In rest densities. Two coincident particles inside liquid are at least this dense. */
#define COINCIDENT_DENSITY 1.1f
#define COINCIDENT_DISTANCE 0.05f    /* In spacings: nearer particles count as coincident. */
#define SEPARATION_ACCELERATION 0.2f /* In ripple speed^2 / spacing, which is about g. */

/* A fixed pseudo-random vector for each particle. */
static inline ffx_vec3 direction_of(uint64_t id)
{
    return v3(hash_unit(3 * id), hash_unit(3 * id + 1), hash_unit(3 * id + 2));
}

/* Adds to a particle's `separation` if the other particle, at `offset`, coincides with it. The
 * direction comes from the ids, and is opposite for the two. */
static inline ffx_vec3 add_separation(const ffx_sph_model *model, ffx_vec3 separation,
                                      ffx_vec3 offset, uint64_t id, uint64_t other_id)
{
    if (v3_length(offset) >= COINCIDENT_DISTANCE * model->spacing)
        return separation;
    return v3_add(separation, v3_sub(direction_of(id), direction_of(other_id)));
}

static inline ffx_vec3 separated_velocity(const ffx_sph_model *model, ffx_vec3 velocity,
                                          ffx_vec3 separation, float dt)
{
    separation = v3_scale(separation, 1 / max_f(v3_length(separation), 1));
    separation.z = model->dimensions == 3 ? separation.z : 0;
    return v3_add_scaled(velocity, separation,
                         SEPARATION_ACCELERATION * model->ripple_speed * model->ripple_speed /
                             model->spacing * dt);
}

#endif
