/* The contacts of contact/penalty.h. Their lists are in no fixed order, and nothing depends on it.
 * The force that particle i had in the last substep is state[memory + i]. */
#include "coupling/coupling.clh"

#include "contact/closest_math.h"
#include "contact/penalty_substep_math.h"
#include "sph/load_math.h"

/* Most particles leave the tree near its root. The rest are packed for the kernels below. */
KERNEL list_near(uint32_t count, float spacing, GLOBAL const ffx_vec4 *points, GLOBAL float *state,
                 uint64_t memory, GLOBAL const ffx_bvh_node *nodes, uint32_t node_count,
                 GLOBAL uint32_t *firsts, GLOBAL uint32_t *near, GLOBAL ffx_coupling_report *report)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    firsts[i] = FFX_NO_PENALTY_CONTACT;
    const float reach = TOUCH_REACH * spacing;
    uint32_t cursor = 0, triangle;
    if (next_within(nodes, node_count, points[i].xyz, TIE_MARGIN * reach * reach, &cursor,
                    &triangle))
        near[add_atomically(&report->near, 1u)] = i;
    else
        state[memory + i] = 0;
}

typedef struct thin_walls {
    GLOBAL const ffx_bvh_node *nodes;
    uint32_t node_count;
    GLOBAL const ffx_triangle *triangles;
    GLOBAL const ffx_vec4 *vertices;
} thin_walls;

static inline wide_foot nearest_foot(thin_walls cloth, ffx_vec3 point, float reach,
                                     const wide_foot *first)
{
    wide_foot best = {.triangle = -1, .distance2 = reach * reach};
    for (uint32_t cursor = 0, t; next_within(cloth.nodes, cloth.node_count, point,
                                             best.distance2 * TIE_MARGIN, &cursor, &t);) {
        const ffx_facet facet = facet_at(cloth.vertices, cloth.triangles[t]);
        if (!first || juts_out(&facet, point, first, true))
            best = nearer_foot(foot_on(&facet, t, point), best, first);
    }
    return best;
}

static inline ffx_penalty_record contact_at(thin_walls cloth, wide_foot foot, uint32_t particle,
                                            ffx_vec3 point, float spacing, uint32_t count)
{
    const ffx_triangle face = cloth.triangles[foot.triangle];
    const ffx_facet facet = facet_at(cloth.vertices, face);
    const touch_plane plane = touch_plane_of(&facet, foot.u, foot.v, point, spacing);
    return (ffx_penalty_record){.face = face,
                                .particle = particle,
                                .normal = plane.normal,
                                .gap = plane.gap,
                                .origin = point,
                                .u = foot.u,
                                .v = foot.v,
                                .count = count};
}

KERNEL find_contacts(uint32_t near_count, GLOBAL const uint32_t *near, ffx_penalty_units units,
                     GLOBAL const ffx_vec4 *points, GLOBAL float *state, uint64_t memory,
                     GLOBAL const ffx_bvh_node *nodes, uint32_t node_count,
                     GLOBAL const ffx_triangle *triangles, GLOBAL const ffx_vec4 *vertices,
                     GLOBAL uint32_t *firsts, GLOBAL ffx_penalty_record *contacts,
                     GLOBAL ffx_vertex_sums *sums, GLOBAL ffx_coupling_report *report)
{
    if (thread_index() >= near_count)
        return;
    const uint32_t i = near[thread_index()];
    const thin_walls cloth = {nodes, node_count, triangles, vertices};
    const ffx_vec3 point = points[i].xyz;
    wide_foot first = {.triangle = -1}, second = first;
    for (int wider = !(state[memory + i] > units.weight); wider < 2 && first.triangle < 0; wider++)
        first =
            nearest_foot(cloth, point, (wider ? TOUCH_REACH : PRESSED_REACH) * units.spacing, NULL);
    if (first.triangle < 0) {
        state[memory + i] = 0;
        return;
    }
    const float second_reach = SECOND_TOUCH_REACH * units.spacing;
    if (first.distance2 < second_reach * second_reach)
        second = nearest_foot(cloth, point, second_reach, &first);

    const uint32_t count = second.triangle < 0 ? 1 : 2;
    const uint32_t place = firsts[i] = add_atomically(&report->contacts, count);
    for (uint32_t k = 0; k < count; k++) {
        const ffx_penalty_record contact =
            contact_at(cloth, k == 0 ? first : second, i, point, units.spacing, k == 0 ? count : 0);
        const cloth_spot spot = spot_on(contact.face, contact.u, contact.v);
        contacts[place + k] = contact;
        join_crowd(sums, &spot);
    }
}

static inline bool walls_part(const thin_walls *cloth, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_box way = {v3_min(a, b), v3_max(a, b)};
    for (uint32_t cursor = 0, t; ffx_bvh_walk(cloth->nodes, cloth->node_count, way, &cursor, &t);) {
        const ffx_facet facet = facet_at(cloth->vertices, cloth->triangles[t]);
        if (facet_parts(&facet, a, b))
            return true;
    }
    return false;
}

#include "sph/screen.clh"

KERNEL raise_screens(uint32_t count, GLOBAL const uint32_t *firsts,
                     GLOBAL const ffx_penalty_record *contacts, GLOBAL ffx_vec4 *screens,
                     GLOBAL uint32_t *hidden)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const uint32_t first = firsts[i];
    screens[i] = first == FFX_NO_PENALTY_CONTACT
                     ? (ffx_vec4){v3_all(0), 0}
                     : (ffx_vec4){contacts[first].normal, contacts[first].gap};
    hidden[i] = 0;
}

KERNEL strike_pairs(ffx_liquid liquid, uint32_t turn, GLOBAL float *state, GLOBAL uint32_t *lists,
                    GLOBAL uint32_t *degrees, GLOBAL uint32_t *hidden,
                    GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *screens,
                    GLOBAL const ffx_bvh_node *nodes, uint32_t node_count,
                    GLOBAL const ffx_triangle *triangles, GLOBAL const ffx_vec4 *vertices)
{
    const thin_walls cloth = {nodes, node_count, triangles, vertices};
    const screening all = {state, lists, degrees, hidden, places, screens, turn > 0};
    if (thread_index() < liquid.count)
        screen_list(&liquid, all, &cloth, thread_index());
}

/* The pressure is the scalar of `pressures`. */
KERNEL preload(GLOBAL const ffx_coupling_report *report, GLOBAL ffx_penalty_record *contacts,
               ffx_penalty_units units, float sound_speed, float dt,
               GLOBAL const ffx_vec4 *pressures, GLOBAL const float *state, uint64_t memory,
               GLOBAL ffx_vec4 *velocities)
{
    if (thread_index() >= report->contacts)
        return;
    GLOBAL ffx_penalty_record *own = contacts + thread_index();
    const uint32_t i = own->particle, count = own->count;
    for (uint32_t k = 0; k < count; k++) {
        const ffx_sample_load load =
            ffx_sample_load_of(pressures[i].w, own[k].slope, sound_speed, units.spacing);
        const float force = touch_preload(units, own[k].gap, load.force, state[memory + i]);
        own[k].load = load.force;
        own[k].load_stiffness = load.stiffness;
        own[k].preload = force;
        velocities[i].xyz = v3_add_scaled(velocities[i].xyz, own[k].normal, force * dt);
    }
}

/* A thread takes a particle and not a contact, so that each group's sum has a fixed order. */
KERNEL take_in_flow(uint32_t count, GLOBAL const uint32_t *firsts,
                    GLOBAL ffx_penalty_record *contacts, ffx_penalty_units units, float dt,
                    GLOBAL const ffx_vec4 *velocities, uint32_t shifted,
                    GLOBAL const ffx_vec4 *shifts, GLOBAL const ffx_vec4 *vertices,
                    GLOBAL const ffx_vec4 *vertex_velocities, GLOBAL const ffx_vertex_sums *sums,
                    GLOBAL ffx_coupling_report *report)
{
    GROUP_SCRATCH(scratch, 2);
    const uint32_t i = thread_index(), first = i < count ? firsts[i] : FFX_NO_PENALTY_CONTACT;
    const uint32_t own_count = first == FFX_NO_PENALTY_CONTACT ? 0 : contacts[first].count;
    float squares = 0, highest = 0;
    for (uint32_t k = 0; k < own_count; k++) {
        GLOBAL ffx_penalty_record *contact = contacts + first + k;
        const cloth_spot spot = spot_on(contact->face, contact->u, contact->v);
        const ffx_vec3 velocity = contact->velocity = velocities[i].xyz, normal = contact->normal;
        contact->shift = shifted ? v3_dot(shifts[i].xyz, normal) : 0;
        const float mobility = contact->mobility = mobility_at(sums, vertices, &spot, units.mass);
        const float approach = v3_dot(v3_sub(at_spot(vertex_velocities, &spot), velocity), normal);
        const float rate =
            touch_expected_stiffness(units, contact->gap, approach, contact->load_stiffness, dt) *
            dt * mobility * dt;
        squares += rate * rate;
        highest = max_f(rate, highest);
    }
    const float values[2] = {squares, highest};
    group_report(scratch, values, &report->squared_rates, 1, &report->highest_rate, 1);
}

/* A record of `changes` has the change of the particle's velocity, and the force. */
KERNEL press(uint32_t count, GLOBAL const ffx_penalty_record *contacts, GLOBAL ffx_vec4 *changes,
             ffx_penalty_units units, ffx_contact_substep substep, GLOBAL const ffx_vec4 *vertices,
             GLOBAL const ffx_vec4 *vertex_velocities, GLOBAL ffx_vertex_sums *sums)
{
    const uint32_t k = thread_index();
    if (k >= count)
        return;
    const ffx_penalty_record own = contacts[k];
    const ffx_vec4 before = substep.elapsed > 0 ? changes[k] : (ffx_vec4){v3_all(0), own.preload};
    wide_contact contact = {.normal = own.normal,
                            .origin = own.origin,
                            .velocity = own.velocity,
                            .change = before.xyz,
                            .gap = own.gap,
                            .shift = own.shift,
                            .load = own.load,
                            .load_stiffness = own.load_stiffness,
                            .preload = own.preload,
                            .force = before.w,
                            .mobility = own.mobility};
    const cloth_spot spot = spot_on(own.face, own.u, own.v);
    const ffx_vec3 push = press_contact(units, substep, &contact, at_spot(vertices, &spot),
                                        at_spot(vertex_velocities, &spot));
    changes[k] = (ffx_vec4){contact.change, contact.force};
    push_spot(sums, &spot, v3_scale(push, -1 / units.weight));
}

KERNEL collect_forces(uint32_t vertex_count, ffx_penalty_units units, GLOBAL ffx_vertex_sums *sums,
                      GLOBAL ffx_vec4 *forces)
{
    const uint32_t a = thread_index();
    if (a < vertex_count)
        forces[a] = (ffx_vec4){take_push(sums + a, units.mass * units.weight), 0};
}

KERNEL give_back(uint32_t count, GLOBAL const ffx_penalty_record *contacts,
                 GLOBAL const ffx_vec4 *changes, GLOBAL ffx_vec4 *velocities, GLOBAL float *state,
                 uint64_t memory)
{
    const uint32_t first = thread_index();
    if (first >= count || contacts[first].count == 0)
        return;
    const uint32_t i = contacts[first].particle;
    float force = 0;
    for (uint32_t k = first; k < first + contacts[first].count; k++) {
        velocities[i].xyz = v3_add(velocities[i].xyz, changes[k].xyz);
        force = max_f(changes[k].w, force);
    }
    state[memory + i] = force;
}
