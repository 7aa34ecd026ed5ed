/* The last word on where a particle may be. */
#include "flip/flip.h"

enum {
    MAX_PUSHES = 8 /* One is enough except in a crease. */
};

static ffx_vec3 keep_in_room(ffx_box room, ffx_vec3 position, ffx_vec3 *velocity)
{
    const ffx_vec3 held = v3_min(v3_max(position, room.lower), room.upper);
    const ffx_vec3 beyond = v3_sub(position, held);
    *velocity = v3(beyond.x * velocity->x > 0 ? 0 : velocity->x,
                   beyond.y * velocity->y > 0 ? 0 : velocity->y,
                   beyond.z * velocity->z > 0 ? 0 : velocity->z);
    return held;
}

void ffx_flip_collide(const ffx_flip *flip, size_t particle, ffx_vec3 from)
{

    const float radius = flip->scales.clearance;
    ffx_vec3 velocity = v3_load(flip->set->velocity, particle);
    ffx_vec3 position =
        keep_in_room(flip->scales.room, v3_load(flip->set->position, particle), &velocity);
    for (int push = 0; push < MAX_PUSHES; push++) {
        ffx_vec3 normal;
        size_t index;
        const float distance =
            ffx_colliders_distance(&flip->colliders, position, radius, &normal, &index);
        if (distance >= 0.99f * radius)
            break;
        position = v3_add_scaled(position, normal, radius - distance);
        const ffx_vec3 solid = ffx_solid_velocity(&flip->colliders.items[index].solid, position);
        velocity =
            v3_add_scaled(velocity, normal, max_f(v3_dot(v3_sub(solid, velocity), normal), 0));
        position = keep_in_room(flip->scales.room, position, &velocity);
    }
    /* A crease too narrow to push out of: stay where the substep began. */
    if (ffx_colliders_distance(&flip->colliders, position, 0, NULL, NULL) < 0 &&
        ffx_colliders_distance(&flip->colliders, from, 0, NULL, NULL) >= 0)
        position = from;
    v3_store(flip->set->position, particle, position);
    v3_store(flip->set->velocity, particle, velocity);
}
