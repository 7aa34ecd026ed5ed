/* A collider stands at the end of its leg while the cloth makes several runs. Each vertex is
 * therefore carried into the collider's frame, where nothing else moves. There it keeps a plane,
 * and asks the collider again only when it has strayed from where it last asked. */
#include "cloth/obstacles.h"

#include "core/memory.h"
#include "geometry/anchor.h"
#include "geometry/box.h"
#include "geometry/confine.h"
#include "geometry/morph.h"

#define REACH 4.0f /* In mean edges: how far a probe looks. */
/* In thicknesses. */
#define PLANE_RADIUS 0.5f   /* How far from its anchor a plane is trusted. */
#define EDGE_CLEARANCE 0.5f /* What an edge keeps between its ends. */
#define NO_SIDE 0.01f       /* An edge that is nearer to a shell may be on either side. */

enum {
    EDGE_SEARCH_STEPS = 5
};

/* A collider and a cloth during one run. */
typedef struct encounter {
    ffx_cloth_run *run;
    const ffx_cloth_member *member;
    ffx_collider *collider;
    ffx_probe *probes;
    ffx_solid before, now; /* At the run's two ends. */
    float remaining;       /* Seconds from now to the end of the leg. */
    float reach;
    bool deforms;
} encounter;

ffx_box ffx_member_bounds(const ffx_cloth_run *run, const ffx_cloth_member *member)
{
    ffx_box bounds = box_empty();
    for (size_t i = member->first; i < member->first + member->cloth->vertex_count; i++) {
        const ffx_vec3 start = run->start[i].xyz;
        bounds = box_include(box_include(bounds, start), v3_add(start, run->motion[i].xyz));
    }
    return bounds;
}

/* The wall holds the points p with normal . p = level. */
static ffx_status touch_wall(ffx_cloth_run *run, const ffx_cloth_member *member, ffx_vec3 normal,
                             float level)
{
    const float thickness = member->thickness;
    ffx_cloth_contact contact = {
        .count = 1, .weight = {1}, .normal = normal, .friction = member->cloth->config.friction};
    for (uint32_t i = member->first; i < member->first + member->cloth->vertex_count; i++) {
        const float height = v3_dot(normal, run->start[i].xyz) - level;
        if (!ffx_wall_is_near(height, v3_dot(normal, run->motion[i].xyz), thickness))
            continue;
        contact.vertex[0] = i;
        contact.slack = height - thickness;
        FFX_TRY(ffx_contacts_add(run, &contact));
    }
    return FFX_OK;
}

ffx_status ffx_touch_walls(ffx_cloth_run *run, const ffx_cloth_member *member, ffx_box bounds,
                           ffx_box room)
{
    bounds = box_expand(bounds, 2 * member->thickness);
    for (int axis = 0; axis < 3; axis++) {
        const float lower = v3_get(room.lower, axis), upper = v3_get(room.upper, axis);
        if (v3_get(bounds.lower, axis) < lower)
            FFX_TRY(touch_wall(run, member, v3_along(axis, 1), lower));
        if (v3_get(bounds.upper, axis) > upper)
            FFX_TRY(touch_wall(run, member, v3_along(axis, -1), -upper));
    }
    return FFX_OK;
}

/* The distance from a point of the collider's frame. Out of reach, the normal is zero. */
static float measure(const encounter *e, ffx_vec3 local, ffx_vec3 *normal)
{
    const ffx_solid *solid = &e->collider->solid;
    const ffx_vec3 point = ffx_solid_to_world(solid, local);
    const float to_bounds = sqrtf(ffx_box_distance_squared(solid->bounds, point));
    *normal = v3_all(0);
    if (to_bounds >= e->reach)
        return to_bounds;
    ffx_vec3 way_out;
    const float distance = ffx_solid_distance_within(solid, point, e->reach, &way_out);
    if (distance < e->reach)
        *normal = ffx_solid_turn_to_local(solid, way_out);
    return distance;
}

static bool is_in_reach(const ffx_probe *probe)
{
    return v3_dot(probe->normal, probe->normal) > 0;
}

static void look_from_anchor(const encounter *e, ffx_probe *probe)
{
    probe->clearance = measure(e, probe->anchor, &probe->normal) - e->member->thickness;
    probe->flow = e->deforms && is_in_reach(probe)
                      ? ffx_skin_velocity(e->collider->solid.skin, probe->anchor, NULL)
                      : v3_all(0);
}

/* Moves the anchor as near to the vertex's place as it can get. */
static void follow_vertex(const encounter *e, ffx_probe *probe)
{
    const ffx_solid *solid = &e->collider->solid;
    const float thickness = e->member->thickness;
    const ffx_confinement rules = {{v3_all(-INFINITY), v3_all(INFINITY)}, thickness, false};
    const ffx_vec3 goal = ffx_solid_to_world(solid, probe->place);
    ffx_vec3 reached = goal, velocity = v3_all(0);
    ffx_colliders_confine(&(ffx_colliders){.items = e->collider, .count = 1}, &rules,
                          ffx_solid_to_world(solid, probe->anchor), &reached, &velocity, NULL);
    probe->anchor = ffx_solid_to_local(solid, reached);
    look_from_anchor(e, probe);

    /* In a crease, the way back stands for all the faces that hold the vertex. */
    const ffx_vec3 back = ffx_solid_turn_to_local(solid, v3_sub(reached, goal));
    const float depth = v3_length(back);
    if (depth > 0.1f * thickness && v3_dot(back, probe->normal) < 0.9f * depth) {
        probe->normal = v3_scale(back, 1 / depth);
        probe->clearance = 0;
    }
}

static void drop_anchor(const encounter *e, ffx_probe *probe, ffx_vec3 start)
{
    probe->anchor = ffx_solid_to_local(&e->before, start);
    if (e->deforms) {
        const ffx_solid *solid = &e->collider->solid;
        const float thickness = e->member->thickness;
        const ffx_path path = {ffx_solid_to_world(&e->collider->leg.before, probe->anchor),
                               ffx_solid_to_world(solid, probe->anchor)};
        const float grain = max_f(4e-7f * v3_length(start), 0.01f * thickness);
        probe->anchor =
            ffx_solid_to_local(solid, ffx_anchor_of(e->collider, path, thickness, grain).point);
    }
    look_from_anchor(e, probe);
}

/* How far a place is in front of the probe's plane, which lies a thickness off the surface. */
static float height_over(const ffx_probe *probe, ffx_vec3 place)
{
    return probe->clearance + v3_dot(v3_sub(place, probe->anchor), probe->normal);
}

/* Whether the plane would leave the vertex too far from the anchor to be sure of. */
static bool has_strayed(const ffx_probe *probe, float thickness)
{
    const float depth = max_f(-height_over(probe, probe->place), 0);
    const ffx_vec3 way = v3_sub(v3_add_scaled(probe->place, probe->normal, depth), probe->anchor);
    const float radius = PLANE_RADIUS * max_f(probe->clearance, thickness);
    return v3_dot(way, way) > radius * radius || probe->clearance < -PLANE_RADIUS * thickness;
}

/* Completes a contact that has its vertices. As proposed, it ends `height` in front of `plane`. */
static ffx_status add_contact(const encounter *e, ffx_cloth_contact *contact,
                              const ffx_probe *plane, float height)
{
    const ffx_solid *now = &e->now;
    const ffx_vec3 spot = v3_add_scaled(plane->place, plane->normal, -height);
    const ffx_vec3 arm = ffx_solid_turn_to_world(now, spot);
    contact->collider = e->collider;
    contact->friction = e->member->cloth->config.friction;
    contact->normal = ffx_solid_turn_to_world(now, plane->normal);
    contact->point = ffx_solid_to_world(&e->collider->solid, spot);
    contact->velocity = v3_add(v3_add(now->linear, v3_cross(now->angular, arm)),
                               ffx_solid_turn_to_world(now, plane->flow));
    const ffx_vec3 relative = v3_add_scaled(ffx_contact_blend(contact, e->run->motion),
                                            contact->velocity, -e->run->length);
    contact->slack = height - v3_dot(contact->normal, relative);
    return ffx_contacts_add(e->run, contact);
}

static ffx_status touch_vertices(const encounter *e, bool known)
{
    const float thickness = e->member->thickness;
    ffx_cloth_contact contact = {.count = 1, .weight = {1}};
    for (uint32_t i = 0; i < e->member->cloth->vertex_count; i++) {
        const uint32_t vertex = e->member->first + i;
        const ffx_vec3 start = e->run->start[vertex].xyz;
        ffx_probe *probe = &e->probes[i];
        if (!known)
            drop_anchor(e, probe, start);
        const ffx_vec3 end = ffx_solid_to_local(&e->now, v3_add(start, e->run->motion[vertex].xyz));
        probe->place = v3_add_scaled(end, probe->flow, e->remaining);
        if (has_strayed(probe, thickness))
            follow_vertex(e, probe);

        const float height = height_over(probe, probe->place);
        if (height < thickness && e->run->start[vertex].w > 0) {
            contact.vertex[0] = vertex;
            FFX_TRY(add_contact(e, &contact, probe, height));
        }
    }
    return FFX_OK;
}

/* A point of an edge, with the distance to the collider and its slope along the edge. */
typedef struct sounding {
    float fraction, distance, slope;
    ffx_vec3 normal;
} sounding;

static sounding sound(const encounter *e, ffx_vec3 from, ffx_vec3 span, float fraction)
{
    sounding found = {.fraction = fraction};
    found.distance = measure(e, v3_add_scaled(from, span, fraction), &found.normal);
    found.slope = v3_dot(found.normal, span);
    return found;
}

/* The nearest point, if it is between the ends. Each step goes to where two tangents meet. */
static bool find_dip(const encounter *e, ffx_vec3 from, ffx_vec3 span, sounding *dip)
{
    sounding low = sound(e, from, span, 0), high = sound(e, from, span, 1);
    if (!(low.slope < 0 && high.slope > 0))
        return false;
    for (int step = 0; step < EDGE_SEARCH_STEPS; step++) {
        const float width = high.fraction - low.fraction;
        const float ahead =
            (low.distance - high.distance + high.slope * width) / (high.slope - low.slope);
        *dip = sound(e, from, span, low.fraction + clamp_f(ahead, 0.1f * width, 0.9f * width));
        if (fabsf(dip->slope) * width < 0.05f * e->member->thickness)
            break;
        *(dip->slope < 0 ? &low : &high) = *dip;
    }
    const ffx_vec3 across = v3_add_scaled(dip->normal, span, -dip->slope / v3_dot(span, span));
    dip->normal = v3_unit(across);
    return v3_length(across) > 0.5f;
}

/* The plane comes from the start of the run, when the edge was still on its own side. */
static ffx_status touch_edge(const encounter *e, ffx_cloth_edge edge)
{
    const ffx_probe *a = &e->probes[edge.a], *b = &e->probes[edge.b];
    const uint32_t first = e->member->first;
    const float lead = e->remaining + e->run->length, thickness = e->member->thickness;
    const ffx_vec3 from = v3_add_scaled(
        ffx_solid_to_local(&e->before, e->run->start[first + edge.a].xyz), a->flow, lead);
    const ffx_vec3 to = v3_add_scaled(
        ffx_solid_to_local(&e->before, e->run->start[first + edge.b].xyz), b->flow, lead);
    sounding dip;
    if (!find_dip(e, from, v3_sub(to, from), &dip) ||
        (ffx_solid_is_shell(&e->collider->solid) && dip.distance < NO_SIDE * thickness))
        return FFX_OK;

    const float t = dip.fraction, excess = dip.distance - EDGE_CLEARANCE * thickness;
    const ffx_probe plane = {.anchor = v3_lerp(from, to, t),
                             .clearance =
                                 excess > 0 ? excess : ffx_gap_recovery(e->run->length) * excess,
                             .normal = dip.normal,
                             .flow = v3_lerp(a->flow, b->flow, t),
                             .place = v3_lerp(a->place, b->place, t)};
    ffx_cloth_contact contact = {
        .count = 2, .vertex = {first + edge.a, first + edge.b}, .weight = {1 - t, t}};
    const float height = height_over(&plane, plane.place);
    return height < thickness ? add_contact(e, &contact, &plane, height) : FFX_OK;
}

/* Whether the plane at one end of an edge keeps the other end clear too, once that is put back. */
static bool shelters(const ffx_probe *one, const ffx_probe *other, float thickness)
{
    const float depth = max_f(-height_over(other, other->place), 0);
    return height_over(one, v3_add_scaled(other->place, other->normal, depth)) >
           (EDGE_CLEARANCE - 1) * thickness;
}

/* Ridges and rods can come between two vertices. */
static ffx_status touch_edges(const encounter *e)
{
    const ffx_cloth_topology *topology = &e->member->cloth->topology;
    const float thickness = e->member->thickness;
    for (size_t k = 0; k < topology->edge_count; k++) {
        const ffx_probe *a = &e->probes[topology->edges[k].a];
        const ffx_probe *b = &e->probes[topology->edges[k].b];
        if (!shelters(a, b, thickness) && !shelters(b, a, thickness))
            FFX_TRY(touch_edge(e, topology->edges[k]));
    }
    return FFX_OK;
}

static ffx_solid solid_at(const ffx_collider *collider, double seconds)
{
    const ffx_leg *leg = &collider->leg;
    return leg->moved && leg->end > leg->start
               ? ffx_collider_between(collider, fmin(seconds / (leg->end - leg->start), 1))
               : collider->solid;
}

ffx_status ffx_touch_collider(ffx_cloth_run *run, const ffx_cloth_member *member, ffx_box bounds,
                              ffx_collider *collider, ffx_interval time, ffx_obstacle *obstacle)
{
    const ffx_leg *leg = &collider->leg;
    const bool deforms = ffx_morph_is_moving(collider->morph);
    const bool known = obstacle->known && !(deforms && time.begin == 0);
    obstacle->known = false;
    if (!box_overlaps(box_expand(bounds, 2 * member->thickness), leg->bounds))
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(run->context, obstacle->probes, member->cloth->vertex_count));

    const encounter e = {
        .run = run,
        .member = member,
        .collider = collider,
        .probes = obstacle->probes,
        .before = solid_at(collider, time.begin),
        .now = solid_at(collider, time.end),
        .remaining = (float)fmax(leg->end - leg->start - time.end, 0),
        .reach = REACH * max_f(member->cloth->patches.mean_edge, member->thickness),
        .deforms = deforms,
    };
    FFX_TRY(touch_vertices(&e, known));
    obstacle->known = true;
    return collider->shape->form.kind == FFX_SHAPE_HALF_SPACE ? FFX_OK : touch_edges(&e);
}
