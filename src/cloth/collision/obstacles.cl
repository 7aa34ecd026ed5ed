/* Finds the contacts of vertices and edges with colliders, before the passes of contact.cl.
 * obstacles.c has the CPU's version. */
#include "bodies/colliders.clh"

#include "cloth/collision/contact_items.clh"
#include "cloth/collision/contact_kernels.h"
#include "cloth/collision/plane_math.h"

/* A cloth and one collider. */
typedef struct collider_job {
    collider_pair pair;
    uint32_t first_vertex, body;
    float friction;
    GLOBAL const ffx_vec4 *start, *position;
    contact_list contacts;
    GLOBAL ffx_gpu_outcome *outcome;
} collider_job;

static inline ffx_vec3 motion_of(const collider_job *m, uint32_t vertex)
{
    return v3_sub(m->position[vertex].xyz, m->start[vertex].xyz);
}

/* Adds a contact at the fraction `t` from vertex a to vertex b, which may be the same. */
static LARGE_FUNCTION void add_contact(const collider_job *m, uint32_t a, uint32_t b, float t,
                                       const ffx_contact_plane *plane)
{
    const collider_contact found =
        contact_with_plane(&m->pair, plane, v3_lerp(motion_of(m, a), motion_of(m, b), t));
    contact_item contact = {.weight = {1 - t, t},
                            .vertex = {a, b},
                            .normal = found.normal,
                            .separation = found.separation,
                            .velocity = found.velocity,
                            .friction = m->friction,
                            .arm = v3_sub(found.point, m->pair.collider->posed.position),
                            .body = m->body + 1,
                            .inverse_body_mass = (float)ffx_collider_has_mass(m->pair.collider),
                            .count = a == b ? 1u : 2u};
    add_item(&m->contacts, 0, m->outcome, &contact, -height_over(plane, plane->target));
}

static inline void find_vertex_contact(const collider_job *m, uint32_t own, bool known,
                                       GLOBAL const ffx_contact_plane *old_planes,
                                       GLOBAL ffx_contact_plane *planes)
{
    const uint32_t vertex = m->first_vertex + own;
    const ffx_vec4 start = m->start[vertex];
    ffx_contact_plane plane = old_planes[own];
    if (update_vertex_plane(&m->pair, &plane, known, start.xyz, motion_of(m, vertex)) &&
        start.w > 0)
        add_contact(m, vertex, vertex, 0, &plane);
    planes[own] = plane;
}

static inline void find_edge_contact(const collider_job *m, GLOBAL const uint32_t *ends,
                                     GLOBAL const ffx_contact_plane *planes)
{
    const ffx_contact_plane a = planes[ends[0]], b = planes[ends[1]];
    const uint32_t from = m->first_vertex + ends[0], to = m->first_vertex + ends[1];
    ffx_contact_plane plane;
    float t;
    if (may_touch_between_ends(&m->pair, &a, &b) &&
        find_edge_plane(&m->pair, &a, &b, m->start[from].xyz, m->start[to].xyz, &plane, &t))
        add_contact(m, from, to, t, &plane);
}

/* Writes what contact.cl needs of a collider with mass. `load` is the impulse on it so far. */
static inline void describe_body(const collider_pair *e, GLOBAL ffx_gpu_body *body,
                                 ffx_spatial32 load)
{
    for (int part = 0; part < FFX_SPATIAL_ENTRIES; part++) {
        ffx_spatial unit = spatial_zero();
        SPATIAL_AT(unit, part) = 1;
        const ffx_spatial response = ffx_collider_response(e->collider, &unit);
        body->response[part] = spatial_rounded(&response);
    }
    body->host_velocity = (ffx_spatial32){v3_sub(e->collider->posed.linear, e->now.linear),
                                          v3_sub(e->collider->posed.angular, e->now.angular)};
    body->velocity = respond(body, body->host_velocity, load);
}

/* One launch does the vertices, and the next the edges. `old_planes` may be `planes`. */
FFX_DEVICE_KERNEL(find_collider_contacts)
{
    if (solver_state->progress[1].stage != 0) /* A list has overflowed, and the links are stale. */
        return;
    const ffx_gpu_member member = members[plan.member];
    const uint32_t count = of_edges ? plan.edge_count : plan.vertex_count;
    /* The colliders are taken backwards, in the order in which the CPU solves their contacts. */
    for (uint32_t c = plan.collider_count; c-- > 0 && thread_index() < count;) {
        if (of_edges && !can_touch_edges(colliders + c))
            continue;
        const collider_job m = {pair_with_collider(colliders + c, plan.begin, plan.length,
                                                   member.thickness, member.mean_edge),
                                member.first_vertex,
                                plan.first_body + c,
                                member.friction,
                                start,
                                position,
                                {items, links, start, plan.contact_capacity},
                                solver_state->outcomes + 2};
        if (thread_index() == 0 && !of_edges && ffx_collider_has_mass(colliders + c))
            describe_body(&m.pair, bodies + m.body, loads[m.body]);
        const size_t first_plane = plan.first_plane + (size_t)c * plan.vertex_count;
        FOR_EACH_ITEM(k, count)
        {
            if (of_edges)
                find_edge_contact(&m, edges + 2 * (plan.first_edge + k), planes + first_plane);
            else
                find_vertex_contact(&m, k, plan.known, old_planes + first_plane,
                                    planes + first_plane);
        }
    }
}
