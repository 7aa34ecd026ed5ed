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
    FFX_CONTACT_SPAN,   /* Of an edge or a face with a collider. It is soft too. */
    FFX_CONTACT_VERTEX, /* Of a vertex with an obstacle. An overlap is undone after the run. */
    /* Keeps a vertex at a moving point. With no normal and endless friction, it acts every way. */
    FFX_CONTACT_ANCHOR,
    FFX_CONTACT_PINCH, /* Drags a vertex along with a collider that it cannot stay out of. */
    FFX_CONTACT_STITCH /* Acts only in the substeps, so that its force is bounded. */
} ffx_contact_kind;

/* How much deeper, in thicknesses, the substeps may leave a contact without a correction. */
#define FFX_HARD_SLOP 0.01f
#define FFX_SOFT_SLOP 0.05f
/* The speed in m/s at which cloth is put out of an obstacle, beyond the obstacle's own. Any faster
 * would shake the springs around it. */
#define FFX_RECOVERY_SPEED 0.25f
/* The same in m/s for layers. The lowest of N in a stack needs 2 N g h, in substeps of h seconds.
 */
#define FFX_LAYER_PUSH 0.3f
#define FFX_ANCHOR_SPEED 3.0f  /* The same for a vertex that is away from its anchor. */
#define FFX_CAUGHT_STRAIN 1.0f /* The least at which cloth counts as caught. */
#define FFX_FAR_APART 1e9f     /* The separation of a contact that is not to act. */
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

/* The separation to which a held contact is corrected after the substeps, which have left it
 * `closed` metres nearer. What they left within the slop stays, so that most runs need none.
 * `advance` is the obstacle's speed along the normal. ffx_cloth_is_taut explains `is_taut`. */
static inline float ffx_separation_after_substeps(uint32_t kind, float separation, float closed,
                                                  float advance, float length, float thickness,
                                                  bool is_taut)
{
    if (kind == FFX_CONTACT_STITCH || kind == FFX_CONTACT_PINCH)
        return FFX_FAR_APART;
    if (is_taut)
        return max_f(separation, 0) + FFX_STRAY_DISTANCE * thickness;
    if (kind == FFX_CONTACT_LAYERS)
        return max_f(separation, 0) + FFX_SOFT_SLOP * thickness;
    separation = max_f(separation, -(FFX_RECOVERY_SPEED + max_f(advance, 0)) * length);
    const float loose =
        separation + (kind == FFX_CONTACT_SPAN ? FFX_SOFT_SLOP : FFX_HARD_SLOP) * thickness;
    return closed <= loose ? loose : separation;
}

/* The same for an anchor whose vertex should have moved by `way`: the velocity to correct it to. */
static inline ffx_vec3 ffx_anchor_velocity(ffx_vec3 way, ffx_vec3 motion, float length,
                                           float thickness)
{
    const float error = v3_distance(way, motion);
    const float share = error > FFX_HARD_SLOP * thickness ? FFX_ANCHOR_SPEED * length / error : 0;
    return v3_scale(v3_lerp(motion, way, min_f(share, 1)), 1 / length);
}

/* Whether ffx_project_impulse would leave a contact without an impulse, or an anchor with no more
 * than rounding error. */
static inline bool ffx_contact_is_idle(uint32_t kind, ffx_vec3 impulse, ffx_vec3 relative,
                                       ffx_vec3 normal, float separation, float thickness)
{
    if (kind == FFX_CONTACT_ANCHOR)
        return v3_length(relative) < 0.1f * FFX_HARD_SLOP * thickness;
    return v3_dot(relative, normal) >= -separation && v3_dot(impulse, impulse) == 0;
}

/* The greatest speed at which the substeps open an overlap, which bounds the energy that a deep one
 * gives. A vertex is put out of an obstacle afterwards, with no speed. */
static inline float ffx_push_speed(uint32_t kind, bool two_way, float thickness)
{
    if (kind == FFX_CONTACT_SPAN)
        return two_way ? INFINITY : thickness / 0.1f;
    return kind == FFX_CONTACT_VERTEX ? 0 : FFX_LAYER_PUSH;
}

/* The separation that the substeps keep. A substep stops a body only in part, so a span pushes it
 * back by all that it has sunk in this run, but by no more. */
static inline float ffx_held_separation(uint32_t kind, bool two_way, float separation)
{
    return kind == FFX_CONTACT_VERTEX || two_way ? max_f(separation, 0) : separation;
}

/* The fraction of a contact's friction that a substep applies. Pinches share a vertex evenly. */
static inline float ffx_held_share(uint32_t kind)
{
    return kind == FFX_CONTACT_PINCH ? 0.125f : 1;
}

/* A vertex's flags, once it has a contact with an obstacle. */
static inline uint32_t ffx_flags_with_contact(uint32_t flags, ffx_vec3 normal, float separation,
                                              float thickness)
{
    if (separation < 0.25f * thickness && (flags & FFX_VERTEX_PRESSED)) {
        const ffx_vec3 first =
            v3((float)(flags >> 8 & 255), (float)(flags >> 16 & 255), (float)(flags >> 24));
        const bool opposed = v3_dot(v3_sub(first, v3_all(127.5f)), normal) < 0.5f * 127;
        flags |= opposed ? FFX_VERTEX_PRESSED_TWICE | FFX_VERTEX_WEDGED : FFX_VERTEX_PRESSED_TWICE;
    } else if (separation < 0.25f * thickness) {
        flags |= FFX_VERTEX_PRESSED;
        for (int axis = 0; axis < 3; axis++)
            flags |= (uint32_t)clamp_f(128 + 127 * v3_get(normal, axis), 0, 255) << 8 * (axis + 1);
    }
    return separation < -0.5f * thickness ? flags | FFX_VERTEX_SUNK : flags;
}

/* Whether colliders must let a vertex through. Forcing it out of one of two that overlap, or
 * holding it where it is caught, would tear the cloth around them (Baraff, Witkin and Kass 2003,
 * "Untangling cloth"). */
static inline bool ffx_is_pinched(uint32_t flags)
{
    return (flags & FFX_VERTEX_CAUGHT) ||
           ((flags & FFX_VERTEX_WEDGED) && (flags & FFX_VERTEX_STRAINED)) ||
           ((flags & FFX_VERTEX_SUNK) &&
            (flags & (FFX_VERTEX_PRESSED_TWICE | FFX_VERTEX_STRAINED)));
}

/* How fast a pinch moves a vertex towards a collider's surface: in 50 ms, at up to 0.3 m/s. */
static inline float ffx_pinch_speed(float separation)
{
    return clamp_f(-separation / 0.05f, 0, 0.3f);
}

/* The flags for both ends of a spring. */
static inline uint32_t ffx_flags_of_strain(float strain, float limit)
{
    if (!(strain > 2 * limit))
        return 0;
    return strain > max_f(3 * limit, FFX_CAUGHT_STRAIN) ? FFX_VERTEX_STRAINED | FFX_VERTEX_CAUGHT
                                                        : FFX_VERTEX_STRAINED;
}

/* Makes a contact that yields, and has a pinched vertex, a pinch or idle. It is a macro so that it
 * serves the CPU's contacts and the device's. */
#define FFX_LET_THROUGH(contact)                                                                   \
    do {                                                                                           \
        if ((contact)->kind == FFX_CONTACT_VERTEX && (contact)->separation < 0) {                  \
            (contact)->velocity = v3_add_scaled((contact)->velocity, (contact)->normal,            \
                                                ffx_pinch_speed((contact)->separation));           \
            (contact)->normal = v3_all(0);                                                         \
            (contact)->friction = INFINITY;                                                        \
            (contact)->kind = FFX_CONTACT_PINCH;                                                   \
        }                                                                                          \
        (contact)->separation = FFX_FAR_APART;                                                     \
    } while (0)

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

/* Whether a vertex needs a contact with the wall normal . p = level, which it then fills in. Cloth
 * that starts beyond the wall stays free. */
static inline bool ffx_meets_wall(ffx_vec3 normal, float level, float thickness, ffx_vec4 start,
                                  uint32_t *flags, bool again, ffx_vec3 *motion,
                                  ffx_found_contact *contact)
{
    const float separation = v3_dot(normal, start.xyz) - level - thickness;
    const float height = separation + v3_dot(normal, *motion);
    if (!(height <= thickness && separation >= -2 * thickness && start.w > 0) ||
        !ffx_is_searched(*flags, again))
        return false;
    if (!again) {
        *motion = v3_add_scaled(*motion, normal, max_f(-height, 0));
        *flags = ffx_flags_with_contact(*flags, normal, separation, thickness);
    }
    contact->kind = FFX_CONTACT_VERTEX;
    contact->count = 1;
    contact->weight[0] = 1;
    contact->normal = normal;
    contact->separation = separation;
    return true;
}

/* How far an impact zone's motion, relative to an obstacle, penetrates a contact, in metres. */
static inline float ffx_zone_depth(ffx_vec3 relative, ffx_vec3 normal, float separation)
{
    return -v3_dot(relative, normal) - max_f(separation, 0);
}

#endif
