/* Parts particles that lie in one place. The device compiles this too. */
#ifndef FFX_SPH_TWIN_MATH_H
#define FFX_SPH_TWIN_MATH_H

#include "sph/numbers.h"

/* Two particles in one place are at least this dense among others. */
#define CROWDED 1.1f
#define TWIN_DISTANCE 0.05f /* In spacings. */
#define TWIN_PUSH 0.2f      /* In units of gravity. */

static inline ffx_vec3 direction_of(uint64_t id)
{
    return v3(hash_unit(3 * id), hash_unit(3 * id + 1), hash_unit(3 * id + 2));
}

/* Adds to a particle's `push` if the other one, at `offset`, is its twin. */
static inline ffx_vec3 add_twin(const ffx_sph_model *model, ffx_vec3 push, ffx_vec3 offset,
                                uint64_t id, uint64_t other_id)
{
    if (v3_length(offset) >= TWIN_DISTANCE * model->spacing)
        return push;
    return v3_add(push, v3_sub(direction_of(id), direction_of(other_id)));
}

static inline ffx_vec3 pushed_from_twins(const ffx_sph_model *model, ffx_vec3 velocity,
                                         ffx_vec3 push, float dt)
{
    push = v3_scale(push, 1 / max_f(v3_length(push), 1));
    push.z = model->dimensions == 3 ? push.z : 0;
    return v3_add_scaled(velocity, push,
                         TWIN_PUSH * model->ripple_speed * model->ripple_speed / model->spacing *
                             dt);
}

#endif
