/* Brings cloths and colliders together, and hands the loads back. */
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
    ffx_gpu_contact *own = cloths->contact;
    const ffx_cloth_run *run = &cloths->group->run;
    size_t bodies = own->others ? own->others->count : 0, probes = bodies * run->vertex_count;
    for (size_t m = 0; m < run->member_count; m++) {
        bodies += colliders_of(cloths, m)->count;
        probes += colliders_of(cloths, m)->count * run->members[m].cloth->vertex_count;
    }
    own->run.body_count = (uint32_t)bodies;
    if (bodies == 0)
        return FFX_OK;
    if (probes > UINT32_MAX)
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the cloths' vertices meet %zu colliders between them, but the device allows "
            "2^32; use fewer colliders or coarser meshes",
            probes);
    FFX_TRY(FFX_RESERVE(run->context, own->received_loads, bodies));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &own->bodies, bodies * sizeof(ffx_gpu_body)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &own->loads, bodies * sizeof(ffx_gpu_screw)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &own->probes, probes * sizeof(ffx_probe)));
    return ffx_buffer_reserve(cloths->gpu, &own->kept_probes, probes * sizeof(ffx_probe));
}

static bool can_meet_edges(const ffx_colliders *colliders)
{
    bool any = false;
    for (size_t k = 0; k < colliders->count; k++)
        any |= colliders->items[k].shape->geometry.kind != FFX_SHAPE_HALF_SPACE;
    return any;
}

/* It moves `plan` on past the list's probes. */
static ffx_status meet(ffx_gpu_cloths *cloths, ffx_gpu_meeting *plan, ffx_colliders *colliders,
                       uint32_t first_body, double begin)
{
    if (!colliders || colliders->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_gpu_colliders_send(cloths->gpu, colliders));
    const ffx_gpu_contact *own = cloths->contact;
    plan->collider_count = (uint32_t)colliders->count;
    plan->first_body = first_body;
    plan->begin = (float)begin;
    for (uint32_t of_edges = 0; of_edges <= can_meet_edges(colliders); of_edges++)
        FFX_LAUNCH_GROUPS(cloths->gpu, contact_colliders, meet_colliders,
                          ffx_gpu_contact_groups(cloths->gpu, plan->vertex_count), FFX_THREADS,
                          *plan, of_edges, colliders->mirror->items, own->members, own->edges,
                          cloths->start, cloths->position,
                          own->probed ? own->probes : own->kept_probes, own->probes, own->ledger,
                          own->items, own->links, own->bodies, own->loads);
    plan->first_probe += plan->collider_count * plan->vertex_count;
    return FFX_OK;
}

ffx_status ffx_gpu_contact_meet_colliders(ffx_gpu_cloths *cloths, ffx_interval time,
                                          const ffx_surroundings *around)
{
    ffx_gpu_contact *own = cloths->contact;
    own->others = around ? around->colliders : NULL;
    FFX_TRY(reserve(cloths));
    ffx_gpu_meeting plan = {.known = own->probed || own->kept,
                            .length = own->run.length,
                            .room_for_contacts = own->run.room_for.contacts};
    uint32_t first_body = own->others ? (uint32_t)own->others->count : 0;
    for (; plan.member < own->run.member_count; plan.member++) {
        ffx_cloth *cloth = cloths->group->run.members[plan.member].cloth;
        plan.vertex_count = (uint32_t)cloth->vertex_count;
        plan.edge_count = (uint32_t)cloth->topology.edge_count;
        if (around)
            FFX_TRY(meet(cloths, &plan, own->others, 0, around->elapsed + time.begin));
        FFX_TRY(meet(cloths, &plan, &cloth->colliders, first_body, time.begin));
        first_body += (uint32_t)cloth->colliders.count;
        plan.first_edge += plan.edge_count;
    }
    own->probed = true;
    return FFX_OK;
}

/* Returns the loads that follow the list's. */
static const ffx_gpu_screw *push(ffx_colliders *colliders, const ffx_gpu_screw *load)
{
    for (size_t k = 0; colliders && k < colliders->count; k++, load++) {
        const ffx_impulse impulse = {{load->linear.x, load->linear.y, load->linear.z},
                                     {load->angular.x, load->angular.y, load->angular.z}};
        ffx_collider_apply_impulse(&colliders->items[k], &impulse);
    }
    return load;
}

ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths)
{
    const ffx_gpu_contact *own = cloths->contact;
    const size_t bytes = own->run.body_count * sizeof *own->received_loads;
    FFX_TRY(ffx_buffer_read(own->loads, 0, bytes, own->received_loads));
    ffx_buffer_zero(own->loads, 0, bytes);
    const ffx_gpu_screw *load = push(own->others, own->received_loads);
    for (size_t m = 0; m < own->run.member_count; m++)
        load = push(colliders_of(cloths, m), load);
    return FFX_OK;
}
