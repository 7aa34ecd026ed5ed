/* A solver's colliders: where each is during a step, and the impulses that it receives. The device
 * compiles this too. docs/methods/colliders.md has the method.
 *
 * A step calls ffx_colliders_begin_step, then ffx_colliders_place for each moment that it needs,
 * and then ffx_colliders_end_step. */
#ifndef FFX_BODIES_COLLIDERS_H
#define FFX_BODIES_COLLIDERS_H

#include "geometry/posed_shape.h"
#include "math/spatial_vector.h"

#ifndef FFX_ON_DEVICE

#include "bodies/broad_phase.h"

/* A collider's path through one step. It is the motion that the shape's velocity gives, plus a
 * correction: a steady move from where the last step left the collider to where the caller has
 * since posed the shape. */
typedef struct ffx_sweep {
    ffx_pose start;
    ffx_vec3 linear, angular;      /* The shape's velocity, in m/s and rad/s. */
    double correction_shift[3];    /* Metres. */
    double correction_rotation[3]; /* A rotation vector. */
    double step;                   /* The step's length, in seconds. */
    double duration;               /* The correction's: longer while the collider catches up. */
    float radius;                  /* No point of the shape is ever farther from its position. */
    ffx_box bounds;                /* Contains the shape throughout the step, unless it has mass. */
} ffx_sweep;

/* What a collider keeps from one step for the next. */
typedef struct ffx_previous_pose {
    ffx_pose end;              /* Where the step left the collider. */
    ffx_pose given;            /* The shape's pose in that step. */
    uint64_t poses, teleports; /* The shape's counters of these names, in that step. */
    bool exists;               /* False before its first step. */
    bool cut_short;            /* The step ended early. */
    double behind;             /* Seconds of the caller's motion that are not swept yet. */
} ffx_previous_pose;

#endif

/* A collider's move between the last two moments at which it was placed. */
typedef struct ffx_substep_sweep {
    /* The shape at the start of the move. A body keeps this velocity throughout the move. */
    ffx_posed_shape before;
    float seconds;
    /* Angular velocities in rad/s. The shape rotates by the inner one and then by the outer. For a
     * body the inner is its own and the outer that of the sweep's correction. Without mass it is
     * the reverse. */
    ffx_vec3 inner_spin, outer_spin;
    ffx_vec3 arm;   /* A body's offset from position to centre of mass, at `free_pose`. */
    ffx_vec3 drift; /* The velocity of a body's correction, in m/s; 0 without mass. */
    float angle;    /* An upper bound on its rotation, in radians. */
    ffx_box bounds; /* Contains the shape throughout the move. */
    int32_t moved;  /* Whether it moved, rotated or deformed. */
#ifndef FFX_ON_DEVICE
    double start, end;  /* Seconds into the step. */
    ffx_pose free_pose; /* A body's pose at the start, without the sweep's correction. */
#endif
} ffx_substep_sweep;

/* A collider's mass properties, in world axes. Without mass they are all zeros. */
typedef struct ffx_mass_properties {
    float mass;
    ffx_vec3 arm;                /* From the position to the centre of mass. */
    ffx_vec3 inverse_inertia[3]; /* About that centre. */
    /* While the host holds the body, `mobility` / `mass` is its inverse mass matrix about the
     * centre of mass. See host/hold.h. */
    int32_t is_held;
    ffx_spatial32 mobility[FFX_SPATIAL_ENTRIES];
} ffx_mass_properties;

/* One shape in one solver. The device gets the fields before last_sweep.start. */
typedef struct ffx_collider {
    ffx_posed_shape posed; /* At the moment last given to ffx_colliders_place. */
    ffx_mass_properties mass_properties;
    float friction;
    /* In this step it is a body under water, whose film fills its level gaps. See is_level. */
    int32_t has_wide_film;
    /* Contains a body at its present pose, and any other collider throughout the step. */
    ffx_box step_bounds;
    ffx_substep_sweep last_sweep;
#ifndef FFX_ON_DEVICE
    /* The fields that every step reads of every collider come first, to share cache lines. */
    ffx_shape *shape;
    uint64_t edits; /* shape->edits when the step was planned. */
    bool at_rest;   /* It has no mass, and neither moves nor deforms in this step. */
    bool asleep;    /* It has rested for a step, and keeps its sweep until the shape is edited. */
    bool in_static_tree;    /* The broad phase's static tree has its present bounds. */
    ffx_spatial impulse;    /* Received so far in this step, about the position. */
    ffx_vec3 force, torque; /* Means over the last step. */
    /* Changes whenever the collider's pose or surface does, so solvers key their caches on it. No
     * two colliders that the list has held, before a restore or after, share a value, and none is
     * 0. */
    uint64_t revision;
    uint64_t deformations; /* shape->deformations at that revision. */
    ffx_sweep sweep;
    ffx_previous_pose previous;
    struct ffx_deforming_mesh *deforming_mesh; /* NULL until its shape is deformed. */
    struct ffx_hold *hold;                     /* NULL until it has begun a step with mass. */
#endif
} ffx_collider;

/* A list of colliders, which is empty when zeroed. A kernel makes one from a buffer and a count. */
typedef struct ffx_colliders {
    GLOBAL ffx_collider *items;
    size_t count;
#ifndef FFX_ON_DEVICE
    ffx_context *context;
    struct ffx_gpu_colliders *mirror; /* The copy on the device, or NULL if there is none yet. */
    uint64_t last_revision;
    /* Set before a step by a solver that asks little but ffx_posed_closest, on the CPU. The trees
     * for other queries of deforming meshes are then refitted once a step, and are looser. */
    bool few_casts;
    /* The rest is set by ffx_colliders_begin_step. */
    int dimensions;
    uint32_t *moving; /* Indices, ascending, of the colliders that are not at rest. */
    size_t moving_count, body_count; /* Bodies have mass, and count as moving. */
    ffx_broad_phase broad_phase;
#endif
} ffx_colliders;

#ifndef FFX_ON_DEVICE
/* ffx_colliders_next for a broad phase that is ready. */
bool ffx_colliders_search(const ffx_colliders *colliders, ffx_box box, uint32_t *cursor,
                          uint32_t *index);
/* The least distance from `box` to any collider's step_bounds. Safe on worker threads. */
float ffx_colliders_gap(const ffx_colliders *colliders, ffx_box box);
#endif

/* Visits, by rising index, each collider whose last_sweep.bounds overlaps `box`, except half-spaces
 * that have stayed clear of it. The box may be infinite, and may shrink between calls. In 2D its z
 * is ignored. Safe on worker threads.
 *
 *     for (uint32_t cursor = 0, i; ffx_colliders_next(colliders, box, &cursor, &i);)
 *
 * It visits every collider on the device, and in a list that has not begun a step since it last
 * changed. */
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

/* The pose and velocity at a fraction of the collider's last_sweep. Use the result only to
 * transform points and vectors, not for distances or casts. */
FFX_QUERY ffx_posed_shape ffx_collider_between(GLOBAL const ffx_collider *collider, float fraction);

/* Signed distance to the nearest collider if it is below `reach`, or else `reach`. Only in the
 * first case are `normal` and `index` set; each may be NULL. Safe on worker threads. */
FFX_QUERY float ffx_colliders_distance(const ffx_colliders *colliders, ffx_vec3 point, float reach,
                                       ffx_vec3 *normal, size_t *index);

/* Whether any collider blocks the segment from `a` to `b`. */
FFX_QUERY bool ffx_colliders_occlude(const ffx_colliders *colliders, ffx_vec3 a, ffx_vec3 b);

/* Whether a surface with this normal is level enough for a body's weight to rest on it. */
static inline bool is_level(ffx_vec3 normal, ffx_vec3 gravity)
{
    return fabsf(v3_dot(normal, gravity)) > 0.5f * v3_length(gravity);
}

static inline bool ffx_collider_has_mass(GLOBAL const ffx_collider *collider)
{
    return collider->mass_properties.mass > 0;
}

/* The change of velocity that an impulse would give the collider, both about its position. This
 * inverse mass matrix is symmetric and positive semi-definite. It is zero without mass, nearly
 * zero in the directions that the host holds, and planar in 2D. */
static inline ffx_spatial ffx_collider_response(GLOBAL const ffx_collider *collider,
                                                const ffx_spatial *impulse)
{
    ffx_spatial change = spatial_zero();
    if (!ffx_collider_has_mass(collider))
        return change;
    const ffx_real *linear = impulse->linear;
    const ffx_real in_plane[3] = {linear[0], linear[1],
                                  collider->posed.dimensions == 2 ? 0 : linear[2]};
    const ffx_precise arm = d3_of(collider->mass_properties.arm), push = d3_load(in_plane);
    const ffx_precise moment = d3_add_scaled(d3_load(impulse->angular), d3_cross(arm, push), -1);
    if (collider->mass_properties.is_held) {
        for (int k = 0; k < FFX_SPATIAL_ENTRIES; k++) {
            const ffx_spatial32 row = collider->mass_properties.mobility[k];
            SPATIAL_AT(change, k) =
                (d3_dot(d3_of(row.linear), push) + d3_dot(d3_of(row.angular), moment)) /
                collider->mass_properties.mass;
        }
        return spatial_moved(change, d3_scale(arm, -1));
    }
    for (int axis = 0; axis < 3; axis++)
        change.angular[axis] =
            d3_dot(d3_of(collider->mass_properties.inverse_inertia[axis]), moment);
    d3_store(change.linear, d3_add_scaled(d3_cross(arm, d3_load(change.angular)), push,
                                          (ffx_real)1 / collider->mass_properties.mass));
    return change;
}

/* The velocity that a body has gained since its last_sweep was planned, about its position. */
static inline ffx_spatial32 ffx_collider_velocity_gain(GLOBAL const ffx_collider *collider)
{
    const ffx_vec3 spin = collider->last_sweep.before.angular;
    const ffx_vec3 turned = v3_sub(collider->last_sweep.arm, collider->mass_properties.arm);
    const ffx_vec3 swept = v3_add(collider->last_sweep.before.linear, v3_cross(spin, turned));
    return (ffx_spatial32){v3_sub(collider->posed.linear, swept),
                           v3_sub(collider->posed.angular, spin)};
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

/* Implement the public ffx_X_add_collider, ffx_X_remove_collider and ffx_X_get_collider_force. */
ffx_status ffx_colliders_add(ffx_context *context, ffx_colliders *colliders, ffx_shape *shape);
ffx_status ffx_colliders_remove(ffx_colliders *colliders, const ffx_shape *shape);
ffx_status ffx_colliders_get_force(const ffx_colliders *colliders, const ffx_shape *shape,
                                   ffx_vec3 *force, ffx_vec3 *torque);
void ffx_colliders_free(ffx_colliders *colliders);

/* Plans each collider's sweep over `dt` > 0 seconds, zeroes its impulse, and places it at time 0.
 * One that is asleep keeps its plan. Only the first step after a shape was first deformed or
 * given a mass allocates, and can fail. */
ffx_status ffx_colliders_begin_step(ffx_colliders *colliders, double dt, int dimensions);
/* Moves the colliders to `time` seconds into the step. The last_sweep of one at rest stays
 * empty. */
void ffx_colliders_place(ffx_colliders *colliders, double time);
/* Turns the impulses into mean forces over the `advanced` seconds, which may be 0. */
void ffx_colliders_end_step(ffx_colliders *colliders, double advanced);

/* The highest speed, in this step, of any collider's material within `region`. For one with mass
 * it is the present speed, wherever it is. */
float ffx_colliders_max_speed(const ffx_colliders *colliders, ffx_box region);

/* Where liquid is, and how far it may get in the coming substep. */
typedef struct ffx_liquid_extent {
    ffx_box bounds; /* Of the particles, and of those waiting to be emitted. May be empty. */
    ffx_box domain; /* The liquid cannot leave this. */
    float speed;    /* In m/s. No particle is faster. */
    float margin;   /* Metres: the range of its contacts, plus how far they may push it. */
} ffx_liquid_extent;

typedef struct ffx_substep_limit {
    double seconds;
    float speed; /* Of the fastest collider that can meet the liquid in that time, or 0. */
} ffx_substep_limit;

/* The CFL limit for colliders. It shortens the finite substep `longest`, which starts where the
 * colliders were last placed, until none that can meet the liquid in it goes more than `max_travel`
 * metres. */
ffx_substep_limit ffx_colliders_limit_substep(const ffx_colliders *colliders,
                                              ffx_liquid_extent liquid, double longest,
                                              double max_travel);

/* Bodies are colliders with mass. Within a step they fall and respond to impulses, and
 * ffx_colliders_place moves them on from its last moment with the velocity that they then have. */

/* Whether any collider is a body. It asks the shapes, so it serves between steps too. Within a
 * step, read body_count. */
bool ffx_colliders_have_mass(const ffx_colliders *colliders);
/* Those of the shape as a free body at this pose. */
ffx_mass_properties ffx_mass_properties_at(const ffx_shape *shape, const ffx_posed_shape *posed);
/* Sets `mass_properties` for the present pose and the host's hold. */
void ffx_collider_update_mass(ffx_collider *collider);
/* Accelerates the bodies for `dt` seconds, by gravity and the host's load. */
void ffx_colliders_apply_gravity(ffx_colliders *colliders, ffx_vec3 gravity, double dt);
/* Adds to the collider's `impulse`, and if it is a body, changes its velocity. */
void ffx_collider_apply_impulse(ffx_collider *collider, const ffx_spatial *impulse);
/* Applies the impulse that brings a free body to a stand. */
void ffx_collider_stop(ffx_collider *collider);
/* ffx_collider_apply_impulse for an impulse that acted during last_sweep, which a body has already
 * travelled. ffx_colliders_move_bodies makes up the way that it would have added. */
void ffx_collider_apply_late_impulse(ffx_collider *collider, const ffx_spatial *impulse);
/* Moves the end of a body's last_sweep by `way`: a small shift in metres and a rotation vector,
 * about its position. */
void ffx_collider_shift(ffx_collider *collider, ffx_spatial32 way);
/* ffx_collider_apply_impulse for an impulse from `mass` kg of liquid that treated the collider as
 * immovable. The whole impulse would make a light body overshoot, so a body of mass M gets the
 * share M / (M + mass), as in an inelastic collision. A hold adds to M. Returns that share. */
double ffx_collider_apply_impact(ffx_collider *collider, const ffx_spatial *impulse, double mass);

/* Implements the public ffx_X_move_bodies. `domain` is NULL if there are no walls. */
ffx_status ffx_colliders_move_bodies(ffx_colliders *colliders, const ffx_box *domain);

#endif

#endif
