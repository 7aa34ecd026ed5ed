/* A solver's colliders: where each is during a step, and the load that it takes.
 *
 * A step calls _begin_step, _place for each moment that it needs, and _end_step. */
#ifndef FFX_GEOMETRY_COLLIDERS_H
#define FFX_GEOMETRY_COLLIDERS_H

#include "geometry/solid.h"

/* What a collider has received, in N s, and in N m s about its position. */
typedef struct ffx_impulse {
    double linear[3], angular[3];
} ffx_impulse;

/* A change of a solid's `linear` and `angular`. */
typedef struct ffx_twist {
    double linear[3], angular[3];
} ffx_twist;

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

/* A collider's move between the last two moments at which it was placed. */
typedef struct ffx_leg {
    double start, end; /* Seconds into the step. */
    ffx_solid before;  /* At the start, with the velocity that a collider with mass then kept. */
    ffx_pose free;     /* With mass: its pose at the start, had there been no gap to close. */
    float angle;       /* It turned through no more than this. */
    ffx_box bounds;    /* Holds the solid throughout. */
    bool moved;
} ffx_leg;

/* What a collider keeps from one step for the next. */
typedef struct ffx_trail {
    ffx_pose end;              /* Where the step left it. */
    ffx_pose given;            /* The shape's pose in that step. */
    uint64_t poses, teleports; /* The shape's counts in that step. */
    bool exists, cut_short;
} ffx_trail;

typedef struct ffx_collider {
    ffx_shape *shape;
    ffx_solid solid;        /* At the moment last given to ffx_colliders_place. */
    ffx_impulse impulse;    /* So far in this step. Solvers add to it in a fixed order. */
    ffx_vec3 force, torque; /* Means over the last step. */
    ffx_sweep sweep;
    ffx_leg leg;
    ffx_trail trail;
    struct ffx_morph *morph; /* NULL until its shape is deformed. */
} ffx_collider;

/* Zeroed, it is an empty list. */
typedef struct ffx_colliders {
    ffx_collider *items;
    size_t count;
    ffx_context *context;
} ffx_colliders;

/* The bodies of ffx_X_add_collider, ffx_X_remove_collider and ffx_X_get_collider_force. */
ffx_status ffx_colliders_add(ffx_context *context, ffx_colliders *colliders, ffx_shape *shape);
ffx_status ffx_colliders_remove(ffx_colliders *colliders, const ffx_shape *shape);
ffx_status ffx_colliders_get_force(const ffx_colliders *colliders, const ffx_shape *shape,
                                   ffx_vec3 *force, ffx_vec3 *torque);
void ffx_colliders_free(ffx_colliders *colliders);

/* Plans each collider's motion over `dt` > 0, zeroes its impulse, and places it at time 0. Only
 * the first step after a shape was first deformed allocates, and can fail. */
ffx_status ffx_colliders_begin_step(ffx_colliders *colliders, double dt, int dimensions);
/* Moves the solids to `time` seconds into the step. */
void ffx_colliders_place(ffx_colliders *colliders, double time);
/* The pose, as a solid, at a fraction of the collider's leg. */
ffx_solid ffx_collider_between(const ffx_collider *collider, double fraction);
/* Turns the impulses into mean forces over the `advanced` seconds, which may be 0. */
void ffx_colliders_end_step(ffx_colliders *colliders, double advanced);

/* The highest speed, in this step, of any collider's material within `region`. For one with mass
 * it is the present speed, wherever it is. */
float ffx_colliders_max_speed(const ffx_colliders *colliders, ffx_box region);

/* Signed distance to the nearest collider if it is below `reach`, or else `reach`. Only in the
 * first case are `normal` and `index` set; each may be NULL. Safe on worker threads. */
float ffx_colliders_distance(const ffx_colliders *colliders, ffx_vec3 point, float reach,
                             ffx_vec3 *normal, size_t *index);

/* Colliders with mass. Within a step they fall and answer impulses, and ffx_colliders_place moves
 * them on from its last moment with the velocity that they then have. */

bool ffx_collider_has_mass(const ffx_collider *collider);
/* Adds gravity * dt to their velocities. */
void ffx_colliders_fall(ffx_colliders *colliders, ffx_vec3 gravity, double dt);
/* What an impulse about the solid's position would do: a symmetric, positive semi-definite map,
 * which is zero without mass and planar in 2D. */
ffx_twist ffx_collider_response(const ffx_collider *collider, const ffx_impulse *impulse);
/* Adds to the collider's impulse, with or without mass, and applies the response. */
void ffx_collider_push(ffx_collider *collider, const ffx_impulse *impulse);
/* The same for an impulse from `mass` kg of liquid that took the collider for immovable. A light
 * one would overshoot on all of that, so it gets what an inelastic collision would give it. */
void ffx_collider_strike(ffx_collider *collider, const ffx_impulse *impulse, double mass);

/* Adds an impulse that acts on `solid` at `point`. */
void ffx_impulse_add_at(ffx_impulse *sum, const ffx_solid *solid, ffx_vec3 point, ffx_vec3 impulse);
void ffx_impulse_add(ffx_impulse *sum, const ffx_impulse *part);

#endif
