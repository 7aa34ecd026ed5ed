/* Launches obstacles.cl, and applies the contacts' impulses to the colliders on the host. */
#include "cloth/collision/contact_device.h"

#include "bodies/colliders_device.h"
#include "core/memory.h"
#include "geometry/shape.h"

static ffx_colliders *colliders_of(const ffx_gpu_cloths *cloths, size_t member)
{
    return &cloths->group->run.members[member].cloth->colliders;
}

static ffx_status reserve(ffx_gpu_cloths *cloths)
{
    ffx_gpu_contact *contact = cloths->contact;
    const ffx_cloth_run *run = &cloths->group->run;
    size_t bodies = contact->others ? contact->others->count : 0,
           planes = bodies * run->vertex_count;
    for (size_t m = 0; m < run->member_count; m++) {
        bodies += colliders_of(cloths, m)->count;
        planes += colliders_of(cloths, m)->count * run->members[m].cloth->vertex_count;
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
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->loads, bodies * sizeof(ffx_spatial32)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &contact->planes, planes * sizeof(ffx_contact_plane)));
    return ffx_buffer_reserve(cloths->gpu, &contact->checked_planes,
                              planes * sizeof(ffx_contact_plane));
}

static bool can_touch_edges(const ffx_colliders *colliders)
{
    bool any = false;
    for (size_t k = 0; k < colliders->count; k++)
        any |= colliders->items[k].shape->geometry.kind != FFX_SHAPE_HALF_SPACE;
    return any;
}

/* Launches the search of one cloth against a list of colliders, and moves `plan` past their
 * planes. */
static ffx_status launch_search(ffx_gpu_cloths *cloths, ffx_gpu_collider_plan *plan,
                                ffx_colliders *colliders, uint32_t first_body, double begin)
{
    if (!colliders || colliders->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_colliders_send(cloths->gpu, colliders));
    const ffx_gpu_contact *contact = cloths->contact;
    plan->collider_count = (uint32_t)colliders->count;
    plan->first_body = first_body;
    plan->begin = (float)begin;
    for (uint32_t of_edges = 0; of_edges <= can_touch_edges(colliders); of_edges++)
        FFX_LAUNCH_KERNEL_GROUPS(
            cloths->gpu, find_collider_contacts,
            ffx_gpu_contact_groups(cloths->gpu, plan->vertex_count), FFX_WORK_GROUP_SIZE,
            .cloth_contacts = ffx_gpu_contact_args(cloths), .plan = *plan, .of_edges = of_edges,
            .colliders = &colliders->mirror->items, .edges = &contact->edges,
            .old_planes = contact->has_planes ? &contact->planes : &contact->checked_planes,
            .planes = &contact->planes);
    plan->first_plane += plan->collider_count * plan->vertex_count;
    return FFX_OK;
}

ffx_status ffx_gpu_contact_find_with_colliders(ffx_gpu_cloths *cloths, ffx_time_span time,
                                               const ffx_surroundings *around)
{
    ffx_gpu_contact *contact = cloths->contact;
    contact->others = around ? around->colliders : NULL;
    FFX_TRY(reserve(cloths));
    ffx_gpu_collider_plan plan = {.known = contact->has_planes || contact->has_checked_planes,
                                  .length = contact->run.length,
                                  .contact_capacity = contact->run.capacities.contacts};
    uint32_t first_body = contact->others ? (uint32_t)contact->others->count : 0;
    for (; plan.member < contact->run.member_count; plan.member++) {
        ffx_cloth *cloth = cloths->group->run.members[plan.member].cloth;
        plan.vertex_count = (uint32_t)cloth->vertex_count;
        plan.edge_count = (uint32_t)cloth->topology.edge_count;
        if (around)
            FFX_TRY(launch_search(cloths, &plan, contact->others, 0, around->elapsed + time.begin));
        FFX_TRY(launch_search(cloths, &plan, &cloth->colliders, first_body, time.begin));
        first_body += (uint32_t)cloth->colliders.count;
        plan.first_edge += plan.edge_count;
    }
    contact->has_planes = true;
    return FFX_OK;
}

/* Applies one load to each collider of the list, and returns the loads that follow. */
static const ffx_spatial32 *apply_loads(ffx_colliders *colliders, const ffx_spatial32 *load)
{
    for (size_t k = 0; colliders && k < colliders->count; k++, load++) {
        const ffx_spatial impulse = spatial_of(load->linear, load->angular);
        ffx_collider_apply_late_impulse(&colliders->items[k], &impulse);
    }
    return load;
}

ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths)
{
    const ffx_gpu_contact *contact = cloths->contact;
    const size_t bytes = contact->run.body_count * sizeof *contact->received_loads;
    FFX_TRY(ffx_buffer_read(contact->loads, 0, bytes, contact->received_loads));
    ffx_buffer_zero(contact->loads, 0, bytes);
    const ffx_spatial32 *load = apply_loads(contact->others, contact->received_loads);
    for (size_t m = 0; m < contact->run.member_count; m++)
        load = apply_loads(colliders_of(cloths, m), load);
    return FFX_OK;
}
