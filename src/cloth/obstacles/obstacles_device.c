/* Launches obstacles.cl, and applies the contacts' impulses to the colliders on the host. */
#include "cloth/collision/contact_device.h"

#include "bodies/colliders_device.h"
#include "cloth/cloth_device.h"
#include "core/memory.h"
#include "geometry/shape.h"

static ffx_cloth *cloth_of(const ffx_gpu_cloths *cloths, size_t member)
{
    return cloths->group->run.members[member].cloth;
}

/* Ties */

/* Where the ties of the next member begin, after those of `cloth` at `at`. */
static ffx_gpu_ties ties_after(ffx_gpu_ties at, const ffx_cloth *cloth)
{
    at.first_skin += cloth->ties.skin.to ? 2 * (uint32_t)cloth->vertex_count : 0;
    at.first_attachment += (uint32_t)cloth->ties.attachment_count;
    at.first_stitch += (uint32_t)cloth->ties.stitch_count;
    return at;
}

static void write_ties(const ffx_gpu_contact *contact, const ffx_cloth *cloth, ffx_gpu_ties at)
{
    const ffx_cloth_ties *ties = &cloth->ties;
    const size_t count = cloth->vertex_count;
    if (ties->skin.to) {
        FFX_WRITE_ITEMS(contact->skin, at.first_skin, count, ties->skin.from);
        FFX_WRITE_ITEMS(contact->skin, at.first_skin + count, count, ties->skin.to);
    }
    if (ties->attachment_count > 0)
        FFX_WRITE_ITEMS(contact->attachments, at.first_attachment, ties->attachment_count,
                        ties->attachments);
    if (ties->stitch_count > 0)
        FFX_WRITE_ITEMS(contact->stitches, at.first_stitch, ties->stitch_count, ties->stitches);
}

/* A skin changes with every step, and the other ties are few. */
ffx_status ffx_gpu_contact_send_ties(ffx_gpu_cloths *cloths)
{
    const size_t members = cloths->group->run.member_count;
    ffx_gpu_contact *contact = cloths->contact;
    ffx_gpu_ties all = {0}, at = {0};
    for (size_t m = 0; m < members; m++)
        all = ties_after(all, cloth_of(cloths, m));
    if (all.first_skin + all.first_attachment + all.first_stitch == 0)
        return FFX_OK;
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->skin, all.first_skin * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->attachments,
                               all.first_attachment * sizeof(ffx_attachment)));
    FFX_TRY(
        ffx_buffer_reserve(cloths->gpu, &contact->stitches, all.first_stitch * sizeof(ffx_stitch)));
    for (size_t m = 0; m < members; m++) {
        write_ties(contact, cloth_of(cloths, m), at);
        at = ties_after(at, cloth_of(cloths, m));
    }
    return FFX_OK;
}

/* The search */

static ffx_status reserve(ffx_gpu_cloths *cloths)
{
    ffx_gpu_contact *contact = cloths->contact;
    const ffx_cloth_run *run = &cloths->group->run;
    size_t bodies = contact->others ? contact->others->count : 0,
           planes = bodies * run->vertex_count;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = cloth_of(cloths, m);
        bodies += cloth->colliders.count;
        planes += cloth->colliders.count * cloth->vertex_count;
    }
    contact->run.body_count = (uint32_t)bodies;
    if (bodies == 0)
        return FFX_OK;
    if (planes > UINT32_MAX)
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the cloths' vertices meet %zu colliders between them, but the device allows "
            "2^32; use fewer colliders or coarser meshes",
            planes);
    FFX_TRY(FFX_RESERVE(run->context, contact->received_loads, bodies));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->bodies, bodies * sizeof(ffx_gpu_body)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->loads, bodies * sizeof(ffx_gpu_body_load)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->planes, planes * sizeof(ffx_contact_plane)));
    return ffx_buffer_reserve(cloths->gpu, &contact->checked_planes,
                              planes * sizeof(ffx_contact_plane));
}

static bool can_touch_spans(const ffx_colliders *colliders)
{
    bool any = false;
    for (size_t k = 0; k < colliders->count; k++)
        any |= colliders->items[k].shape->geometry.kind != FFX_SHAPE_HALF_SPACE;
    return any;
}

/* Makes `plan` that for a list of colliders, which it sends to the device. */
static ffx_status turn_to_list(const ffx_gpu_cloths *cloths, ffx_gpu_collider_plan *plan,
                               ffx_colliders *colliders, uint32_t first_body, double begin)
{
    plan->collider_count = (uint32_t)colliders->count;
    plan->first_body = first_body;
    plan->are_own = colliders != cloths->contact->others;
    plan->begin = (float)begin;
    return colliders->count > 0 ? ffx_gpu_colliders_send(cloths->gpu, colliders) : FFX_OK;
}

/* Any buffer will do for an empty list. */
static const ffx_buffer *buffer_of(const ffx_gpu_cloths *cloths, const ffx_colliders *colliders)
{
    return colliders->count > 0 ? &colliders->mirror->items : &cloths->report;
}

/* Launches the search of one cloth against a list of colliders, and moves `plan` past their
 * planes. */
static void search_list(const ffx_gpu_cloths *cloths, ffx_gpu_collider_plan *plan,
                        const ffx_colliders *colliders)
{
    const ffx_gpu_contact *contact = cloths->contact;
    const uint32_t launches = colliders->count == 0 ? 0 : can_touch_spans(colliders) ? 2 : 1;
    for (uint32_t of_spans = 0; of_spans < launches; of_spans++)
        FFX_LAUNCH_KERNEL_GROUPS(
            cloths->gpu, find_collider_contacts,
            ffx_gpu_contact_groups(cloths->gpu, plan->vertex_count), FFX_WORK_GROUP_SIZE,
            .cloth_contacts = ffx_gpu_contact_args(cloths), .plan = *plan, .of_spans = of_spans,
            .flags = &contact->flags, .colliders = buffer_of(cloths, colliders),
            .edges = &contact->edges, .triangles = &contact->triangles,
            .old_planes = contact->has_planes ? &contact->planes : &contact->checked_planes,
            .planes = &contact->planes);
    plan->first_plane += plan->collider_count * plan->vertex_count;
}

static void search_ties_and_walls(const ffx_gpu_cloths *cloths, const ffx_gpu_collider_plan *plan,
                                  ffx_gpu_ties ties, const ffx_surroundings *around)
{
    const ffx_gpu_contact *contact = cloths->contact;
    const ffx_cloth *cloth = cloth_of(cloths, plan->member);
    const ffx_box everywhere = {v3_all(-INFINITY), v3_all(INFINITY)};
    ties.has_skin = cloth->ties.skin.to != NULL;
    ties.attachment_count = (uint32_t)cloth->ties.attachment_count;
    ties.stitch_count = (uint32_t)cloth->ties.stitch_count;
    FFX_LAUNCH_KERNEL(cloths->gpu, begin_search, plan->vertex_count,
                      .cloth_contacts = ffx_gpu_contact_args(cloths), .plan = *plan, .ties = ties,
                      .domain = around ? around->domain : everywhere, .flags = &contact->flags,
                      .colliders = buffer_of(cloths, &cloth->colliders), .skin = &contact->skin,
                      .attachments = &contact->attachments);
    if (ties.stitch_count > 0 && !plan->again)
        FFX_LAUNCH_KERNEL(cloths->gpu, find_stitch_contacts, ties.stitch_count,
                          .cloth_contacts = ffx_gpu_contact_args(cloths), .plan = *plan,
                          .ties = ties, .stitches = &contact->stitches);
}

ffx_status ffx_gpu_contact_find_with_obstacles(ffx_gpu_cloths *cloths,
                                               const ffx_surroundings *around, bool again)
{
    ffx_gpu_contact *contact = cloths->contact;
    const ffx_cloth_run *run = &cloths->group->run;
    ffx_colliders *others = contact->others = around ? around->colliders : NULL;
    FFX_TRY(reserve(cloths));
    if (!again)
        FFX_LAUNCH_KERNEL(cloths->gpu, predict_motions, cloths->vertex_count,
                          .count = cloths->vertex_count, .length = run->length,
                          .position = &cloths->position, .velocity = &cloths->velocity,
                          .start = &cloths->start, .trial = &contact->trial);
    ffx_gpu_collider_plan plan = {.known = contact->has_planes || contact->has_checked_planes,
                                  .again = again,
                                  .length = run->length,
                                  .contact_capacity = contact->run.capacities.contacts};
    ffx_gpu_ties ties = {.step = run->step, .step_fraction = run->step_fraction};
    uint32_t first_body = others ? (uint32_t)others->count : 0;
    for (; plan.member < run->member_count; plan.member++) {
        ffx_cloth *cloth = cloth_of(cloths, plan.member);
        plan.vertex_count = (uint32_t)cloth->vertex_count;
        plan.edge_count = (uint32_t)cloth->topology.edge_count;
        plan.triangle_count = (uint32_t)cloth->topology.triangle_count;
        FFX_TRY(turn_to_list(cloths, &plan, &cloth->colliders, first_body, 0));
        search_ties_and_walls(cloths, &plan, ties, around);
        if (!again)
            ffx_gpu_cloth_flag_caught_vertices(cloths, plan.member);
        search_list(cloths, &plan, &cloth->colliders);
        if (others) {
            FFX_TRY(turn_to_list(cloths, &plan, others, 0, around->elapsed));
            search_list(cloths, &plan, others);
        }
        first_body += (uint32_t)cloth->colliders.count;
        plan.first_edge += plan.edge_count;
        ties = ties_after(ties, cloth);
    }
    contact->has_planes = true;
    return FFX_OK;
}

/* Loads */

/* Applies one load to each collider of the list, and returns the loads that follow. */
static const ffx_gpu_body_load *apply_loads(ffx_colliders *colliders, bool are_own,
                                            const ffx_gpu_body_load *load)
{
    for (size_t k = 0; colliders && k < colliders->count; k++, load++) {
        ffx_collider *collider = &colliders->items[k];
        const ffx_spatial impulse = spatial_of(load->impulse.linear, load->impulse.angular);
        (are_own ? ffx_collider_apply_impulse : ffx_collider_apply_late_impulse)(collider,
                                                                                 &impulse);
        if (are_own && ffx_collider_has_mass(collider))
            ffx_collider_shift(collider, load->way);
    }
    return load;
}

ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths)
{
    const ffx_gpu_contact *contact = cloths->contact;
    const size_t bytes = contact->run.body_count * sizeof *contact->received_loads;
    FFX_TRY(ffx_buffer_read(contact->loads, 0, bytes, contact->received_loads));
    ffx_buffer_zero(contact->loads, 0, bytes);
    const ffx_gpu_body_load *load = apply_loads(contact->others, false, contact->received_loads);
    for (size_t m = 0; m < contact->run.member_count; m++)
        load = apply_loads(&cloth_of(cloths, m)->colliders, true, load);
    return FFX_OK;
}
