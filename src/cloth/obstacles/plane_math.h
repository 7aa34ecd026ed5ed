/* The contacts of vertices with a collider. The device compiles this too.
 *
 * A collider stays at the end of its sweep while the cloth makes several runs. Each vertex is
 * therefore transformed into the collider's frame, where the collider is at rest. There it keeps a
 * plane, and queries the collider again only when it has moved away from the last query point. */
#ifndef FFX_CLOTH_OBSTACLES_PLANE_MATH_H
#define FFX_CLOTH_OBSTACLES_PLANE_MATH_H

#include "bodies/confine.h"
#include "bodies/relative_path.h"
#include "cloth/obstacles/pair_math.h"
#include "cloth/obstacles/pinch_math.h"
#include "math/box.h"

#define PLANE_RADIUS 0.5f /* In thicknesses: how far from its query point a plane is valid. */
/* In thicknesses: how deep into a solid that deforms a vertex may get unnoticed, when a part other
 * than the nearest comes at it. */
#define MOST_DRIFT 4.0f
#define SAME_FACE 0.9f /* Two normals with a greater dot product are taken as one face's. */

static inline bool is_in_range(const ffx_contact_plane *plane)
{
    return v3_dot(plane->normal, plane->normal) > 0;
}

static inline void query_collider(const collider_pair *e, ffx_contact_plane *plane)
{
    const ffx_nearest_surface found =
        ffx_posed_closest(&e->collider->posed, plane->query_point, e->range, plane->hint);
    plane->clearance = found.distance - e->thickness;
    plane->normal = found.normal;
    plane->surface_velocity = found.velocity;
    plane->drift = 0;
    plane->hint = found.hint;
}

/* How far a point is in front of the plane, which lies one thickness off the surface. It is a macro
 * so that in a kernel `plane` may point into a buffer or at a variable. */
#define height_over(plane, point)                                                                  \
    ((plane)->clearance + v3_dot(v3_sub(point, (plane)->query_point), (plane)->normal))

/* The plane's target, or the nearest point to that in front of the plane. */
static inline ffx_vec3 allowed_target(const ffx_contact_plane *plane)
{
    return v3_add_scaled(plane->target, plane->normal,
                         max_f(-height_over(plane, plane->target), 0));
}

/* Queries at the allowed target, and keeps the result if it shows that the way there is clear and
 * that the vertex is in no crease. That is usual, and much cheaper than a swept test. */
static inline bool step_to_target(const collider_pair *e, ffx_contact_plane *plane)
{
    ffx_contact_plane next = *plane;
    next.query_point = allowed_target(plane);
    query_collider(e, &next);
    const float from = plane->clearance + e->thickness, to = next.clearance + e->thickness;
    const bool same_face = v3_dot(next.normal, plane->normal) > SAME_FACE;
    const bool clear = from + to > v3_distance(plane->query_point, next.query_point);
    if (!(to > (1 - PLANE_RADIUS) * e->thickness &&
          (same_face || (clear && height_over(&next, next.target) > 0))))
        return false;
    *plane = next;
    return true;
}

/* Moves the query point as near to the vertex's target as the collider allows, and queries
 * there. */
static inline void follow_vertex(const collider_pair *e, ffx_contact_plane *plane)
{
    GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
    const float thickness = e->thickness;
    const ffx_confinement rules = {{v3_all(-INFINITY), v3_all(INFINITY)}, thickness, false};
    const ffx_vec3 goal = ffx_posed_to_world(posed, plane->target);
    ffx_vec3 reached = goal;
    const ffx_colliders alone = {.items = e->collider, .count = 1};
    ffx_colliders_confine(&alone, &rules, ffx_posed_to_world(posed, plane->query_point), &reached,
                          NULL, NULL);
    plane->query_point = ffx_posed_to_local(posed, reached);
    query_collider(e, plane);

    /* In a crease, the direction back from the target stands for all the faces that hold the
     * vertex. */
    const ffx_vec3 back = ffx_posed_rotate_to_local(posed, v3_sub(reached, goal));
    const float depth = v3_length(back);
    if (depth > 0.1f * thickness && v3_dot(back, plane->normal) < SAME_FACE * depth) {
        plane->normal = v3_scale(back, 1 / depth);
        plane->clearance = 0;
    }
}

/* Moves a plane with its point of a deforming surface, through the collider's last sweep. */
static inline void carry_plane(const collider_pair *e, ffx_contact_plane *plane)
{
    const float seconds = e->collider->last_sweep.seconds;
    const ffx_box all = ffx_posed_mesh_query(&e->collider->posed)->velocity_bounds;
    const ffx_vec3 own = plane->surface_velocity;
    plane->query_point = v3_add_scaled(plane->query_point, own, seconds);
    plane->drift += seconds * v3_length(v3_max(v3_sub(all.upper, own), v3_sub(own, all.lower)));
}

/* Makes a new plane from where the vertex starts the run. */
static inline void reset_plane(const collider_pair *e, ffx_contact_plane *plane, ffx_vec3 start)
{
    plane->query_point = ffx_posed_to_local(&e->before, start);
    query_collider(e, plane);
    if (!e->deforms)
        return;

    /* The mesh is at the end of its sweep. If its nearest point began behind the vertex, the vertex
     * goes along with that. If not, the mesh may have passed the vertex. */
    const ffx_vec3 way = v3_scale(plane->surface_velocity, e->remaining + e->length);
    const float clearance = plane->clearance + v3_dot(way, plane->normal);
    if (clearance > -PLANE_RADIUS * e->thickness && is_in_range(plane)) {
        plane->query_point = v3_add(plane->query_point, way);
        plane->clearance = clearance;
        return;
    }
    const ffx_box all = ffx_posed_mesh_query(&e->collider->posed)->velocity_bounds;
    const float fastest = v3_length(v3_max(all.upper, v3_scale(all.lower, -1)));
    if (plane->clearance > fastest * (e->remaining + e->length))
        return;
    GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
    const ffx_path path = {ffx_posed_to_world(&e->collider->last_sweep.before, plane->query_point),
                           ffx_posed_to_world(posed, plane->query_point)};
    const float grain = max_f(4e-7f * v3_length(start), 0.01f * e->thickness);
    plane->query_point = ffx_posed_to_local(
        posed, ffx_follow_relative_path(e->collider, path, e->thickness, grain).point);
    query_collider(e, plane);
}

/* Whether a deforming collider may have come too far for the plane to be valid. A shell that has
 * passed a vertex leaves no sign of that, so it may not even reach one. */
static inline bool is_stale(const collider_pair *e, const ffx_contact_plane *plane)
{
    const float allowed = ffx_posed_is_shell(&e->collider->posed) ? 0 : MOST_DRIFT * e->thickness;
    return plane->drift > max_f(plane->clearance, 0) + allowed;
}

/* Whether the vertex would end too far from the query point for the plane to be valid. */
static inline bool needs_new_query(const collider_pair *e, const ffx_contact_plane *plane)
{
    const ffx_vec3 way = v3_sub(allowed_target(plane), plane->query_point);
    const float radius = PLANE_RADIUS * max_f(plane->clearance, e->thickness);
    return v3_dot(way, way) > radius * radius || plane->clearance < -PLANE_RADIUS * e->thickness;
}

/* Where a point of the world at the run's end is in the plane's frame. */
static inline ffx_vec3 target_of(const collider_pair *e, ffx_vec3 end, ffx_vec3 surface_velocity)
{
    return v3_add_scaled(ffx_posed_to_local(&e->now, end), surface_velocity, e->remaining);
}

/* Fills in the collider's part of the contact of a point whose `motion` ends at the plane's
 * target. */
static inline void meet_plane(const collider_pair *e, const ffx_contact_plane *plane,
                              ffx_vec3 motion, ffx_found_contact *contact)
{
    const ffx_posed_shape *now = &e->now;
    const float height = height_over(plane, plane->target);
    /* A ball touches a plane under its centre. Anywhere else, its spin would push. */
    const ffx_vec3 from =
        e->is_ball ? ffx_posed_geometry(&e->collider->posed)->center : plane->target;
    const ffx_vec3 spot = v3_add_scaled(from, plane->normal, -height_over(plane, from));
    contact->normal = ffx_posed_rotate_to_world(now, plane->normal);
    contact->point = ffx_posed_to_world(&e->last, spot);
    contact->velocity = velocity_of_surface(e, spot, plane->surface_velocity);
    contact->separation =
        height - v3_dot(contact->normal, v3_add_scaled(motion, contact->velocity, -e->length));
    contact->friction = e->friction;
    contact->yields = !e->is_flat;
}

/* A half-space has one plane for all vertices. */
static inline ffx_contact_plane flat_plane(const collider_pair *e, ffx_vec3 end)
{
    GLOBAL const ffx_shape_geometry *geometry = ffx_posed_geometry(&e->collider->posed);
    return (ffx_contact_plane){.query_point = geometry->center,
                               .clearance = -e->thickness,
                               .normal = geometry->axis,
                               .target = ffx_posed_to_local(&e->now, end)};
}

static inline ffx_contact_plane updated_plane(const collider_pair *e, uint32_t i, bool known,
                                              ffx_vec3 end)
{
    ffx_contact_plane plane = e->planes[i];
    if (known && e->reshaped)
        carry_plane(e, &plane);
    if (!known || e->again || (e->reshaped && is_stale(e, &plane)))
        reset_plane(e, &plane, e->start[i].xyz);
    plane.target = target_of(e, end, plane.surface_velocity);
    if (needs_new_query(e, &plane) && !step_to_target(e, &plane))
        follow_vertex(e, &plane);
    e->planes[i] = plane;
    e->planes[i].target = allowed_target(&plane);
    return plane;
}

/* A shortcut for most vertices: whether one that ends the run at `end` stays well clear of a rigid
 * collider. That leaves its plane as updated_plane would. */
static inline bool stays_clear(const collider_pair *e, uint32_t i, bool known, ffx_vec3 end)
{
    if (e->is_flat)
        return v3_dot(v3_sub(end, e->flat_point), e->flat_normal) > 3 * e->thickness;
    GLOBAL ffx_contact_plane *plane = e->planes + i;
    if (!known || e->deforms || e->again ||
        plane->clearance < 2 * e->thickness / (1 - PLANE_RADIUS))
        return false;
    plane->target = ffx_posed_to_local(&e->now, end);
    const ffx_vec3 way = v3_sub(plane->target, plane->query_point);
    const float radius = PLANE_RADIUS * plane->clearance;
    return v3_dot(way, way) <= radius * radius;
}

static inline bool meet_vertex(const collider_pair *e, uint32_t i, bool known, ffx_vec3 end,
                               ffx_found_contact *contact)
{
    const ffx_contact_plane plane =
        e->is_flat ? flat_plane(e, end) : updated_plane(e, i, known, end);
    const float height = height_over(&plane, plane.target);
    if (!(height < e->thickness && e->start[i].w > 0) || (e->flags[i] & FFX_VERTEX_ANCHORED))
        return false;
    *contact =
        (ffx_found_contact){.kind = FFX_CONTACT_VERTEX, .count = 1, .vertex = {i}, .weight = {1}};
    meet_plane(e, &plane, e->motion[i].xyz, contact);
    /* With friction, cloth that passes through a solid would grip it and be carried off. */
    if (contact->separation < -e->thickness || (e->flags[i] & FFX_VERTEX_STRAINED))
        contact->friction = 0;
    if (e->again)
        return true;
    e->flags[i] =
        ffx_flags_with_contact(e->flags[i], contact->normal, contact->separation, e->thickness);
    if (height < 0 && !ffx_is_pinched(e->flags[i]))
        e->motion[i].xyz = v3_add_scaled(e->motion[i].xyz, contact->normal, -height);
    return true;
}

/* Updates the plane of the cloth's vertex `i`, which is from the last run if `known`. Returns
 * whether the vertex has a contact. Before the substeps, it then takes the vertex's predicted
 * motion out of the collider. */
static inline bool find_vertex_contact(const collider_pair *e, uint32_t i, bool known,
                                       ffx_found_contact *contact)
{
    if (e->again && known && !(e->flags[i] & FFX_VERTEX_STRAYED))
        return false;
    const ffx_vec3 end = v3_add(e->start[i].xyz, e->motion[i].xyz);
    return !stays_clear(e, i, known, end) && meet_vertex(e, i, known, end, contact);
}

#endif
