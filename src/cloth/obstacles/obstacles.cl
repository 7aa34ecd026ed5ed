/* Finds the contacts of ties, walls and colliders, ahead of the passes of contact.cl. obstacles.c
 * and ties.c have the CPU's version. */
#include "bodies/colliders.clh"

#include "cloth/collision/contact_items.clh"
#include "cloth/collision/contact_kernels.h"
#include "cloth/obstacles/span_math.h"
#include "cloth/obstacles/tie_math.h"
#include "cloth/obstacles/wall_math.h"

/* Where one cloth's contacts go. */
typedef struct contact_sink {
    contact_list contacts;
    GLOBAL ffx_gpu_contact_state *solver_state;
    GLOBAL ffx_gpu_body *bodies;
    GLOBAL const ffx_vec4 *motion; /* Of all cloths. */
    uint32_t first_vertex;
    float length;
} contact_sink;

#define SINK_FROM_PARAMETERS                                                                       \
    {                                                                                              \
        {items, links, start, plan.contact_capacity}, solver_state, bodies, trial,                 \
            members[plan.member].first_vertex, plan.length                                         \
    }

/* `pair` is NULL for a contact with no collider, and otherwise is for the body `body`. */
static LARGE_FUNCTION void add_found(const contact_sink *sink, const ffx_found_contact *found,
                                     const collider_pair *pair, uint32_t body)
{
    contact_item contact = {.kind = found->kind,
                            .count = found->count,
                            .yields = found->yields,
                            .normal = found->normal,
                            .separation = found->separation,
                            .velocity = found->velocity,
                            .friction = found->friction};
    ffx_vec3 relative = v3_scale(found->velocity, -sink->length);
    for (uint32_t k = 0; k < 3; k++)
        if (k < found->count) {
            contact.vertex[k] = sink->first_vertex + found->vertex[k];
            contact.weight[k] = found->weight[k];
            relative =
                v3_add_scaled(relative, sink->motion[contact.vertex[k]].xyz, found->weight[k]);
        }
    contact.way = v3_sub(found->point, sink->contacts.start[contact.vertex[0]].xyz);
    if (pair) {
        contact.body = body + 1;
        contact.arm = v3_sub(found->point, pair->collider->posed.position);
    }
    if (pair && ffx_collider_has_mass(pair->collider)) {
        contact.inverse_body_mass = 1;
        add_atomically(&sink->bodies[body].contact_count, 1u);
    }
    add_item(&sink->contacts, sink->solver_state->progress[1].contact_count,
             sink->solver_state->outcomes + 2, &contact,
             -found->separation - v3_dot(found->normal, relative));
}

/* The host moves a body by the way that the substeps found for it only after an interval. */
static inline void shift_pose(ffx_posed_shape *posed, ffx_spatial32 way)
{
    posed->position = v3_add(posed->position, way.linear);
    for (int axis = 0; axis < 3; axis++)
        posed->axes[axis] = v3_add(posed->axes[axis], v3_cross(way.angular, posed->axes[axis]));
}

static LARGE_FUNCTION collider_pair pair_with_body(const ffx_gpu_collider_plan *plan,
                                                   ffx_gpu_member member,
                                                   GLOBAL ffx_collider *collider,
                                                   GLOBAL const ffx_gpu_body *body,
                                                   GLOBAL const ffx_gpu_body_load *load)
{
    collider_pair pair =
        pair_with_collider(collider, plan->begin, plan->length, member.thickness, member.mean_edge);
    if (plan->are_own && ffx_collider_has_mass(collider)) {
        shift_pose(&pair.before,
                   plan->again ? spatial32_add_scaled(load->way, body->way, -1) : load->way);
        shift_pose(&pair.now, load->way);
    }
    return pair;
}

/* Ties and walls */

static inline bool any_body_has_strayed(const ffx_gpu_collider_plan *plan, float thickness,
                                        GLOBAL const ffx_collider *colliders,
                                        GLOBAL const ffx_gpu_body *bodies)
{
    bool any = false;
    for (uint32_t c = 0; c < plan->collider_count; c++)
        any |= ffx_collider_has_mass(colliders + c) &&
               ffx_reach_of_way(colliders + c, bodies[plan->first_body + c].way) >
                   FFX_STRAY_DISTANCE * thickness;
    return any;
}

/* The attachment of the cloth's vertex `i`, or NULL. */
static inline GLOBAL const ffx_attachment *find_attachment(GLOBAL const ffx_attachment *first,
                                                           uint32_t count, uint32_t i)
{
    for (; count > 1; count -= count / 2)
        if (first[count / 2].vertex <= i)
            first += count / 2;
    return count == 1 && first->vertex == i ? first : 0;
}

static inline void apply_tie(const ffx_found_contact *tie, const ffx_gpu_collider_plan *plan,
                             ffx_vec3 start, ffx_vec3 *motion, uint32_t *flags)
{
    if (tie->kind == FFX_CONTACT_ANCHOR)
        *flags |= FFX_VERTEX_ANCHORED;
    if (!plan->again)
        *motion = motion_within_tie(tie, start, *motion, plan->length);
}

/* Predicts or measures each vertex's motion, and finds its contacts with ties and walls. The
 * colliders are the cloth's own. */
FFX_DEVICE_KERNEL(begin_search)
{
    if (solver_state->progress[1].halted)
        return;
    const ffx_gpu_member member = members[plan.member];
    const contact_sink sink = SINK_FROM_PARAMETERS;
    const bool body_strayed =
        plan.again && any_body_has_strayed(&plan, member.thickness, colliders, bodies);
    FOR_EACH_ITEM(i, plan.vertex_count)
    {
        const uint32_t vertex = member.first_vertex + i;
        const ffx_vec4 from = start[vertex];
        ffx_vec3 motion = plan.again ? v3_sub(position[vertex].xyz, from.xyz) : trial[vertex].xyz;
        uint32_t own = plan.again ? flags[vertex] : 0;
        if (plan.again &&
            (body_strayed || ffx_has_strayed(motion, trial[vertex].xyz, member.thickness)))
            own |= FFX_VERTEX_STRAYED;

        GLOBAL const ffx_attachment *attachment = find_attachment(
            attachments + ties.first_attachment, plan.again ? 0 : ties.attachment_count, i);
        ffx_found_contact found;
        if (attachment) {
            const uint32_t body = plan.first_body + attachment->collider;
            const collider_pair pair = pair_with_body(
                &plan, member, colliders + attachment->collider, bodies + body, loads + body);
            found = attachment_contact(&pair, *attachment);
            apply_tie(&found, &plan, from.xyz, &motion, &own);
            add_found(&sink, &found, &pair, body);
        }
        const skin_time time = {plan.length, ties.step, ties.step_fraction};
        if (ties.has_skin && from.w > 0 && ffx_is_searched(own, plan.again) &&
            find_skin_contact(i, skin[ties.first_skin + i],
                              skin[ties.first_skin + plan.vertex_count + i], time, from.xyz, motion,
                              member.thickness, &found)) {
            apply_tie(&found, &plan, from.xyz, &motion, &own);
            add_found(&sink, &found, 0, 0);
        }
        for (int wall = 0; wall < 6; wall++) {
            const float inward = wall % 2 ? -1 : 1;
            const float level = v3_get(wall % 2 ? domain.upper : domain.lower, wall / 2);
            found = (ffx_found_contact){.vertex = {i}, .friction = member.friction};
            if (ffx_meets_wall(v3_along(wall / 2, inward), inward * level, member.thickness, from,
                               &own, plan.again, &motion, &found))
                add_found(&sink, &found, 0, 0);
        }
        trial[vertex] = (ffx_vec4){motion, 0};
        flags[vertex] = own;
    }
}

/* A launch of its own, because the contacts of two vertices read what others' threads write. */
FFX_DEVICE_KERNEL(find_stitch_contacts)
{
    if (solver_state->progress[1].halted)
        return;
    const contact_sink sink = SINK_FROM_PARAMETERS;
    FOR_EACH_ITEM(k, ties.stitch_count)
    {
        const ffx_stitch stitch = stitches[ties.first_stitch + k];
        const ffx_found_contact found =
            stitch_contact(stitch, start[sink.first_vertex + stitch.a].xyz,
                           start[sink.first_vertex + stitch.b].xyz, members[plan.member].thickness);
        add_found(&sink, &found, 0, 0);
    }
}

/* Colliders */

/* Writes what the solvers need of a collider with mass, before the substeps. */
static inline void describe_body(const ffx_gpu_collider_plan *plan,
                                 GLOBAL const ffx_collider *collider, GLOBAL ffx_gpu_body *body,
                                 ffx_spatial32 impulse)
{
    body->response = ffx_held_response_of(collider);
    body->host_velocity = ffx_collider_velocity_gain(collider);
    body->velocity = ffx_respond(&body->response, body->host_velocity, impulse);
    body->way = (ffx_spatial32){v3_all(0), v3_all(0)};
    body->mover = plan->are_own ? plan->member : 0;
    body->is_shifted = plan->are_own;
}

/* One launch does the vertices, and the next the edges and faces. `old_planes` may be `planes`. */
FFX_DEVICE_KERNEL(find_collider_contacts)
{
    if (solver_state->progress[1].halted)
        return;
    const ffx_gpu_member member = members[plan.member];
    const contact_sink sink = SINK_FROM_PARAMETERS;
    const uint32_t count = of_spans ? plan.edge_count + plan.triangle_count : plan.vertex_count;
    for (uint32_t c = 0; c < plan.collider_count && thread_index() < count; c++) {
        const uint32_t body = plan.first_body + c;
        const size_t first_plane = plan.first_plane + (size_t)c * plan.vertex_count;
        collider_pair pair =
            pair_with_body(&plan, member, colliders + c, bodies + body, loads + body);
        keep_planes_from_spinning(&pair);
        pair.friction = member.friction;
        pair.start = start + member.first_vertex;
        pair.motion = trial + member.first_vertex;
        pair.flags = flags + member.first_vertex;
        pair.planes = planes + first_plane;
        pair.again = plan.again;
        if (thread_index() == 0 && !of_spans && !plan.again && ffx_collider_has_mass(colliders + c))
            describe_body(&plan, colliders + c, bodies + body, loads[body].impulse);
        FOR_EACH_ITEM(k, of_spans && pair.is_flat ? 0 : count)
        {
            ffx_found_contact found;
            bool touches;
            if (!of_spans) {
                pair.planes[k] = old_planes[first_plane + k];
                touches = find_vertex_contact(&pair, k, plan.known, &found);
            } else if (k < plan.edge_count) {
                GLOBAL const uint32_t *ends = edges + 2 * (plan.first_edge + k);
                touches = find_edge_contact(&pair, ends[0], ends[1], &found);
            } else {
                touches = find_face_contact(
                    &pair, triangles[member.first_triangle + k - plan.edge_count], &found);
            }
            if (touches)
                add_found(&sink, &found, &pair, body);
        }
    }
}

/* Begins a run for all cloths. */
FFX_DEVICE_KERNEL(predict_motions)
{
    const uint32_t vertex = thread_index();
    if (vertex >= count)
        return;
    start[vertex] = position[vertex];
    trial[vertex] = (ffx_vec4){v3_scale(velocity[vertex].xyz, length), 0};
}
