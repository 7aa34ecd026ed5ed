/* A solver's colliders: where each is during a step, and the load that it takes. The device
 * compiles this too.
 *
 * A step calls _begin_step, _place for each moment that it needs, and _end_step. */
#ifndef FFX_BODIES_COLLIDERS_H
#define FFX_BODIES_COLLIDERS_H

#include "geometry/posed_shape.h"
#include "math/spatial_vector.h"

#define ffx_impulse ffx_spatial     /* OLD */
#define ffx_twist ffx_spatial       /* OLD */
#define ffx_impulse_add spatial_add /* OLD */

#ifndef FFX_ON_DEVICE

#include "bodies/broad_phase.h"

/* A collider's path through one step: its shape's own motion, and on top of it the gap between
 * where the last step left it and where the caller has posed it. */
typedef struct ffx_sweep {
    ffx_pose start;
    ffx_vec3 linear, angular; /* The shape's own, in m/s and rad/s. */
    double shift[3], turn[3]; /* The gap, in metres and as a rotation vector. */
    double duration;
    float arm;      /* No point of the solid is ever farther from its position. */
    ffx_box bounds; /* Holds the solid throughout, unless it has mass. */
} ffx_sweep;

/* What a collider keeps from one step for the next. */
typedef struct ffx_previous_pose {
    ffx_pose end;              /* Where the step left it. */
    ffx_pose given;            /* The shape's pose in that step. */
    uint64_t poses, teleports; /* The shape's counts in that step. */
    bool exists, cut_short;
} ffx_previous_pose;

#endif

/* A collider's move between the last two moments at which it was placed. */
typedef struct ffx_substep_sweep {
    ffx_posed_shape
        before; /* At the start, with the velocity that a collider with mass then kept. */
    float seconds;
    /* In rad/s. It turns by the inner one and then by the outer: its own spin and the gap's. */
    ffx_vec3 inner_spin, outer_spin;
    ffx_vec3 arm;   /* With mass: from the position to the centre of mass in `free`. */
    float angle;    /* It turned through no more than this. */
    ffx_box bounds; /* Holds the solid throughout. */
    int32_t moved;
#ifndef FFX_ON_DEVICE
    double start, end; /* Seconds into the step. */
    ffx_pose free;     /* With mass: its pose at the start, had there been no gap to close. */
#endif
} ffx_substep_sweep;

/* How a collider yields, in world axes. Without mass it is all zeros. */
typedef struct ffx_mass_properties {
    float mass;
    ffx_vec3 arm;                /* From the position to the centre of mass. */
    ffx_vec3 inverse_inertia[3]; /* About that centre. */
} ffx_mass_properties;

/* The device gets all that comes before leg.start. */
typedef struct ffx_collider {
    ffx_posed_shape posed; /* At the moment last given to ffx_colliders_place. */
    ffx_mass_properties mass_properties;
    float friction;
    ffx_box range; /* Holds the solid, and without mass its whole path through the step. */
    ffx_substep_sweep last_sweep;
#ifndef FFX_ON_DEVICE
    /* What every step reads of every collider comes first, to share cache lines. */
    ffx_shape *shape;
    uint64_t edits; /* The shape's count when the step was planned. */
    bool at_rest;   /* It has no mass, and neither moves nor deforms in this step. */
    bool asleep;    /* It has rested for a step, whose plan serves until the shape is edited. */
    bool in_static_tree;    /* The broad phase has it there, with its present bounds. */
    ffx_impulse impulse;    /* So far in this step. Solvers add to it in a fixed order. */
    ffx_vec3 force, torque; /* Means over the last step. */
    /* Changes whenever the solid's pose or surface does. No two colliders that the list has held,
     * before a restore or after, share a value, and none is 0. */
    uint64_t revision;
    uint64_t deformations; /* The shape's count at that revision. */
    ffx_sweep sweep;
    ffx_previous_pose previous;
    struct ffx_morph *morph; /* NULL until its shape is deformed. */
#endif
} ffx_collider;

/* Zeroed, it is an empty list. A kernel makes one of a buffer and a count. */
typedef struct ffx_colliders {
    GLOBAL ffx_collider *items;
    size_t count;
#ifndef FFX_ON_DEVICE
    ffx_context *context;
    struct ffx_gpu_colliders *mirror; /* NULL until the device needs them, and after a change. */
    uint64_t last_revision;
    /* The rest is set by ffx_colliders_begin_step. */
    int dimensions;
    uint32_t *moving;                /* The indices, rising, of those that are not at rest. */
    size_t moving_count, body_count; /* Bodies have mass, and count as moving. */
    ffx_broad_phase broad_phase;
#endif
} ffx_colliders;

#ifndef FFX_ON_DEVICE
/* ffx_colliders_next for a broad phase that is ready. */
bool ffx_colliders_search(const ffx_colliders *colliders, ffx_box box, uint32_t *cursor,
                          uint32_t *index);
/* The least distance from `box` to any collider's `range`. Safe on worker threads. */
float ffx_colliders_gap(const ffx_colliders *colliders, ffx_box box);
#endif

/* Visits, by rising index, each collider whose leg.bounds overlaps `box`, but for half-spaces that
 * have stayed clear of it. The box may be infinite, and may shrink between calls. In 2D its z is
 * ignored. Safe on worker threads.
 *
 *     for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, box, &cursor, &i);)
 *
 * It visits all on the device, and in a list that has not begun a step since it last changed. */
static inline bool ffx_colliders_next(const ffx_colliders *colliders, ffx_box box, uint32_t *cursor,
                                      uint32_t *index)
{
    if (*cursor == colliders->count)
        return false;
#ifndef FFX_ON_DEVICE
    if (colliders->broad_phase.ready)
        return ffx_colliders_search(colliders, box, cursor, index);
#else
    (void)box;
#endif
    *index = (*cursor)++;
    return true;
}

/* The pose and velocity at a fraction of the collider's leg. It is not for queries. */
FFX_QUERY ffx_posed_shape ffx_collider_between(GLOBAL const ffx_collider *collider, float fraction);

/* Signed distance to the nearest collider if it is below `reach`, or else `reach`. Only in the
 * first case are `normal` and `index` set; each may be NULL. Safe on worker threads. */
FFX_QUERY float ffx_colliders_distance(const ffx_colliders *colliders, ffx_vec3 point, float reach,
                                       ffx_vec3 *normal, size_t *index);

/* Whether any lies between two points. */
FFX_QUERY bool ffx_colliders_separate(const ffx_colliders *colliders, ffx_vec3 a, ffx_vec3 b);

static inline bool ffx_collider_has_mass(GLOBAL const ffx_collider *collider)
{
    return collider->mass_properties.mass > 0;
}

/* What an impulse about the solid's position would do: a symmetric, positive semi-definite map,
 * which is zero without mass and planar in 2D. */
static inline ffx_twist ffx_collider_response(GLOBAL const ffx_collider *collider,
                                              const ffx_impulse *impulse)
{
    ffx_twist twist = {{0, 0, 0}, {0, 0, 0}};
    if (!ffx_collider_has_mass(collider))
        return twist;
    const ffx_real *linear = impulse->linear;
    const ffx_real within[3] = {linear[0], linear[1],
                                collider->posed.dimensions == 2 ? 0 : linear[2]};
    const ffx_precise arm = d3_of(collider->mass_properties.arm), push = d3_load(within);
    const ffx_precise moment = d3_add_scaled(d3_load(impulse->angular), d3_cross(arm, push), -1);
    for (int axis = 0; axis < 3; axis++)
        twist.angular[axis] =
            d3_dot(d3_of(collider->mass_properties.inverse_inertia[axis]), moment);
    d3_store(twist.linear, d3_add_scaled(d3_cross(arm, d3_load(twist.angular)), push,
                                         (ffx_real)1 / collider->mass_properties.mass));
    return twist;
}

/* An impulse that acts at `point`, with its moment about the shape's position. */
static inline ffx_spatial ffx_impulse_at(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point,
                                         ffx_vec3 impulse)
{
    ffx_vec3 arm = v3_sub(point, posed->position);
    if (posed->dimensions == 2)
        arm.z = 0;
    return spatial_of(impulse, v3_cross(arm, impulse));
}

/* Adds ffx_impulse_at to `sum`. */
static inline void ffx_impulse_add_at(ffx_spatial *sum, GLOBAL const ffx_posed_shape *posed,
                                      ffx_vec3 point, ffx_vec3 impulse)
{
    const ffx_spatial term = ffx_impulse_at(posed, point, impulse);
    spatial_add(sum, &term);
}

#ifndef FFX_ON_DEVICE

/* The bodies of ffx_X_add_collider, ffx_X_remove_collider and ffx_X_get_collider_force. */
ffx_status ffx_colliders_add(ffx_context *context, ffx_colliders *colliders, ffx_shape *shape);
ffx_status ffx_colliders_remove(ffx_colliders *colliders, const ffx_shape *shape);
ffx_status ffx_colliders_get_force(const ffx_colliders *colliders, const ffx_shape *shape,
                                   ffx_vec3 *force, ffx_vec3 *torque);
void ffx_colliders_free(ffx_colliders *colliders);

/* Plans each collider's motion over `dt` > 0, zeroes its impulse, and places it at time 0. One
 * that is asleep keeps its plan. Only the first step after a shape was first deformed allocates,
 * and can fail. */
ffx_status ffx_colliders_begin_step(ffx_colliders *colliders, double dt, int dimensions);
/* Moves the solids to `time` seconds into the step. The leg of one at rest stays empty. */
void ffx_colliders_place(ffx_colliders *colliders, double time);
/* Turns the impulses into mean forces over the `advanced` seconds, which may be 0. */
void ffx_colliders_end_step(ffx_colliders *colliders, double advanced);

/* The highest speed, in this step, of any collider's material within `region`. For one with mass
 * it is the present speed, wherever it is. */
float ffx_colliders_max_speed(const ffx_colliders *colliders, ffx_box region);

/* Where liquid is, and how far it may get in the coming substep. */
typedef struct ffx_liquid_extent {
    ffx_box bounds; /* Of the particles, and of those that wait in nozzles. It may be empty. */
    ffx_box room;   /* It cannot leave this. */
    float speed;    /* No particle is faster. */
    float margin; /* Metres: how far off it feels a collider, and what a push may add to its way. */
} ffx_liquid_extent;

typedef struct ffx_substep_limit {
    double seconds;
    float speed; /* Of the fastest collider that can meet the liquid in that time, or 0. */
} ffx_substep_limit;

/* Shortens the finite substep `longest`, which starts where the colliders were last placed, until
 * none that can meet the liquid in it goes more than `max_travel` metres. */
ffx_substep_limit ffx_colliders_limit_substep(const ffx_colliders *colliders,
                                              ffx_liquid_extent liquid, double longest,
                                              double max_travel);

/* Colliders with mass. Within a step they fall and answer impulses, and ffx_colliders_place moves
 * them on from its last moment with the velocity that they then have. */

/* It asks the shapes, so it serves between steps too. Within a step, read body_count. */
bool ffx_colliders_have_mass(const ffx_colliders *colliders);
/* Sets `heft` for the solid as it stands. */
void ffx_collider_update_mass(ffx_collider *collider);
/* Adds gravity * dt to their velocities. */
void ffx_colliders_apply_gravity(ffx_colliders *colliders, ffx_vec3 gravity, double dt);
/* Adds to the collider's impulse, with or without mass, and applies the response. */
void ffx_collider_apply_impulse(ffx_collider *collider, const ffx_impulse *impulse);
/* The same for an impulse from `mass` kg of liquid that took the collider for immovable. A light
 * one would overshoot on all of that, so it gets what an inelastic collision would give it.
 * Returns that share. */
double ffx_collider_apply_impact(ffx_collider *collider, const ffx_impulse *impulse, double mass);

#endif

#endif
