/* How a body responds to the impulses of held contacts. The device compiles this too. */
#ifndef FFX_CLOTH_HELD_RESPONSE_H
#define FFX_CLOTH_HELD_RESPONSE_H

#include "bodies/colliders.h"

/* A body's change of velocity per unit of each component of an impulse, about its position. */
typedef struct ffx_held_response {
    ffx_spatial32 columns[FFX_SPATIAL_ENTRIES];
} ffx_held_response;

static inline ffx_held_response ffx_held_response_of(GLOBAL const ffx_collider *collider)
{
    ffx_held_response response;
    for (int part = 0; part < FFX_SPATIAL_ENTRIES; part++) {
        ffx_spatial unit = spatial_zero();
        SPATIAL_AT(unit, part) = 1;
        const ffx_spatial column = ffx_collider_response(collider, &unit);
        response.columns[part] = spatial_rounded(&column);
    }
    return response;
}

/* `velocity`, plus the response to an impulse. */
static inline ffx_spatial32 ffx_respond(GLOBAL const ffx_held_response *response,
                                        ffx_spatial32 velocity, ffx_spatial32 impulse)
{
    for (int axis = 0; axis < 3; axis++) {
        velocity =
            spatial32_add_scaled(velocity, response->columns[axis], v3_get(impulse.linear, axis));
        velocity = spatial32_add_scaled(velocity, response->columns[3 + axis],
                                        v3_get(impulse.angular, axis));
    }
    return velocity;
}

/* The body's greatest inverse mass at `arm` from its position, along any of the three axes. */
static inline float ffx_inverse_mass_at(GLOBAL const ffx_held_response *response, ffx_vec3 arm)
{
    float most = 0;
    for (int axis = 0; axis < 3; axis++) {
        const ffx_spatial32 unit = {v3_along(axis, 1), v3_cross(arm, v3_along(axis, 1))};
        const ffx_spatial32 velocity =
            ffx_respond(response, (ffx_spatial32){v3_all(0), v3_all(0)}, unit);
        most = max_f(v3_dot(unit.linear, velocity.linear) + v3_dot(unit.angular, velocity.angular),
                     most);
    }
    return most;
}

/* The furthest that `way` moves any point of the collider, in metres. */
static inline float ffx_reach_of_way(GLOBAL const ffx_collider *collider, ffx_spatial32 way)
{
    const ffx_box bounds = collider->posed.bounds;
    const ffx_vec3 at = collider->posed.position;
    const float radius = v3_length(v3_max(v3_sub(bounds.upper, at), v3_sub(at, bounds.lower)));
    return v3_length(way.linear) + v3_length(way.angular) * radius;
}

#endif
