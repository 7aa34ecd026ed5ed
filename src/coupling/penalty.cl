/* The kernels of contact/penalty.h. The contacts are in no fixed order, and nothing depends on it.
 * The force that particle i had in the last substep is state[previous_force + i]. */
#include "coupling/coupling.clh"

#include "contact/closest_math.h"
#include "contact/penalty_substep_math.h"
#include "coupling/coupling_kernels.h"
#include "sph/boundary/load_math.h"

/* Lists in `near` the few particles within reach of a triangle's bounds. For most others, the BVH
 * walk ends near the root. */
FFX_DEVICE_KERNEL(list_near)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    firsts[i] = FFX_NO_PENALTY_CONTACT;
    const float reach = PENALTY_REACH * spacing;
    uint32_t cursor = 0, triangle;
    if (next_within(nodes, node_count, points[i].xyz, TIE_MARGIN * reach * reach, &cursor,
                    &triangle))
        near[add_atomically(&report->near_count, 1u)] = i;
    else
        state[previous_force + i] = 0;
}

typedef struct thin_walls {
    GLOBAL const ffx_bvh_node *nodes;
    uint32_t node_count;
    GLOBAL const ffx_triangle *triangles;
    GLOBAL const ffx_vec4 *vertices;
} thin_walls;

static inline wide_closest find_closest(thin_walls cloth, ffx_vec3 point, float reach,
                                        const wide_closest *first)
{
    wide_closest best = {.triangle = -1, .distance2 = reach * reach};
    for (uint32_t cursor = 0, t; next_within(cloth.nodes, cloth.node_count, point,
                                             best.distance2 * TIE_MARGIN, &cursor, &t);) {
        const ffx_facet facet = facet_at(cloth.vertices, cloth.triangles[t]);
        if (!first || is_in_front(&facet, point, first, true))
            best = nearer_of(closest_on(&facet, t, point), best, first);
    }
    return best;
}

static inline ffx_penalty_record contact_at(thin_walls cloth, wide_closest closest,
                                            uint32_t particle, ffx_vec3 point, float spacing,
                                            uint32_t count)
{
    const ffx_triangle face = cloth.triangles[closest.triangle];
    const ffx_facet facet = facet_at(cloth.vertices, face);
    const penalty_plane plane = penalty_plane_of(&facet, closest.u, closest.v, point, spacing);
    return (ffx_penalty_record){.face = face,
                                .particle = particle,
                                .normal = plane.normal,
                                .gap = plane.gap,
                                .origin = point,
                                .u = closest.u,
                                .v = closest.v,
                                .count = count};
}

FFX_DEVICE_KERNEL(find_contacts)
{
    if (thread_index() >= near_count)
        return;
    const uint32_t i = near[thread_index()];
    const thin_walls cloth = {nodes, node_count, triangles, vertices};
    const ffx_vec3 point = points[i].xyz;
    wide_closest first = {.triangle = -1}, second = first;
    for (int wider = !(state[previous_force + i] > units.weight); wider < 2 && first.triangle < 0;
         wider++)
        first = find_closest(cloth, point, (wider ? PENALTY_REACH : PRESSED_REACH) * units.spacing,
                             NULL);
    if (first.triangle < 0) {
        state[previous_force + i] = 0;
        return;
    }
    const float second_reach = SECOND_PENALTY_REACH * units.spacing;
    if (first.distance2 < second_reach * second_reach)
        second = find_closest(cloth, point, second_reach, &first);

    const uint32_t count = second.triangle < 0 ? 1 : 2;
    const uint32_t place = firsts[i] = add_atomically(&report->contacts, count);
    for (uint32_t k = 0; k < count; k++) {
        const ffx_penalty_record contact =
            contact_at(cloth, k == 0 ? first : second, i, point, units.spacing, k == 0 ? count : 0);
        const cloth_point on_cloth = cloth_point_on(contact.face, contact.u, contact.v);
        contacts[place + k] = contact;
        add_weights(sums, &on_cloth);
    }
}

static inline bool walls_separate(const thin_walls *cloth, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_box way = {v3_min(a, b), v3_max(a, b)};
    for (uint32_t cursor = 0, t; ffx_bvh_walk(cloth->nodes, cloth->node_count, way, &cursor, &t);) {
        const ffx_facet facet = facet_at(cloth->vertices, cloth->triangles[t]);
        if (facet_separates(&facet, a, b))
            return true;
    }
    return false;
}

#include "sph/solids/occlusion.clh"

FFX_DEVICE_KERNEL(store_planes)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const uint32_t first = firsts[i];
    planes[i] = first == FFX_NO_PENALTY_CONTACT
                    ? (ffx_vec4){v3_all(0), 0}
                    : (ffx_vec4){contacts[first].normal, contacts[first].gap};
    occluded[i] = 0;
}

FFX_DEVICE_KERNEL(remove_pairs_behind_cloth)
{
    const thin_walls cloth = {nodes, node_count, triangles, vertices};
    const occlusion_buffers all = {state,     lists,  neighbour_counts, occluded,
                                   positions, planes, pass > 0};
    if (thread_index() < liquid.count)
        remove_occluded_from_list(&liquid, all, &cloth, thread_index());
}

/* Sets the contacts' loads and preloads, and applies the preloads. The pressure is the w of
 * `pressures`. */
FFX_DEVICE_KERNEL(preload)
{
    if (thread_index() >= report->contacts)
        return;
    GLOBAL ffx_penalty_record *own = contacts + thread_index();
    const uint32_t i = own->particle, count = own->count;
    for (uint32_t k = 0; k < count; k++) {
        const ffx_sample_load load =
            ffx_sample_load_of(pressures[i].w, own[k].slope, sound_speed, units.spacing);
        const float force =
            penalty_preload(units, own[k].gap, load.force, state[previous_force + i]);
        own[k].load = load.force;
        own[k].load_stiffness = load.stiffness;
        own[k].preload = force;
        velocities[i].xyz = v3_add_scaled(velocities[i].xyz, own[k].normal, force * dt);
    }
}

/* A thread takes a particle and not a contact, so that each group's sum has a fixed order. */
FFX_DEVICE_KERNEL(load_flow)
{
    GROUP_SCRATCH(scratch, 2);
    const uint32_t i = thread_index(), first = i < count ? firsts[i] : FFX_NO_PENALTY_CONTACT;
    const uint32_t own_count = first == FFX_NO_PENALTY_CONTACT ? 0 : contacts[first].count;
    float squares = 0, highest = 0;
    for (uint32_t k = 0; k < own_count; k++) {
        GLOBAL ffx_penalty_record *contact = contacts + first + k;
        const cloth_point on_cloth = cloth_point_on(contact->face, contact->u, contact->v);
        const ffx_vec3 velocity = contact->velocity = velocities[i].xyz, normal = contact->normal;
        contact->shift = shifted ? v3_dot(shifts[i].xyz, normal) : 0;
        const float mobility = contact->mobility =
            mobility_at(sums, vertices, &on_cloth, units.mass);
        const float approach =
            v3_dot(v3_sub(interpolate(vertex_velocities, &on_cloth), velocity), normal);
        const float rate =
            penalty_expected_stiffness(units, contact->gap, approach, contact->load_stiffness, dt) *
            dt * mobility * dt;
        squares += rate * rate;
        highest = max_f(rate, highest);
    }
    const float values[2] = {squares, highest};
    group_reduce(scratch, values, &report->squared_rates, 1, &report->highest_rate, 1);
}

/* A record of `changes` has the change of the particle's velocity, and the force. */
FFX_DEVICE_KERNEL(step_contacts)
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
    const cloth_point on_cloth = cloth_point_on(own.face, own.u, own.v);
    const ffx_vec3 acceleration =
        step_contact(units, substep, &contact, interpolate(vertices, &on_cloth),
                     interpolate(vertex_velocities, &on_cloth));
    changes[k] = (ffx_vec4){contact.change, contact.force};
    add_push(sums, &on_cloth, v3_scale(acceleration, -1 / units.weight));
}

FFX_DEVICE_KERNEL(collect_forces)
{
    const uint32_t a = thread_index();
    if (a < vertex_count)
        forces[a] = (ffx_vec4){take_push(sums + a, units.mass * units.weight), 0};
}

FFX_DEVICE_KERNEL(store_flow)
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
    state[previous_force + i] = force;
}
