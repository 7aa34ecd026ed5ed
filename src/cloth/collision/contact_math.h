/* The formulas for one contact of cloth: its mass, its impulse and its friction. The device
 * compiles this too. */
#ifndef FFX_CLOTH_COLLISION_CONTACT_MATH_H
#define FFX_CLOTH_COLLISION_CONTACT_MATH_H

#include "math/vec.h"

/* A contact whose unpinned vertices have less barycentric weight than this is ignored, since it
 * would throw them far. */
#define LEAST_FREE_WEIGHT 0.05f

/* A contact with an obstacle that is deeper than this many thicknesses shortens the runs. */
#define FFX_DEEP_CONTACT 0.02f

enum {
    FFX_OBSTACLE_SWEEPS = 2, /* Over the contacts with obstacles, before self-collision. */
    /* Over all contacts: after each round of self-collision, and for the velocities. */
    FFX_CONTACT_SWEEPS = 3,
    FFX_CROSSING_ROUNDS = 3, /* Of the crossing test, before impact zones take over. */
    FFX_ZONE_SWEEPS = 4      /* Over the obstacles that an impact zone touches. */
};

/* The fraction of a missing gap that a run of `seconds` restores, in a self-collision or at an
 * edge. Restoring it much faster than in 60 ms would set the springs vibrating. */
static inline float ffx_gap_recovery(float seconds)
{
    return seconds / 0.06f;
}

/* Sums over a contact's vertices, from zero, that give its effective mass. */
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

/* The new accumulated impulse. It cancels what it can of the `relative` motion or velocity, beyond
 * the `separation` that may close, and lies in the friction cone. */
static inline ffx_vec3 ffx_project_impulse(ffx_vec3 impulse, ffx_vec3 relative, float mass,
                                           ffx_vec3 normal, float separation, float friction)
{
    const ffx_vec3 wanted = v3_add_scaled(impulse, relative, -mass);
    const float along = v3_dot(wanted, normal);
    const float normal_impulse = max_f(along - separation * mass, 0);
    const ffx_vec3 across = v3_add_scaled(wanted, normal, -along);
    const float tangent_scale = min_f(friction * normal_impulse / v3_length(across), 1);
    return v3_add_scaled(v3_scale(normal, normal_impulse), across, tangent_scale);
}

/* The friction coefficient for velocities, from the impulse on the motions. It is infinite if the
 * contact stuck: a vertex that is put back run after run, but keeps its speed, would pump energy
 * into the springs. */
static inline float ffx_velocity_friction(ffx_vec3 impulse, ffx_vec3 normal, float friction)
{
    const float normal_impulse = v3_dot(impulse, normal);
    const ffx_vec3 across = v3_add_scaled(impulse, normal, -normal_impulse);
    return v3_length(across) < 0.999f * friction * normal_impulse ? INFINITY : friction;
}

/* Whether a vertex that starts `height` over a wall, and rises by `rise`, needs a contact. Cloth
 * that starts beyond the wall stays free. */
static inline bool ffx_wall_is_near(float height, float rise, float thickness)
{
    return height + rise <= 2 * thickness && height >= -thickness;
}

/* How far an impact zone's motion, relative to an obstacle, penetrates a contact, in metres. */
static inline float ffx_zone_depth(ffx_vec3 relative, ffx_vec3 normal, float separation)
{
    return -v3_dot(relative, normal) - max_f(separation, 0);
}

#endif
