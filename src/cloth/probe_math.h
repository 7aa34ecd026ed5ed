/* Where vertices and edges meet a collider. The device compiles this too.
 *
 * A collider stands at the end of its leg while the cloth makes several runs. Each vertex is
 * therefore carried into the collider's frame, where nothing else moves. There it keeps a plane,
 * and asks the collider again only when it has strayed from where it last asked. */
#ifndef FFX_CLOTH_PROBE_MATH_H
#define FFX_CLOTH_PROBE_MATH_H

#include "bodies/confine.h"
#include "bodies/relative_path.h"
#include "cloth/contact_math.h"
#include "cloth/probe.h"
#include "geometry/sdf/mesh_query.h"
#include "math/box.h"

#define REACH 4.0f /* In mean edges: how far a probe looks. */
/* In thicknesses. */
#define PLANE_RADIUS 0.5f   /* How far from its anchor a plane is trusted. */
#define EDGE_CLEARANCE 0.5f /* What an edge keeps between its ends. */
#define NO_SIDE 0.01f       /* An edge that is nearer to a shell may be on either side. */

enum {
    EDGE_SEARCH_STEPS = 5
};

/* A collider, as a cloth sees it during one run. */
typedef struct encounter {
    GLOBAL ffx_collider *collider;
    ffx_posed_shape before, now; /* At the run's two ends. */
    float length, remaining;     /* Seconds: of the run, and from now to the end of the leg. */
    float thickness, reach;
    bool deforms;
    bool reshaped; /* Since the last run, so that its probes mean nothing. */
} encounter;

static inline ffx_posed_shape solid_at_time(GLOBAL const ffx_collider *collider, float seconds)
{
    GLOBAL const ffx_substep_sweep *last_sweep = &collider->last_sweep;
    return last_sweep->moved && last_sweep->seconds > 0
               ? ffx_collider_between(collider, min_f(seconds / last_sweep->seconds, 1))
               : collider->posed;
}

/* For a run that begins so many seconds into the collider's leg. */
static inline encounter encounter_with(GLOBAL ffx_collider *collider, float begin, float length,
                                       float thickness, float mean_edge)
{
    const bool deforms =
        collider->posed.mesh_query && ffx_posed_mesh_query(&collider->posed)->velocities;
    return (encounter){
        .collider = collider,
        .before = solid_at_time(collider, begin),
        .now = solid_at_time(collider, begin + length),
        .length = length,
        .remaining = max_f(collider->last_sweep.seconds - (begin + length), 0),
        .thickness = thickness,
        .reach = REACH * max_f(mean_edge, thickness),
        .deforms = deforms,
        .reshaped = deforms && begin == 0,
    };
}

/* The distance from a point of the collider's frame. Out of reach, the normal is zero. */
static inline float measure(const encounter *e, ffx_vec3 own, ffx_vec3 *normal)
{
    GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
    const ffx_vec3 point = ffx_posed_to_world(posed, own);
    const float to_bounds = sqrtf(ffx_box_distance_squared(posed->bounds, point));
    *normal = v3_all(0);
    if (to_bounds >= e->reach)
        return to_bounds;
    ffx_vec3 way_out;
    const float distance = ffx_posed_distance_within(posed, point, e->reach, &way_out);
    if (distance < e->reach)
        *normal = ffx_posed_turn_to_local(posed, way_out);
    return distance;
}

static inline bool is_in_reach(const ffx_probe *probe)
{
    return v3_dot(probe->normal, probe->normal) > 0;
}

static inline void look_from_anchor(const encounter *e, ffx_probe *probe)
{
    probe->clearance = measure(e, probe->anchor, &probe->normal) - e->thickness;
    probe->flow = e->deforms && is_in_reach(probe)
                      ? ffx_mesh_query_velocity(ffx_posed_mesh_query(&e->collider->posed),
                                                probe->anchor, NULL)
                      : v3_all(0);
}

/* Moves the anchor as near to the vertex's place as it can get. */
static inline void follow_vertex(const encounter *e, ffx_probe *probe)
{
    GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
    const float thickness = e->thickness;
    const ffx_confinement rules = {{v3_all(-INFINITY), v3_all(INFINITY)}, thickness, false};
    const ffx_vec3 goal = ffx_posed_to_world(posed, probe->place);
    ffx_vec3 reached = goal, velocity = v3_all(0);
    const ffx_colliders alone = {.items = e->collider, .count = 1};
    ffx_colliders_confine(&alone, &rules, ffx_posed_to_world(posed, probe->anchor), &reached,
                          &velocity, NULL);
    probe->anchor = ffx_posed_to_local(posed, reached);
    look_from_anchor(e, probe);

    /* In a crease, the way back stands for all the faces that hold the vertex. */
    const ffx_vec3 back = ffx_posed_turn_to_local(posed, v3_sub(reached, goal));
    const float depth = v3_length(back);
    if (depth > 0.1f * thickness && v3_dot(back, probe->normal) < 0.9f * depth) {
        probe->normal = v3_scale(back, 1 / depth);
        probe->clearance = 0;
    }
}

static inline void drop_anchor(const encounter *e, ffx_probe *probe, ffx_vec3 start)
{
    probe->anchor = ffx_posed_to_local(&e->before, start);
    if (e->deforms) {
        GLOBAL const ffx_posed_shape *posed = &e->collider->posed;
        const float thickness = e->thickness;
        const ffx_path path = {ffx_posed_to_world(&e->collider->last_sweep.before, probe->anchor),
                               ffx_posed_to_world(posed, probe->anchor)};
        const float grain = max_f(4e-7f * v3_length(start), 0.01f * thickness);
        probe->anchor = ffx_posed_to_local(
            posed, ffx_follow_relative_path(e->collider, path, thickness, grain).point);
    }
    look_from_anchor(e, probe);
}

/* How far a place is in front of the probe's plane, which lies a thickness off the surface. */
static inline float height_over(const ffx_probe *probe, ffx_vec3 place)
{
    return probe->clearance + v3_dot(v3_sub(place, probe->anchor), probe->normal);
}

/* Whether the plane would leave the vertex too far from the anchor to be sure of. */
static inline bool has_strayed(const ffx_probe *probe, float thickness)
{
    const float depth = max_f(-height_over(probe, probe->place), 0);
    const ffx_vec3 way = v3_sub(v3_add_scaled(probe->place, probe->normal, depth), probe->anchor);
    const float radius = PLANE_RADIUS * max_f(probe->clearance, thickness);
    return v3_dot(way, way) > radius * radius || probe->clearance < -PLANE_RADIUS * thickness;
}

static inline bool is_near(const encounter *e, const ffx_probe *plane)
{
    return height_over(plane, plane->place) < e->thickness;
}

/* Brings a vertex's probe up to date, and tells whether that makes a contact. */
static inline bool probe_vertex(const encounter *e, ffx_probe *probe, bool known, ffx_vec3 start,
                                ffx_vec3 motion)
{
    if (!known || e->reshaped)
        drop_anchor(e, probe, start);
    const ffx_vec3 end = ffx_posed_to_local(&e->now, v3_add(start, motion));
    probe->place = v3_add_scaled(end, probe->flow, e->remaining);
    if (has_strayed(probe, e->thickness))
        follow_vertex(e, probe);
    return is_near(e, probe);
}

/* The collider's part of an ffx_cloth_contact. */
typedef struct brush {
    ffx_vec3 normal, point, velocity;
    float slack;
} brush;

/* For a point of the cloth whose proposed `motion` ends at the plane's place. */
static inline brush brush_against(const encounter *e, const ffx_probe *plane, ffx_vec3 motion)
{
    const ffx_posed_shape *now = &e->now;
    const float height = height_over(plane, plane->place);
    const ffx_vec3 spot = v3_add_scaled(plane->place, plane->normal, -height);
    const ffx_vec3 arm = ffx_posed_turn_to_world(now, spot);
    const ffx_vec3 normal = ffx_posed_turn_to_world(now, plane->normal);
    const ffx_vec3 velocity = v3_add(v3_add(now->linear, v3_cross(now->angular, arm)),
                                     ffx_posed_turn_to_world(now, plane->flow));
    const ffx_vec3 relative = v3_add_scaled(motion, velocity, -e->length);
    return (brush){normal, ffx_posed_to_world(&e->collider->posed, spot), velocity,
                   height - v3_dot(normal, relative)};
}

/* Ridges and rods can come between two vertices. */
static inline bool can_meet_edges(GLOBAL const ffx_collider *collider)
{
    return ffx_posed_geometry(&collider->posed)->kind != FFX_SHAPE_HALF_SPACE;
}

/* Whether the plane at one end of an edge keeps the other end clear too, once that is put back. */
static inline bool shelters(const ffx_probe *one, const ffx_probe *other, float thickness)
{
    const float depth = max_f(-height_over(other, other->place), 0);
    return height_over(one, v3_add_scaled(other->place, other->normal, depth)) >
           (EDGE_CLEARANCE - 1) * thickness;
}

static inline bool is_exposed(const encounter *e, const ffx_probe *a, const ffx_probe *b)
{
    return !shelters(a, b, e->thickness) && !shelters(b, a, e->thickness);
}

/* A point of an edge, with the distance to the collider and its slope along the edge. */
typedef struct sounding {
    float fraction, distance, slope;
    ffx_vec3 normal;
} sounding;

static inline sounding sound(const encounter *e, ffx_vec3 from, ffx_vec3 span, float fraction)
{
    sounding found = {.fraction = fraction};
    found.distance = measure(e, v3_add_scaled(from, span, fraction), &found.normal);
    found.slope = v3_dot(found.normal, span);
    return found;
}

/* The nearest point, if it is between the ends. Each step goes to where two tangents meet. */
static inline bool find_dip(const encounter *e, ffx_vec3 from, ffx_vec3 span, sounding *dip)
{
    sounding low = sound(e, from, span, 0), high = sound(e, from, span, 1);
    if (!(low.slope < 0 && high.slope > 0))
        return false;
    for (int step = 0; step < EDGE_SEARCH_STEPS; step++) {
        const float width = high.fraction - low.fraction;
        const float ahead =
            (low.distance - high.distance + high.slope * width) / (high.slope - low.slope);
        *dip = sound(e, from, span, low.fraction + clamp_f(ahead, 0.1f * width, 0.9f * width));
        if (fabsf(dip->slope) * width < 0.05f * e->thickness)
            break;
        *(dip->slope < 0 ? &low : &high) = *dip;
    }
    const ffx_vec3 across = v3_add_scaled(dip->normal, span, -dip->slope / v3_dot(span, span));
    dip->normal = v3_unit(across);
    return v3_length(across) > 0.5f;
}

/* Whether an exposed edge makes a contact, with `plane` at the fraction `along` it. The plane comes
 * from the start of the run, when the edge was still on its own side. */
static inline bool probe_edge(const encounter *e, const ffx_probe *a, const ffx_probe *b,
                              ffx_vec3 start_of_a, ffx_vec3 start_of_b, ffx_probe *plane,
                              float *along)
{
    const float lead = e->remaining + e->length;
    const ffx_vec3 from = v3_add_scaled(ffx_posed_to_local(&e->before, start_of_a), a->flow, lead);
    const ffx_vec3 to = v3_add_scaled(ffx_posed_to_local(&e->before, start_of_b), b->flow, lead);
    sounding dip;
    if (!find_dip(e, from, v3_sub(to, from), &dip) ||
        (ffx_posed_is_shell(&e->collider->posed) && dip.distance < NO_SIDE * e->thickness))
        return false;

    const float t = *along = dip.fraction, excess = dip.distance - EDGE_CLEARANCE * e->thickness;
    *plane = (ffx_probe){.anchor = v3_lerp(from, to, t),
                         .clearance = excess > 0 ? excess : ffx_gap_recovery(e->length) * excess,
                         .normal = dip.normal,
                         .flow = v3_lerp(a->flow, b->flow, t),
                         .place = v3_lerp(a->place, b->place, t)};
    return is_near(e, plane);
}

#endif
