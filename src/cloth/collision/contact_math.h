/* One contact of cloth: its mass, its push and its friction. The device compiles this too. */
#ifndef FFX_CLOTH_COLLISION_CONTACT_MATH_H
#define FFX_CLOTH_COLLISION_CONTACT_MATH_H

#include "math/vec.h"

/* A contact that bears almost wholly on pins would throw its free vertices far. */
#define LEAST_FREE_WEIGHT 0.05f

#define FFX_DEEP_CONTACT 0.02f /* In thicknesses. A contact that is deeper shortens the runs. */

enum {
    FFX_OBSTACLE_SWEEPS = 2, /* Over the contacts with obstacles, before layers are looked at. */
    FFX_CONTACT_SWEEPS = 3,
    FFX_CROSSING_ROUNDS =
        3, /* Rounds of further contacts, before layers that would cross become zones. */
    FFX_ZONE_SWEEPS = 4 /* Of the obstacles that hold a zone back. */
};

/* The share of a missing gap that a run restores between layers, or at an edge. Doing it much
 * faster than in 60 ms would set the springs ringing. */
static inline float ffx_gap_recovery(float seconds)
{
    return seconds / 0.06f;
}

/* How a contact's vertices give way. Zeroed, it has none. */
typedef struct ffx_contact_inertia {
    float inverse_mass, free_weight;
} ffx_contact_inertia;

static inline void ffx_contact_inertia_add(ffx_contact_inertia *sum, float weight,
                                           float inverse_mass)
{
    sum->inverse_mass += weight * weight * inverse_mass;
    sum->free_weight += inverse_mass > 0 ? fabsf(weight) : 0;
}

/* The effective mass, or 0 if the contact is to move nothing. */
static inline float ffx_effective_mass(ffx_contact_inertia sum)
{
    return sum.free_weight >= LEAST_FREE_WEIGHT && sum.inverse_mass > 0 ? 1 / sum.inverse_mass : 0;
}

/* The accumulated push that cancels what it can of `relative`, and lies in the friction cone. */
static inline ffx_vec3 ffx_project_impulse(ffx_vec3 impulse, ffx_vec3 relative, float mass,
                                           ffx_vec3 normal, float separation, float friction)
{
    const ffx_vec3 wanted = v3_add_scaled(impulse, relative, -mass);
    const float along = v3_dot(wanted, normal);
    const float normal_impulse = max_f(along - separation * mass, 0);
    const ffx_vec3 across = v3_add_scaled(wanted, normal, -along);
    const float grip = min_f(friction * normal_impulse / v3_length(across), 1);
    return v3_add_scaled(v3_scale(normal, normal_impulse), across, grip);
}

/* The coefficient for velocities, from the push on the motions. It is infinite if that stuck: a
 * vertex that is put back run after run, but keeps its speed, would pump the springs. */
static inline float ffx_velocity_friction(ffx_vec3 impulse, ffx_vec3 normal, float friction)
{
    const float normal_impulse = v3_dot(impulse, normal);
    const ffx_vec3 across = v3_add_scaled(impulse, normal, -normal_impulse);
    return v3_length(across) < 0.999f * friction * normal_impulse ? INFINITY : friction;
}

/* For a vertex that starts `height` over a wall and rises by `rise`. Cloth that starts beyond the
 * wall stays free. */
static inline bool ffx_wall_is_near(float height, float rise, float thickness)
{
    return height + rise <= 2 * thickness && height >= -thickness;
}

/* How far a zone's motion, relative to an obstacle, takes a contact deeper than it may go. */
static inline float ffx_zone_depth(ffx_vec3 relative, ffx_vec3 normal, float separation)
{
    return -v3_dot(relative, normal) - max_f(separation, 0);
}

#endif
