/* A collider as one cloth meets it in one run. The device compiles this too. */
#ifndef FFX_CLOTH_OBSTACLES_PAIR_MATH_H
#define FFX_CLOTH_OBSTACLES_PAIR_MATH_H

#include "bodies/colliders.h"
#include "cloth/obstacles/plane.h"
#include "exec/device/records.h"
#include "geometry/sdf/mesh_query.h"

#define QUERY_RANGE 4.0f /* In mean edges: how far a distance query looks. */
#define COARSE_EDGE 7.0f /* In thicknesses. */

/* A collider and a cloth during one run. */
typedef struct collider_pair {
    GLOBAL ffx_collider *collider;
    ffx_posed_shape before, now; /* The collider at the start and at the end of the run. */
    ffx_posed_shape last;        /* At the end of its sweep. */
    float length, remaining;     /* Seconds: of the run, and from `now` to the sweep's end. */
    float thickness, range, friction;
    bool deforms;
    bool reshaped; /* The collider has deformed since the last run, by its whole last sweep. */
    /* A half-space has one plane, and no edge can touch it alone. */
    bool is_flat;
    ffx_vec3 flat_point, flat_normal; /* Its surface in the world, at the end of the run. */
    bool is_ball;
    /* A ball, or smaller than an edge: a span is nearest to it about under its centre. */
    bool is_compact;
    bool is_rough; /* A mesh, which may have bumps between the vertices of so coarse a cloth. */

    /* The cloth's part of the run's arrays, and its planes with this collider. */
    GLOBAL const ffx_vec4 *start;
    GLOBAL ffx_vec4 *motion;
    GLOBAL uint32_t *flags;
    GLOBAL ffx_contact_plane *planes;
    bool again; /* The substeps are over, and only vertices that strayed are searched. */
} collider_pair;

/* The pose, and the velocity with which the sweep moves it. */
static inline ffx_posed_shape pose_at_time(GLOBAL const ffx_collider *collider, float seconds)
{
    GLOBAL const ffx_substep_sweep *last_sweep = &collider->last_sweep;
    if (!(last_sweep->moved && last_sweep->seconds > 0))
        return collider->posed;
    ffx_posed_shape posed = ffx_collider_between(collider, min_f(seconds / last_sweep->seconds, 1));
    if (ffx_collider_has_mass(collider)) {
        posed.linear = v3_add(posed.linear, last_sweep->drift);
        posed.angular = v3_add(posed.angular, last_sweep->outer_spin);
    }
    return posed;
}

/* The collider's side of a collider_pair, for a run that starts `begin` seconds into its sweep. */
static inline collider_pair pair_with_collider(GLOBAL ffx_collider *collider, float begin,
                                               float length, float thickness, float mean_edge)
{
    const bool deforms =
        collider->posed.mesh_query && ffx_posed_mesh_query(&collider->posed)->velocities;
    GLOBAL const ffx_shape_geometry *geometry = ffx_posed_geometry(&collider->posed);
    const bool is_ball = geometry->kind == FFX_SHAPE_CAPSULE && geometry->half_length == 0;
    const ffx_box bounds = collider->posed.bounds;
    const ffx_posed_shape now = pose_at_time(collider, begin + length);
    return (collider_pair){
        .collider = collider,
        .before = pose_at_time(collider, begin),
        .now = now,
        .last = collider->posed,
        .is_ball = is_ball,
        .flat_point = ffx_posed_to_world(&now, geometry->center),
        .flat_normal = ffx_posed_rotate_to_world(&now, geometry->axis),
        .length = length,
        .remaining = max_f(collider->last_sweep.seconds - (begin + length), 0),
        .thickness = thickness,
        .range = QUERY_RANGE * max_f(mean_edge, thickness),
        .deforms = deforms,
        .reshaped = deforms && begin == 0,
        .is_compact =
            is_ball || (!deforms && v3_distance(bounds.lower, bounds.upper) < 0.5f * mean_edge),
        .is_rough = geometry->kind == FFX_SHAPE_MESH && mean_edge > COARSE_EDGE * thickness,
        .is_flat = geometry->kind == FFX_SHAPE_HALF_SPACE,
    };
}

/* The same ball with its frame unturned. */
static inline ffx_posed_shape unturned(ffx_posed_shape ball, ffx_vec3 center)
{
    const ffx_vec3 shift = v3_sub(ffx_posed_rotate_to_world(&ball, center), center);
    ball.position = v3_add(ball.position, shift);
    ball.linear = v3_add(ball.linear, v3_cross(ball.angular, shift));
    for (int axis = 0; axis < 3; axis++)
        ball.axes[axis] = v3_along(axis, 1);
    return ball;
}

/* Planes that turned with a ball would tilt, by a radian a run under a marble, though its surface
 * stays where it is. */
static inline void keep_planes_from_spinning(collider_pair *e)
{
    if (!e->is_ball)
        return;
    const ffx_vec3 center = ffx_posed_geometry(&e->collider->posed)->center;
    e->before = unturned(e->before, center);
    e->now = unturned(e->now, center);
    e->last = unturned(e->last, center);
}

/* The velocity in the world, at the run's end, of a point of the collider's frame that deforms at
 * `surface_velocity`. */
static inline ffx_vec3 velocity_of_surface(const collider_pair *e, ffx_vec3 spot,
                                           ffx_vec3 surface_velocity)
{
    const ffx_posed_shape *now = &e->now;
    const ffx_vec3 rigid =
        v3_add(now->linear, v3_cross(now->angular, ffx_posed_rotate_to_world(now, spot)));
    return e->deforms ? v3_add(rigid, ffx_posed_rotate_to_world(now, surface_velocity)) : rigid;
}

#endif
