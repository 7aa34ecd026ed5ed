/* The formulas for one contact of cloth: its mass, its impulse and its friction. The device
 * compiles this too. */
#ifndef FFX_CLOTH_COLLISION_CONTACT_MATH_H
#define FFX_CLOTH_COLLISION_CONTACT_MATH_H

#include "exec/device/records.h"
#include "math/vec.h"

/* A contact whose unpinned vertices have less barycentric weight than this is ignored, since it
 * would throw them far. */
#define LEAST_FREE_WEIGHT 0.05f

typedef enum ffx_contact_kind {
    FFX_CONTACT_LAYERS, /* Between two layers. It is soft: the substeps push an overlap apart. */
    FFX_CONTACT_SPAN,   /* Of an edge or a face with a collider. */
    FFX_CONTACT_VERTEX, /* Of a vertex with an obstacle. An overlap is undone after the run. */
    /* Keeps a vertex at a moving point. With no normal and endless friction, it acts every way. */
    FFX_CONTACT_ANCHOR,
    FFX_CONTACT_PINCH, /* Drags a vertex along with a collider that it cannot stay out of. */
    FFX_CONTACT_STITCH /* Acts only in the substeps, so that its force is bounded. */
} ffx_contact_kind;

#define FFX_FAR_APART 1e9f /* The separation of a contact that is not to act. */
/* A vertex has strayed if it ends a run this many thicknesses from where it was predicted to. */
#define FFX_STRAY_DISTANCE 0.5f

/* What a run has found of a vertex. The three higher bytes hold the normal where it is pressed. */
enum {
    FFX_VERTEX_ANCHORED = 1, /* It ignores obstacles. */
    FFX_VERTEX_STRAYED = 2,
    FFX_VERTEX_PRESSED = 4, /* It starts the run on an obstacle, or in it. */
    FFX_VERTEX_PRESSED_TWICE = 8,
    FFX_VERTEX_SUNK = 16,     /* It starts half a thickness too deep, or more. */
    FFX_VERTEX_STRAINED = 32, /* One of its springs is stretched to twice the strain limit. */
    FFX_VERTEX_CAUGHT = 64,   /* One of its springs is stretched far beyond the strain limit. */
    FFX_VERTEX_WEDGED = 128,  /* Two of the obstacles that it is on face each other. */
};

/* A contact with an obstacle or of a tie, as the searches give it. See ffx_cloth_contact. */
typedef struct ffx_found_contact {
    uint32_t kind, count, vertex[3];
    float weight[3];
    ffx_vec3 normal, point, velocity;
    float separation, friction;
    uint32_t yields; /* The obstacle is bounded, so that cloth may pass through it if it must. */
} ffx_found_contact;

enum {
    /* Over all contacts: after each round of self-collision, and for the velocities. */
    FFX_CONTACT_SWEEPS = 3,
    FFX_CROSSING_ROUNDS = 3, /* Of the crossing test, before impact zones take over. */
    FFX_ZONE_SWEEPS = 4      /* Over the obstacles that an impact zone touches. */
};

/* The fraction of a missing gap between layers that the correction of a run of `seconds` restores.
 * Restoring it much faster than in 60 ms would set the springs vibrating. */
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

/* Whether a search for ties and walls takes a vertex. ffx_find_obstacle_contacts explains `again`.
 */
static inline bool ffx_is_searched(uint32_t flags, bool again)
{
    return !(flags & FFX_VERTEX_ANCHORED) && (!again || (flags & FFX_VERTEX_STRAYED));
}

static inline bool ffx_has_strayed(ffx_vec3 motion, ffx_vec3 predicted, float thickness)
{
    const ffx_vec3 error = v3_sub(motion, predicted);
    const float most = FFX_STRAY_DISTANCE * thickness;
    return v3_dot(error, error) > most * most;
}

/* How far an impact zone's motion, relative to an obstacle, penetrates a contact, in metres. */
static inline float ffx_zone_depth(ffx_vec3 relative, ffx_vec3 normal, float separation)
{
    return -v3_dot(relative, normal) - max_f(separation, 0);
}

#endif
