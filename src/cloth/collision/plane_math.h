/* The contact planes of vertices and edges with a collider. The device compiles this too.
 *
 * A collider stays at the end of its sweep while the cloth makes several runs. Each vertex is
 * therefore transformed into the collider's frame, where the collider is at rest. There it keeps a
 * plane, and queries the collider again only when it has moved away from the last query point. */
#ifndef FFX_CLOTH_COLLISION_PLANE_MATH_H
#define FFX_CLOTH_COLLISION_PLANE_MATH_H

#include "bodies/confine.h"
#include "bodies/relative_path.h"
#include "cloth/collision/contact_math.h"
#include "cloth/collision/plane.h"
#include "geometry/sdf/mesh_query.h"
#include "math/box.h"

#define QUERY_RANGE 4.0f /* In mean edges: how far a distance query looks. */
/* The next three are in cloth thicknesses. */
#define PLANE_RADIUS 0.5f   /* How far from its query point a plane is valid. */
#define EDGE_CLEARANCE 0.5f /* The distance that an edge's interior keeps from a collider. */
#define NO_SIDE 0.01f       /* An edge that is nearer to a shell may be on either side. */

enum {
    EDGE_SEARCH_STEPS = 5
};

/* A collider and a cloth during one run. */
typedef struct collider_pair {
    GLOBAL ffx_collider *collider;
    ffx_posed_shape before, now; /* The collider at the start and at the end of the run. */
    float length, remaining;     /* Seconds: of the run, and from `now` to the sweep's end. */
    float thickness, range;
    bool deforms;
    bool reshaped; /* The collider has deformed since the last run, so cached planes are invalid. */
} collider_pair;

static inline ffx_posed_shape pose_at_time(GLOBAL const ffx_collider *collider, float seconds)
{
    GLOBAL const ffx_substep_sweep *last_sweep = &collider->last_sweep;
    return last_sweep->moved && last_sweep->seconds > 0
               ? ffx_collider_between(collider, min_f(seconds / last_sweep->seconds, 1))
               : collider->posed;
}

/* The collider_pair for a run that starts `begin` seconds into the collider's sweep. */
static inline collider_pair pair_with_collider(GLOBAL ffx_collider *collider, float begin,
                                               float length, float thickness, float mean_edge)
{
    const bool deforms =
        collider->posed.mesh_query && ffx_posed_mesh_query(&collider->posed)->velocities;
    return (collider_pair){
        .collider = collider,
        .before = pose_at_time(collider, begin),
        .now = pose_at_time(collider, begin + length),
        .length = length,
        .remaining = max_f(collider->last_sweep.seconds - (begin + length), 0),
        .thickness = thickness,
        .range = QUERY_RANGE * max_f(mean_edge, thickness),
        .deforms = deforms,
        .reshaped = deforms && begin == 0,
    };
}

/* The distance to the collider from a point of its own frame. Out of range, the normal is zero. */
static inline float distance_to_collider(const collider_pair *e, ffx_vec3 own, ffx_vec3 *normal)
{
    GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
    const ffx_vec3 point = ffx_posed_to_world(posed, own);
    const float to_bounds = sqrtf(ffx_box_distance_squared(posed->bounds, point));
    *normal = v3_all(0);
    if (to_bounds >= e->range)
        return to_bounds;
    ffx_vec3 way_out;
    const float distance = ffx_posed_distance_within(posed, point, e->range, &way_out);
    if (distance < e->range)
        *normal = ffx_posed_rotate_to_local(posed, way_out);
    return distance;
}

static inline bool is_in_range(const ffx_contact_plane *plane)
{
    return v3_dot(plane->normal, plane->normal) > 0;
}

static inline void query_collider(const collider_pair *e, ffx_contact_plane *plane)
{
    plane->clearance = distance_to_collider(e, plane->query_point, &plane->normal) - e->thickness;
    plane->surface_velocity =
        e->deforms && is_in_range(plane)
            ? ffx_mesh_query_velocity(ffx_posed_mesh_query(&e->collider->posed), plane->query_point,
                                      NULL)
            : v3_all(0);
}

/* Moves the query point as near to the vertex's target as the collider allows, and queries
 * there. */
static inline void follow_vertex(const collider_pair *e, ffx_contact_plane *plane)
{
    GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
    const float thickness = e->thickness;
    const ffx_confinement rules = {{v3_all(-INFINITY), v3_all(INFINITY)}, thickness, false};
    const ffx_vec3 goal = ffx_posed_to_world(posed, plane->target);
    ffx_vec3 reached = goal, velocity = v3_all(0);
    const ffx_colliders alone = {.items = e->collider, .count = 1};
    ffx_colliders_confine(&alone, &rules, ffx_posed_to_world(posed, plane->query_point), &reached,
                          &velocity, NULL);
    plane->query_point = ffx_posed_to_local(posed, reached);
    query_collider(e, plane);

    /* In a crease, the direction back from the target stands for all the faces that hold the
     * vertex. */
    const ffx_vec3 back = ffx_posed_rotate_to_local(posed, v3_sub(reached, goal));
    const float depth = v3_length(back);
    if (depth > 0.1f * thickness && v3_dot(back, plane->normal) < 0.9f * depth) {
        plane->normal = v3_scale(back, 1 / depth);
        plane->clearance = 0;
    }
}

/* Makes a new plane from where the vertex starts the run. */
static inline void reset_plane(const collider_pair *e, ffx_contact_plane *plane, ffx_vec3 start)
{
    plane->query_point = ffx_posed_to_local(&e->before, start);
    if (e->deforms) {
        GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
        const float thickness = e->thickness;
        const ffx_path path = {
            ffx_posed_to_world(&e->collider->last_sweep.before, plane->query_point),
            ffx_posed_to_world(posed, plane->query_point)};
        const float grain = max_f(4e-7f * v3_length(start), 0.01f * thickness);
        plane->query_point = ffx_posed_to_local(
            posed, ffx_follow_relative_path(e->collider, path, thickness, grain).point);
    }
    query_collider(e, plane);
}

/* How far a point is in front of the plane, which lies one thickness off the surface. */
static inline float height_over(const ffx_contact_plane *plane, ffx_vec3 target)
{
    return plane->clearance + v3_dot(v3_sub(target, plane->query_point), plane->normal);
}

/* Whether the vertex would end too far from the query point for the plane to be valid. */
static inline bool needs_new_query(const ffx_contact_plane *plane, float thickness)
{
    const float depth = max_f(-height_over(plane, plane->target), 0);
    const ffx_vec3 way =
        v3_sub(v3_add_scaled(plane->target, plane->normal, depth), plane->query_point);
    const float radius = PLANE_RADIUS * max_f(plane->clearance, thickness);
    return v3_dot(way, way) > radius * radius || plane->clearance < -PLANE_RADIUS * thickness;
}

static inline bool is_near(const collider_pair *e, const ffx_contact_plane *plane)
{
    return height_over(plane, plane->target) < e->thickness;
}

/* Updates a vertex's plane, which is from the last run if `known`. Returns whether the vertex needs
 * a contact. */
static inline bool update_vertex_plane(const collider_pair *e, ffx_contact_plane *plane, bool known,
                                       ffx_vec3 start, ffx_vec3 motion)
{
    if (!known || e->reshaped)
        reset_plane(e, plane, start);
    const ffx_vec3 end = ffx_posed_to_local(&e->now, v3_add(start, motion));
    plane->target = v3_add_scaled(end, plane->surface_velocity, e->remaining);
    if (needs_new_query(plane, e->thickness))
        follow_vertex(e, plane);
    return is_near(e, plane);
}

/* The collider's part of an ffx_cloth_contact. */
typedef struct collider_contact {
    ffx_vec3 normal, point, velocity;
    float separation;
} collider_contact;

/* The contact for a point of the cloth whose proposed `motion` ends at the plane's target. */
static inline collider_contact contact_with_plane(const collider_pair *e,
                                                  const ffx_contact_plane *plane, ffx_vec3 motion)
{
    const ffx_posed_shape *now = &e->now;
    const float height = height_over(plane, plane->target);
    const ffx_vec3 spot = v3_add_scaled(plane->target, plane->normal, -height);
    const ffx_vec3 arm = ffx_posed_rotate_to_world(now, spot);
    const ffx_vec3 normal = ffx_posed_rotate_to_world(now, plane->normal);
    const ffx_vec3 velocity = v3_add(v3_add(now->linear, v3_cross(now->angular, arm)),
                                     ffx_posed_rotate_to_world(now, plane->surface_velocity));
    const ffx_vec3 relative = v3_add_scaled(motion, velocity, -e->length);
    return (collider_contact){normal, ffx_posed_to_world(&e->collider->posed, spot), velocity,
                              height - v3_dot(normal, relative)};
}

/* Whether the collider can touch an edge between its ends, as a ridge or a rod can. */
static inline bool can_touch_edges(GLOBAL const ffx_collider *collider)
{
    return ffx_posed_geometry(&collider->posed)->kind != FFX_SHAPE_HALF_SPACE;
}

/* Whether the plane at one end of an edge keeps the other end clear too, once that end has been
 * projected onto its own plane. */
static inline bool separates(const ffx_contact_plane *one, const ffx_contact_plane *other,
                             float thickness)
{
    const float depth = max_f(-height_over(other, other->target), 0);
    return height_over(one, v3_add_scaled(other->target, other->normal, depth)) >
           (EDGE_CLEARANCE - 1) * thickness;
}

static inline bool may_touch_between_ends(const collider_pair *e, const ffx_contact_plane *a,
                                          const ffx_contact_plane *b)
{
    return !separates(a, b, e->thickness) && !separates(b, a, e->thickness);
}

/* A point of an edge, with the distance to the collider and its slope along the edge. */
typedef struct edge_sample {
    float fraction, distance, slope;
    ffx_vec3 normal;
} edge_sample;

static inline edge_sample sample_edge(const collider_pair *e, ffx_vec3 from, ffx_vec3 span,
                                      float fraction)
{
    edge_sample found = {.fraction = fraction};
    found.distance = distance_to_collider(e, v3_add_scaled(from, span, fraction), &found.normal);
    found.slope = v3_dot(found.normal, span);
    return found;
}

/* Finds an edge's closest point to the collider, if that is between its ends. Each step goes to
 * where two tangents of the distance meet. */
static inline bool find_closest_on_edge(const collider_pair *e, ffx_vec3 from, ffx_vec3 span,
                                        edge_sample *closest)
{
    edge_sample low = sample_edge(e, from, span, 0), high = sample_edge(e, from, span, 1);
    if (!(low.slope < 0 && high.slope > 0))
        return false;
    for (int step = 0; step < EDGE_SEARCH_STEPS; step++) {
        const float width = high.fraction - low.fraction;
        const float ahead =
            (low.distance - high.distance + high.slope * width) / (high.slope - low.slope);
        *closest =
            sample_edge(e, from, span, low.fraction + clamp_f(ahead, 0.1f * width, 0.9f * width));
        if (fabsf(closest->slope) * width < 0.05f * e->thickness)
            break;
        *(closest->slope < 0 ? &low : &high) = *closest;
    }
    const ffx_vec3 across =
        v3_add_scaled(closest->normal, span, -closest->slope / v3_dot(span, span));
    closest->normal = v3_unit(across);
    return v3_length(across) > 0.5f;
}

/* Whether an edge needs a contact, with `plane` at the fraction `along` it. The plane comes from
 * the start of the run, when the edge was still on its own side. */
static inline bool find_edge_plane(const collider_pair *e, const ffx_contact_plane *a,
                                   const ffx_contact_plane *b, ffx_vec3 start_of_a,
                                   ffx_vec3 start_of_b, ffx_contact_plane *plane, float *along)
{
    const float time_to_end = e->remaining + e->length;
    const ffx_vec3 from =
        v3_add_scaled(ffx_posed_to_local(&e->before, start_of_a), a->surface_velocity, time_to_end);
    const ffx_vec3 to =
        v3_add_scaled(ffx_posed_to_local(&e->before, start_of_b), b->surface_velocity, time_to_end);
    edge_sample closest;
    if (!find_closest_on_edge(e, from, v3_sub(to, from), &closest) ||
        (ffx_posed_is_shell(&e->collider->posed) && closest.distance < NO_SIDE * e->thickness))
        return false;

    const float t = *along = closest.fraction,
                excess = closest.distance - EDGE_CLEARANCE * e->thickness;
    *plane = (ffx_contact_plane){
        .query_point = v3_lerp(from, to, t),
        .clearance = excess > 0 ? excess : ffx_gap_recovery(e->length) * excess,
        .normal = closest.normal,
        .surface_velocity = v3_lerp(a->surface_velocity, b->surface_velocity, t),
        .target = v3_lerp(a->target, b->target, t)};
    return is_near(e, plane);
}

#endif
