/* The contacts of edges and faces with a collider, which a ridge, a rod or a small body can touch
 * between their vertices. The device compiles this too.
 *
 * A tangent plane bounds the distance to a convex collider from below. Those of the vertices clear
 * most spans. The others are searched by cutting planes, which is Kelley's method, where they start
 * the run and are still on their own side. */
#ifndef FFX_CLOTH_OBSTACLES_SPAN_MATH_H
#define FFX_CLOTH_OBSTACLES_SPAN_MATH_H

#include "cloth/obstacles/plane_math.h"

/* These are in cloth thicknesses. */
#define SPAN_CLEARANCE 0.5f /* The distance that a span's interior keeps from a collider. */
#define SPAN_SAG 0.4f       /* A span is searched if it may sag this far behind its vertices. */
#define SPAN_MARGIN 0.25f   /* It gets a contact if it would end this near to its clearance. */
#define SPAN_TOLERANCE 0.1f /* Of the distance that a search finds. */
#define NO_SIDE 0.01f       /* A span that is nearer to a shell may be on either side. */

/* A contact keeps the collider's normal unless the sine of its tilt from the span is more than
 * this. Any other normal would give a ball a torque. */
#define SPAN_TILT 0.2f

enum {
    MOST_CUTS = 12,
    PROBES = 4 /* Points of a span at which a rough collider is tried first. */
};

/* A point of a span, by its weights on the vertices, and the collider's distance from it. */
typedef struct span_sample {
    ffx_vec3 weights, normal;
    float distance;
} span_sample;

/* An edge or a face. An edge repeats its last vertex. */
typedef struct cloth_span {
    uint32_t count, vertex[3];
    ffx_vec3 corner[3]; /* Where they start the run, in the planes' frame. */
} cloth_span;

static inline ffx_vec3 blend_of(ffx_vec3 weights, ffx_vec3 a, ffx_vec3 b, ffx_vec3 c)
{
    return v3_add_scaled(v3_add_scaled(v3_scale(a, weights.x), b, weights.y), c, weights.z);
}

static inline cloth_span span_of(const collider_pair *e, uint32_t a, uint32_t b, uint32_t c)
{
    cloth_span span = {.count = b == c ? 2u : 3u, .vertex = {a, b, c}};
    for (int k = 0; k < 3; k++)
        span.corner[k] =
            v3_add_scaled(ffx_posed_to_local(&e->before, e->start[span.vertex[k]].xyz),
                          e->planes[span.vertex[k]].surface_velocity, e->remaining + e->length);
    return span;
}

static inline ffx_vec3 point_of(const cloth_span *span, ffx_vec3 weights)
{
    return blend_of(weights, span->corner[0], span->corner[1], span->corner[2]);
}

static inline span_sample sample_span(const collider_pair *e, const cloth_span *span,
                                      ffx_vec3 weights)
{
    const ffx_vec3 point = point_of(span, weights);
    const uint32_t nearest = span->vertex[weights.x > 0.5f ? 0 : weights.y > 0.5f ? 1 : 2];
    const ffx_nearest_surface found =
        ffx_posed_closest(&e->collider->posed, point, e->range, e->planes[nearest].hint);
    /* A distance field rounds off the corners of its mesh. */
    const float error = min_f(ffx_posed_error(&e->collider->posed), SPAN_SAG * e->thickness);
    return (span_sample){weights, found.normal, found.distance - (e->is_rough ? error : 0)};
}

#define BLEND_OVER_SPAN(span, weights, array, field)                                               \
    blend_of(weights, (array)[(span)->vertex[0]].field, (array)[(span)->vertex[1]].field,          \
             (array)[(span)->vertex[2]].field)

/* The contact at a span's closest point, if it would end the run near the collider. */
static inline bool meet_span(const collider_pair *e, const cloth_span *span, span_sample closest,
                             ffx_found_contact *contact)
{
    if (ffx_posed_is_shell(&e->collider->posed) && closest.distance < NO_SIDE * e->thickness)
        return false;
    const ffx_vec3 weights = closest.weights;
    const ffx_vec3 start = BLEND_OVER_SPAN(span, weights, e->start, xyz);
    const ffx_vec3 motion = BLEND_OVER_SPAN(span, weights, e->motion, xyz);
    const ffx_vec3 velocity = BLEND_OVER_SPAN(span, weights, e->planes, surface_velocity);
    /* Pushing against the search's own error would never let the cloth rest. */
    const float excess = closest.distance - SPAN_CLEARANCE * e->thickness;
    const ffx_contact_plane plane = {
        .query_point = point_of(span, weights),
        .clearance = excess > 0 ? excess : min_f(excess + 1.5f * SPAN_TOLERANCE * e->thickness, 0),
        .normal = closest.normal,
        .surface_velocity = velocity,
        .target = target_of(e, v3_add(start, motion), velocity)};
    if (!(height_over(&plane, plane.target) < SPAN_MARGIN * e->thickness))
        return false;
    *contact = (ffx_found_contact){.kind = FFX_CONTACT_SPAN,
                                   .count = span->count,
                                   .vertex = {span->vertex[0], span->vertex[1], span->vertex[2]},
                                   .weight = {weights.x, weights.y, weights.z}};
    meet_plane(e, &plane, motion, contact);
    if (closest.distance < 0) /* As for a vertex inside. */
        contact->friction = 0;
    return true;
}

static inline bool is_searched(const collider_pair *e, uint32_t a, uint32_t b, uint32_t c)
{
    return !e->again || ((e->flags[a] | e->flags[b] | e->flags[c]) & FFX_VERTEX_STRAYED);
}

static inline float least_of(ffx_vec3 v)
{
    return min_f(min_f(v.x, v.y), v.z);
}

/* Cutting planes */

/* Tangent planes, and the point of a span where the greatest of their distances is least. */
typedef struct span_cuts {
    ffx_vec3 distances[MOST_CUTS]; /* Of each plane from the three corners. */
    ffx_vec3 normals[MOST_CUTS];
    int count;
    span_sample lowest; /* Its normal is zero unless it is inside the span. */
} span_cuts;

static inline void try_point(span_cuts *cuts, ffx_vec3 weights, ffx_vec3 normal)
{
    float distance = -INFINITY;
    for (int k = 0; k < cuts->count; k++)
        distance = max_f(v3_dot(cuts->distances[k], weights), distance);
    if (distance < cuts->lowest.distance)
        cuts->lowest = (span_sample){weights, normal, distance};
}

/* Tries the point of each side where the newest plane is level with plane `j`. */
static inline void try_sides(span_cuts *cuts, const cloth_span *span, int j)
{
    const ffx_vec3 own = cuts->distances[cuts->count - 1], other = cuts->distances[j];
    for (int from = 0; from < (span->count == 2 ? 1 : 3); from++) {
        const int to = (from + 1) % 3;
        const float first = v3_get(own, from) - v3_get(other, from);
        const float last = v3_get(own, to) - v3_get(other, to);
        if (!(first * last < 0))
            continue;
        const float t = first / (first - last);
        const float share = (other.y - other.x) / (first - last); /* It levels an edge's plane. */
        try_point(cuts, v3_add(v3_along(from, 1 - t), v3_along(to, t)),
                  span->count == 2 ? v3_lerp(cuts->normals[j], cuts->normals[cuts->count - 1],
                                             clamp_f(share, 0, 1))
                                   : v3_all(0));
    }
}

/* Adds the tangent plane at `point`. If it cuts off the lowest point, the next lies on it. */
static inline void add_cut(span_cuts *cuts, const cloth_span *span, ffx_vec3 point, ffx_vec3 normal,
                           float distance)
{
    const int newest = cuts->count++;
    const ffx_vec3 own = v3(distance + v3_dot(v3_sub(span->corner[0], point), normal),
                            distance + v3_dot(v3_sub(span->corner[1], point), normal),
                            distance + v3_dot(v3_sub(span->corner[2], point), normal));
    cuts->distances[newest] = own;
    cuts->normals[newest] = normal;
    if (newest > 0 && v3_dot(own, cuts->lowest.weights) <= cuts->lowest.distance)
        return;
    cuts->lowest.distance = INFINITY;
    for (int corner = 0; corner < (int)span->count; corner++)
        try_point(cuts, v3_along(corner, 1), v3_all(0));
    for (int j = 0; j < newest; j++) {
        try_sides(cuts, span, j);
        for (int i = 0; i < j && span->count == 3; i++) {
            const ffx_vec3 level =
                v3_cross(v3_sub(own, cuts->distances[i]), v3_sub(own, cuts->distances[j]));
            const ffx_vec3 weights = v3_scale(level, 1 / (level.x + level.y + level.z));
            if (weights.x > 0 && weights.y > 0 && weights.z > 0)
                try_point(cuts, weights, normal);
        }
    }
}

/* Where the collider is not convex, a tangent plane may lie above the `closest` point so far. It is
 * then put as far below, as bundle methods do. */
static inline void add_cut_below(span_cuts *cuts, const cloth_span *span, ffx_vec3 point,
                                 ffx_vec3 normal, float distance, const span_sample *closest)
{
    const float there = distance + v3_dot(v3_sub(point_of(span, closest->weights), point), normal);
    add_cut(cuts, span, point, normal, distance - 2 * max_f(there - closest->distance, 0));
}

static inline ffx_vec3 probe_weights(const cloth_span *span, int k)
{
    if (span->count == 2)
        return v3_lerp(v3(1, 0, 0), v3(0, 1, 0), (float)(k + 1) / (PROBES + 1));
    return k < 3 ? v3_add(v3_all(0.2f), v3_along(k, 0.4f)) : v3_all(1.0f / 3);
}

/* The point of a span that lies under the collider's centre. Returns whether that is inside it. */
static inline bool project_centre(const collider_pair *e, const cloth_span *span, ffx_vec3 *weights)
{
    const ffx_vec3 to = v3_sub(ffx_posed_geometry(&e->collider->posed)->center, span->corner[0]);
    const ffx_vec3 u = v3_sub(span->corner[1], span->corner[0]);
    const ffx_vec3 v = v3_sub(span->corner[2], span->corner[0]), up = v3_cross(u, v);
    const bool is_edge = span->count == 2;
    const float s =
        is_edge ? v3_dot(to, u) / v3_dot(u, u) : v3_dot(v3_cross(to, v), up) / v3_dot(up, up);
    const float t = is_edge ? 0 : v3_dot(v3_cross(u, to), up) / v3_dot(up, up);
    *weights = v3(1 - s - t, s, t);
    return s > 0 && t >= 0 && s + t < 1;
}

/* Whether a vertex is too far from the collider for a span that reaches to `other` to touch it
 * within half its length. That holds for any shape. */
static inline bool is_remote(GLOBAL const ffx_contact_plane *plane,
                             GLOBAL const ffx_contact_plane *other)
{
    return height_over(plane, plane->target) > 0.6f * v3_distance(plane->target, other->target);
}

/* Finds a span's closest point to the collider, if that is inside it and may end the run near. Its
 * normal is the collider's there, and `between` is that of the planes that led to it. */
static inline bool find_closest_point(const collider_pair *e, const cloth_span *span,
                                      span_sample *closest, ffx_vec3 *between)
{
    span_cuts cuts;
    cuts.count = 0;
    cuts.lowest = *closest = (span_sample){v3(1, 0, 0), v3_all(0), INFINITY};
    span_sample probes[PROBES];
    int probe_count = 0;
    for (int k = 0; k < PROBES; k++) {
        ffx_vec3 weights = probe_weights(span, k);
        if (e->is_compact ? k > 0 || !project_centre(e, span, &weights) : !e->is_rough)
            break;
        probes[probe_count++] = sample_span(e, span, weights);
        if (probes[k].distance < closest->distance)
            *closest = probes[k];
    }
    *between = closest->normal;
    for (int k = 0; k < probe_count; k++)
        add_cut_below(&cuts, span, point_of(span, probes[k].weights), probes[k].normal,
                      probes[k].distance, closest);
    float travel = 0;
    for (uint32_t k = 0; k < span->count; k++) {
        const ffx_contact_plane plane = e->planes[span->vertex[k]];
        add_cut_below(&cuts, span, plane.query_point, plane.normal, plane.clearance + e->thickness,
                      closest);
        travel = max_f(v3_distance(plane.target, span->corner[k]), travel);
    }
    const float reach = (SPAN_CLEARANCE + SPAN_MARGIN) * e->thickness + travel;
    const float tolerance = SPAN_TOLERANCE * e->thickness;
    while (cuts.count < MOST_CUTS && cuts.lowest.distance < reach &&
           cuts.lowest.distance < closest->distance - tolerance) {
        const span_sample found = sample_span(e, span, cuts.lowest.weights);
        if (found.distance < closest->distance) {
            *closest = found;
            *between = cuts.lowest.normal;
        }
        add_cut_below(&cuts, span, point_of(span, found.weights), found.normal, found.distance,
                      closest);
    }
    return closest->distance < reach && v3_dot(*between, *between) > 0;
}

/* Edges */

/* Whether the greater of two planes' heights stays above `least` between their targets. */
static inline bool clear_edge(GLOBAL const ffx_contact_plane *a, GLOBAL const ffx_contact_plane *b,
                              float least)
{
    const float b_over_a = height_over(a, b->target) - least;
    const float a_over_b = height_over(b, a->target) - least;
    return b_over_a > 0 || a_over_b > 0 ||
           (height_over(a, a->target) - least) * (height_over(b, b->target) - least) >
               b_over_a * a_over_b;
}

static inline bool search_edge(const collider_pair *e, uint32_t a, uint32_t b,
                               ffx_found_contact *contact)
{
    const cloth_span edge = span_of(e, a, b, b);
    span_sample closest;
    ffx_vec3 between;
    if (!find_closest_point(e, &edge, &closest, &between))
        return false;
    /* Beside a ridge, the collider's normal is that of one side. */
    const ffx_vec3 along = v3_unit(v3_sub(edge.corner[1], edge.corner[0]));
    if (fabsf(v3_dot(closest.normal, along)) > SPAN_TILT)
        closest.normal = v3_unit(v3_add_scaled(between, along, -v3_dot(between, along)));
    return meet_span(e, &edge, closest, contact);
}

static inline bool find_edge_contact(const collider_pair *e, uint32_t a, uint32_t b,
                                     ffx_found_contact *contact)
{
    GLOBAL const ffx_contact_plane *of_a = e->planes + a, *of_b = e->planes + b;
    if (!is_searched(e, a, b, b) ||
        (e->is_rough ? is_remote(of_a, of_b) && is_remote(of_b, of_a)
                     : clear_edge(of_a, of_b, -SPAN_SAG * e->thickness)))
        return false;
    return search_edge(e, a, b, contact);
}

/* Faces */

/* Whether one of three planes, or their mean, stays above `least` between their targets. */
static inline bool clear_face(GLOBAL const ffx_contact_plane *a, GLOBAL const ffx_contact_plane *b,
                              GLOBAL const ffx_contact_plane *c, float least)
{
    GLOBAL const ffx_contact_plane *const planes[3] = {a, b, c};
    ffx_vec3 sum = v3_all(0);
    for (int k = 0; k < 3; k++) {
        const ffx_vec3 heights =
            v3(height_over(planes[k], a->target), height_over(planes[k], b->target),
               height_over(planes[k], c->target));
        if (least_of(heights) > least)
            return true;
        sum = v3_add(sum, heights);
    }
    return least_of(sum) > 3 * least;
}

static inline bool search_face(const collider_pair *e, ffx_triangle triangle,
                               ffx_found_contact *contact)
{
    const cloth_span face = span_of(e, triangle.a, triangle.b, triangle.c);
    span_sample closest;
    ffx_vec3 between;
    if (!find_closest_point(e, &face, &closest, &between))
        return false;
    const ffx_vec3 up = v3_unit(
        v3_cross(v3_sub(face.corner[1], face.corner[0]), v3_sub(face.corner[2], face.corner[0])));
    const float facing = v3_dot(closest.normal, up);
    if (1 - facing * facing > SPAN_TILT * SPAN_TILT)
        closest.normal = v3_scale(up, facing > 0 ? 1.0f : -1.0f);
    return fabsf(facing) > 0.2f && meet_span(e, &face, closest, contact);
}

static inline bool find_face_contact(const collider_pair *e, ffx_triangle triangle,
                                     ffx_found_contact *contact)
{
    GLOBAL const ffx_contact_plane *a = e->planes + triangle.a, *b = e->planes + triangle.b,
                                   *c = e->planes + triangle.c;
    if (!is_searched(e, triangle.a, triangle.b, triangle.c) ||
        (e->is_rough ? is_remote(a, b) && is_remote(b, c) && is_remote(c, a)
                     : clear_face(a, b, c, -SPAN_SAG * e->thickness)))
        return false;
    return search_face(e, triangle, contact);
}

#endif
