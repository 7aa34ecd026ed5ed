/* Adds the contacts of cloth/obstacles.h with colliders, before the turns of contact.cl. */
#include "bodies/colliders.clh"

#include "cloth/collision/contact_items.clh"
#include "cloth/probe_math.h"

/* A cloth and one collider. */
typedef struct meeting {
    encounter terms;
    uint32_t first_vertex, body;
    float friction;
    GLOBAL const ffx_vec4 *start, *position;
    contact_list contacts;
    GLOBAL ffx_gpu_outcome *outcome;
} meeting;

static inline ffx_vec3 motion_of(const meeting *m, uint32_t vertex)
{
    return v3_sub(m->position[vertex].xyz, m->start[vertex].xyz);
}

/* At the fraction `t` from a to b, which are the same for a vertex. */
static BULKY void add_contact(const meeting *m, uint32_t a, uint32_t b, float t,
                              const ffx_probe *plane)
{
    const brush found =
        brush_against(&m->terms, plane, v3_lerp(motion_of(m, a), motion_of(m, b), t));
    contact_item contact = {.weight = {1 - t, t},
                            .vertex = {a, b},
                            .normal = found.normal,
                            .slack = found.slack,
                            .velocity = found.velocity,
                            .friction = m->friction,
                            .arm = v3_sub(found.point, m->terms.collider->posed.position),
                            .body = m->body + 1,
                            .mobility = (float)ffx_collider_has_mass(m->terms.collider),
                            .count = a == b ? 1u : 2u};
    add_item(&m->contacts, 0, m->outcome, &contact, -height_over(plane, plane->place));
}

static inline void touch_vertex(const meeting *m, uint32_t own, bool known,
                                GLOBAL const ffx_probe *old_probes, GLOBAL ffx_probe *probes)
{
    const uint32_t vertex = m->first_vertex + own;
    const ffx_vec4 start = m->start[vertex];
    ffx_probe probe = old_probes[own];
    if (probe_vertex(&m->terms, &probe, known, start.xyz, motion_of(m, vertex)) && start.w > 0)
        add_contact(m, vertex, vertex, 0, &probe);
    probes[own] = probe;
}

static inline void touch_edge(const meeting *m, GLOBAL const uint32_t *ends,
                              GLOBAL const ffx_probe *probes)
{
    const ffx_probe a = probes[ends[0]], b = probes[ends[1]];
    const uint32_t from = m->first_vertex + ends[0], to = m->first_vertex + ends[1];
    ffx_probe plane;
    float t;
    if (is_exposed(&m->terms, &a, &b) &&
        probe_edge(&m->terms, &a, &b, m->start[from].xyz, m->start[to].xyz, &plane, &t))
        add_contact(m, from, to, t, &plane);
}

static inline void describe_body(const encounter *e, GLOBAL ffx_gpu_body *body, ffx_gpu_screw load)
{
    for (int part = 0; part < 6; part++) {
        ffx_impulse unit = {{0, 0, 0}, {0, 0, 0}};
        (part < 3 ? unit.linear : unit.angular)[part % 3] = 1;
        const ffx_twist twist = ffx_collider_response(e->collider, &unit);
        body->response[part] =
            (ffx_gpu_screw){v3(twist.linear[0], twist.linear[1], twist.linear[2]),
                            v3(twist.angular[0], twist.angular[1], twist.angular[2])};
    }
    body->lead = (ffx_gpu_screw){v3_sub(e->collider->posed.linear, e->now.linear),
                                 v3_sub(e->collider->posed.angular, e->now.angular)};
    body->twist = respond(body, body->lead, load);
}

/* First the vertices, and in another launch the edges. `old_probes` may be `probes`. */
KERNEL meet_colliders(ffx_gpu_meeting plan, uint32_t of_edges, GLOBAL ffx_collider *colliders,
                      GLOBAL const ffx_gpu_member *members, GLOBAL const uint32_t *edges,
                      GLOBAL const ffx_vec4 *start, GLOBAL const ffx_vec4 *position,
                      GLOBAL const ffx_probe *old_probes, GLOBAL ffx_probe *probes,
                      GLOBAL ffx_gpu_ledger *ledger, GLOBAL contact_item *items,
                      GLOBAL ffx_gpu_links *links, GLOBAL ffx_gpu_body *bodies,
                      GLOBAL const ffx_gpu_screw *loads)
{
    if (ledger->progress[1].stage != 0) /* A list has overflowed, and the links are stale. */
        return;
    const ffx_gpu_member member = members[plan.member];
    const uint32_t count = of_edges ? plan.edge_count : plan.vertex_count;
    /* Backwards, since earlier contacts have the last word. */
    for (uint32_t c = plan.collider_count; c-- > 0 && thread_index() < count;) {
        if (of_edges && !can_meet_edges(colliders + c))
            continue;
        const meeting m = {encounter_with(colliders + c, plan.begin, plan.length, member.thickness,
                                          member.mean_edge),
                           member.first_vertex,
                           plan.first_body + c,
                           member.friction,
                           start,
                           position,
                           {items, links, start, plan.room_for_contacts},
                           ledger->outcomes + 2};
        if (thread_index() == 0 && !of_edges && ffx_collider_has_mass(colliders + c))
            describe_body(&m.terms, bodies + m.body, loads[m.body]);
        const size_t first_probe = plan.first_probe + (size_t)c * plan.vertex_count;
        FOR_SHARE (k, count) {
            if (of_edges)
                touch_edge(&m, edges + 2 * (plan.first_edge + k), probes + first_probe);
            else
                touch_vertex(&m, k, plan.known, old_probes + first_probe, probes + first_probe);
        }
    }
}
