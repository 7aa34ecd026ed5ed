/* Allocates for contact.cl, launches its passes, and acts on its report. */
#include "cloth/collision/contact_device.h"

#include "core/memory.h"

#include <string.h>

enum {
    /* Up to this many vertices, one work-group for the whole run is faster than a launch for each
     * pass. */
    MOST_VERTICES_OF_GPU_GROUP = 256,
    MOST_VERTICES_OF_CPU_GROUP = 4096,
    /* A vertex has several candidates and contacts, so a GPU gets more threads than vertices. */
    VERTICES_PER_GPU_GROUP = 32,
    VERTICES_PER_CPU_GROUP = 512,
    MOST_GROUPS = 4096,
    FIRST_WIDE_PASSES = 8, /* The initial `wide_passes` of a large cloth. */
    /* Leaves room in 32 bits for an overflowing count of eight times this. */
    MOST_IN_A_LIST = 1 << 28
};

/* The sizes of all members together. */
typedef struct totals {
    size_t vertices, edges, triangles, patches;
} totals;

static totals add_member(totals sum, const ffx_cloth *cloth)
{
    return (totals){sum.vertices + cloth->vertex_count, sum.edges + cloth->topology.edge_count,
                    sum.triangles + cloth->topology.triangle_count,
                    sum.patches + cloth->patches.count};
}

typedef struct demand {
    ffx_buffer *buffer;
    size_t bytes;
} demand;

static ffx_status reserve_all(ffx_gpu *gpu, const demand *demands)
{
    for (; demands->buffer; demands++)
        FFX_TRY(ffx_buffer_reserve(gpu, demands->buffer, demands->bytes));
    return FFX_OK;
}

#define RESERVE_ALL(gpu, ...) reserve_all(gpu, (const demand[]){__VA_ARGS__, {NULL, 0}})

/* After a failure the old capacities are reserved again by the next step. */
static ffx_status reserve_lists(ffx_gpu *gpu, ffx_gpu_contact *contact, ffx_gpu_capacities least)
{
    const ffx_gpu_capacities old = contact->run.capacities;
    const size_t contacts = max_z(old.contacts, least.contacts);
    const size_t pairs = max_z(old.pairs, least.pairs);
    const size_t candidates = max_z(old.candidates, least.candidates);
    FFX_TRY(RESERVE_ALL(gpu, {&contact->items, contacts * sizeof(ffx_gpu_contact_item)},
                        {&contact->pairs, pairs * sizeof(ffx_gpu_pair)},
                        {&contact->renewed, pairs * sizeof(uint32_t)},
                        {&contact->candidates, candidates * sizeof(ffx_gpu_candidate)}));
    contact->run.capacities =
        (ffx_gpu_capacities){(uint32_t)contacts, (uint32_t)pairs, (uint32_t)candidates};
    return FFX_OK;
}

/* The lists start with enough for cloth that has no more than a few wrinkles. */
static ffx_status reserve(ffx_gpu *gpu, ffx_gpu_contact *contact, totals all)
{
    const size_t word = sizeof(uint32_t), records = all.vertices * sizeof(ffx_vec4);
    const uint32_t patches = contact->run.patch_count, members = contact->run.member_count;
    FFX_TRY(RESERVE_ALL(gpu, {&contact->members, members * sizeof(ffx_gpu_member)},
                        {&contact->edges, all.edges * sizeof(ffx_cloth_edge)},
                        {&contact->solver_state, sizeof(ffx_gpu_contact_state)},
                        {&contact->triangles, all.triangles * sizeof(ffx_triangle)},
                        {&contact->trial, records}, {&contact->flags, all.vertices * word},
                        {&contact->links, all.vertices * sizeof(ffx_gpu_links)}));
    if (patches > 0)
        FFX_TRY(RESERVE_ALL(
            gpu, {&contact->rest, records},
            {&contact->ring_starts, (all.vertices + members) * word},
            {&contact->ring_corners, 3 * all.triangles * word},
            {&contact->patches, patches * sizeof(ffx_patch)}, {&contact->last_start, records},
            {&contact->drift, records}, {&contact->states, patches * sizeof(ffx_gpu_patch_state)},
            {&contact->clusters, (patches / FFX_CLUSTER_PATCHES + 1) * sizeof(ffx_box)},
            {&contact->marks, ffx_gpu_marks_size(all.vertices, patches)},
            {&contact->parents, all.vertices * word},
            {&contact->zones, all.vertices * sizeof(ffx_gpu_zone)}));
    return reserve_lists(
        gpu, contact, (ffx_gpu_capacities){contact->run.vertex_count, 16 * patches, 64 * patches});
}

static totals plan_step(ffx_gpu_contact_run *plan, const ffx_cloth_run *run)
{
    totals all = {0};
    double mass = 0;
    plan->thickness = run->thickness;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        all = add_member(all, cloth);
        mass += (double)cloth->config.areal_density * cloth->patches.width * cloth->patches.width;
    }
    plan->vertex_count = (uint32_t)all.vertices;
    plan->member_count = (uint32_t)run->member_count;
    plan->patch_count = ffx_self_collision_is_possible(run) ? (uint32_t)all.patches : 0;
    plan->mass = (float)(mass / (double)all.vertices);
    plan->fresh = true;
    return all;
}

ffx_status ffx_gpu_contact_begin_step(ffx_gpu_cloths *cloths)
{
    const ffx_cloth_run *run = &cloths->group->run;
    if (run->member_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(run->context, cloths->contact, 1));
    ffx_gpu_contact *contact = cloths->contact;
    const ffx_gpu_contact_run before = contact->run;
    const totals all = plan_step(&contact->run, run);
    if (contact->run.patch_count != before.patch_count)
        contact->version = 0;
    const size_t most = ffx_gpu_is_accelerator(cloths->gpu) ? MOST_VERTICES_OF_GPU_GROUP
                                                            : MOST_VERTICES_OF_CPU_GROUP;
    if (contact->run.vertex_count != before.vertex_count)
        contact->wide_passes = all.vertices > most ? FIRST_WIDE_PASSES : 0;
    contact->has_checked_planes = contact->has_planes = false;
    FFX_TRY(FFX_RESERVE(run->context, contact->sent_members, run->member_count));
    return reserve(cloths->gpu, contact, all);
}

void ffx_gpu_contact_free(ffx_gpu_contact *contact)
{
    if (!contact)
        return;
    FFX_FREE_BUFFERS(&contact->edges, &contact->rest, &contact->triangles, &contact->ring_starts,
                     &contact->ring_corners, &contact->patches, &contact->members, &contact->skin,
                     &contact->attachments, &contact->stitches, &contact->flags,
                     &contact->solver_state, &contact->trial, &contact->items, &contact->links,
                     &contact->last_start, &contact->drift, &contact->states, &contact->clusters,
                     &contact->pairs, &contact->renewed, &contact->candidates, &contact->marks,
                     &contact->parents, &contact->zones, &contact->bodies, &contact->loads,
                     &contact->checked_planes, &contact->planes);
    ffx_free(contact->sent_members);
    ffx_free(contact->received_loads);
    ffx_free(contact);
}

static void send_tables(const ffx_gpu_contact *contact, const ffx_cloth *cloth, size_t member,
                        totals at)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    FFX_WRITE_ITEMS(contact->edges, at.edges, topology->edge_count, topology->edges);
    FFX_WRITE_ITEMS(contact->triangles, at.triangles, topology->triangle_count,
                    topology->triangles);
    if (contact->run.patch_count == 0)
        return;
    FFX_WRITE_ITEMS(contact->rest, 4 * at.vertices, 4 * cloth->vertex_count, cloth->patches.rest);
    FFX_WRITE_ITEMS(contact->ring_starts, at.vertices + member, cloth->vertex_count + 1,
                    topology->corners.start);
    FFX_WRITE_ITEMS(contact->ring_corners, 3 * at.triangles, 3 * topology->triangle_count,
                    topology->corners.order);
    FFX_WRITE_ITEMS(contact->patches, at.patches, cloth->patches.count, cloth->patches.items);
}

/* Uploads the members' tables and settings, if they have changed. */
static void send_members(ffx_gpu_cloths *cloths)
{
    ffx_gpu_contact *contact = cloths->contact;
    const bool known = contact->version == cloths->version;
    totals at = {0};
    for (size_t m = 0; m < contact->run.member_count; m++) {
        const ffx_cloth_member *member = &cloths->group->run.members[m];
        const ffx_cloth *cloth = member->cloth;
        const ffx_gpu_member described = {member->first,          (uint32_t)at.patches,
                                          (uint32_t)at.triangles, cloth->config.self_collision,
                                          member->thickness,      cloth->patches.mean_edge,
                                          cloth->config.friction, cloth->config.layer_friction,
                                          cloth->strain_limit};
        if (!known)
            send_tables(contact, cloth, m, at);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other bits only cost a write. */
        if (!known || memcmp(&described, contact->sent_members + m, sizeof described) != 0)
            FFX_WRITE_ITEMS(contact->members, m, 1, &described);
        contact->sent_members[m] = described;
        at = add_member(at, cloth);
    }
    contact->version = cloths->version;
}

ffx_cloth_contacts_args ffx_gpu_contact_args(const ffx_gpu_cloths *cloths)
{
    const ffx_gpu_contact *contact = cloths->contact;
    return (ffx_cloth_contacts_args){.solver_state = &contact->solver_state,
                                     .members = &contact->members,
                                     .start = &cloths->start,
                                     .position = &cloths->position,
                                     .trial = &contact->trial,
                                     .items = &contact->items,
                                     .links = &contact->links,
                                     .bodies = &contact->bodies,
                                     .loads = &contact->loads};
}

static void launch_pass(const ffx_gpu_cloths *cloths, size_t groups, uint32_t number, bool last)
{
    const ffx_gpu_contact *contact = cloths->contact;
    FFX_LAUNCH_KERNEL_GROUPS(
        cloths->gpu, run_passes, groups, FFX_WORK_GROUP_SIZE,
        .cloth_contacts = ffx_gpu_contact_args(cloths), .number = number, .to_the_end = last,
        .run = contact->run, .report = &cloths->report, .velocity = &cloths->velocity,
        .reaction = &cloths->reaction, .flags = &contact->flags, .last_start = &contact->last_start,
        .drift = &contact->drift, .rest = &contact->rest, .triangles = &contact->triangles,
        .ring_starts = &contact->ring_starts, .ring_corners = &contact->ring_corners,
        .patches = &contact->patches, .states = &contact->states, .clusters = &contact->clusters,
        .pairs = &contact->pairs, .renewed = &contact->renewed, .candidates = &contact->candidates,
        .marks = &contact->marks, .parents = &contact->parents, .zones = &contact->zones);
}

size_t ffx_gpu_contact_groups(const ffx_gpu *gpu, size_t vertex_count)
{
    const size_t share =
        ffx_gpu_is_accelerator(gpu) ? VERTICES_PER_GPU_GROUP : VERTICES_PER_CPU_GROUP;
    return min_z(vertex_count / share + 1, MOST_GROUPS);
}

static void run_passes(const ffx_gpu_cloths *cloths)
{
    const size_t groups = max_z(ffx_gpu_contact_groups(cloths->gpu, cloths->vertex_count), 2);
    uint32_t number = 0;
    for (; number < cloths->contact->wide_passes; number++)
        launch_pass(cloths, groups, number, false);
    launch_pass(cloths, 1, number, true);
}

/* Cloths that touch, or may share a liquid's body, take their substeps together. Whether they touch
 * is read at a step's start, and later known from the last interval. */
static ffx_status find_touching_members(ffx_gpu_cloths *cloths, const ffx_surroundings *around)
{
    const ffx_cloth_run *run = &cloths->group->run;
    ffx_gpu_contact *contact = cloths->contact;
    if (run->member_count < 2)
        return FFX_OK;
    if (run->members->cloth->advanced == 0) {
        ffx_cloth_report report;
        FFX_TRY(ffx_buffer_read(cloths->report, 0, sizeof report, &report));
        contact->touching = report.contact.touching;
    }
    const bool share_bodies = around && around->colliders && around->colliders->body_count > 0;
    for (size_t m = 0; m < run->member_count; m++)
        run->members[m].touches_others = contact->touching || share_bodies;
    return FFX_OK;
}

ffx_status ffx_gpu_contact_find(ffx_gpu_cloths *cloths, const ffx_surroundings *around)
{
    ffx_gpu_contact *contact = cloths->contact;
    if (cloths->group->run.member_count == 0)
        return FFX_OK;
    contact->has_searched = ffx_cloth_group_may_have_contacts(cloths->group, around);
    if (!contact->has_searched)
        return FFX_OK;
    contact->run.length = cloths->group->run.length;
    contact->run.is_taut = cloths->group->run.is_taut;
    if (contact->run.fresh)
        send_members(cloths);
    FFX_TRY(ffx_gpu_contact_find_with_obstacles(cloths, around, false));
    run_passes(cloths);
    contact->run.fresh = false;
    return find_touching_members(cloths, around);
}

ffx_status ffx_gpu_contact_correct(ffx_gpu_cloths *cloths, const ffx_surroundings *around)
{
    if (cloths->group->run.member_count == 0 || !cloths->contact->has_searched)
        return FFX_OK;
    FFX_TRY(ffx_gpu_contact_find_with_obstacles(cloths, around, true));
    run_passes(cloths);
    return FFX_OK;
}

static uint32_t enlarged(uint32_t capacity, uint32_t needed)
{
    return needed > capacity ? (uint32_t)min_z(2 * (size_t)needed, MOST_IN_A_LIST) : capacity;
}

static ffx_status grow_lists(ffx_gpu_cloths *cloths, ffx_gpu_capacities needed)
{
    const ffx_gpu_capacities old = cloths->contact->run.capacities;
    if (needed.contacts > MOST_IN_A_LIST || needed.candidates > MOST_IN_A_LIST ||
        needed.pairs > MOST_IN_A_LIST / FFX_LIST_ROWS * 8)
        return ffx_fail(
            FFX_ERROR_LIMIT,
            "the cloth is crushed or torn about so that the device cannot list its close "
            "parts; spread it out, slow it down or turn self_collision off");
    return reserve_lists(cloths->gpu, cloths->contact,
                         (ffx_gpu_capacities){enlarged(old.contacts, needed.contacts),
                                              enlarged(old.pairs, needed.pairs),
                                              enlarged(old.candidates, needed.candidates)});
}

ffx_status ffx_gpu_contact_check(ffx_gpu_cloths *cloths, const ffx_gpu_contact_report *report,
                                 bool *redo)
{
    ffx_gpu_contact *contact = cloths->contact;
    FFX_TRY(ffx_self_collision_check_crowding(&cloths->group->run, report->crowding));
    *redo = ffx_capacities_exceed(report->needed, contact->run.capacities);
    if (*redo)
        return grow_lists(cloths, report->needed);

    /* A launch that is not needed costs little, and a pass that is left to one work-group costs
     * much. */
    if (contact->wide_passes > 0)
        contact->wide_passes = (uint32_t)max_z(report->passes, contact->wide_passes * 7 / 8 + 1);
    if (contact->has_planes)
        FFX_SWAP(contact->checked_planes, contact->planes);
    contact->has_checked_planes = contact->has_planes;
    contact->has_planes = false;
    contact->touching = report->touching;
    for (size_t m = 0; m < contact->run.member_count && report->corrected; m++)
        ffx_cloth_slacken(cloths->group->run.members[m].cloth);
    cloths->group->is_rushed = report->zoned;
    return report->loaded ? ffx_gpu_contact_load_colliders(cloths) : FFX_OK;
}

void ffx_gpu_contact_rewind(ffx_gpu_cloths *cloths)
{
    ffx_gpu_contact *contact = cloths->contact;
    if (cloths->group->run.member_count == 0)
        return;
    /* Without `has_planes`, the check has already replaced the checked planes by those of the
     * interval's end, which are of no use after a rewind. */
    contact->has_checked_planes &= contact->has_planes;
    contact->has_planes = false;
    contact->run.fresh = true;
    const ffx_buffer unfinished[] = {contact->solver_state, contact->links, contact->bodies,
                                     contact->loads};
    for (size_t k = 0; k < FFX_COUNT_OF(unfinished); k++)
        ffx_buffer_zero(unfinished[k], 0, unfinished[k].bytes);
}
