#include "cloth/collision/contact_device.h"

#include "core/memory.h"

#include <string.h>

enum {
    /* Up to so many vertices, one group does a run sooner than a launch for each turn would. */
    MOST_VERTICES_OF_GPU_GROUP = 256,
    MOST_VERTICES_OF_CPU_GROUP = 4096,
    /* A vertex has several candidates and contacts, so a GPU gets more threads than vertices. */
    VERTICES_PER_GPU_GROUP = 32,
    VERTICES_PER_CPU_GROUP = 512,
    MOST_GROUPS = 4096,
    FIRST_WIDE_PASSES = 8,
    MOST_IN_A_LIST = 1 << 28 /* Counts may run on to eight times as many. */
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
static ffx_status reserve_lists(ffx_gpu *gpu, ffx_gpu_contact *own, ffx_gpu_capacities least)
{
    const ffx_gpu_capacities old = own->run.capacities;
    const size_t contacts = max_z(old.contacts, least.contacts);
    const size_t pairs = max_z(old.pairs, least.pairs);
    const size_t candidates = max_z(old.candidates, least.candidates);
    FFX_TRY(RESERVE_ALL(gpu, {&own->items, contacts * sizeof(ffx_gpu_contact_item)},
                        {&own->pairs, pairs * sizeof(ffx_gpu_pair)},
                        {&own->renewed, pairs * sizeof(uint32_t)},
                        {&own->candidates, candidates * sizeof(ffx_gpu_candidate)}));
    own->run.capacities =
        (ffx_gpu_capacities){(uint32_t)contacts, (uint32_t)pairs, (uint32_t)candidates};
    return FFX_OK;
}

/* The lists start with enough for cloth that has no more than a few wrinkles. */
static ffx_status reserve(ffx_gpu *gpu, ffx_gpu_contact *own, totals all)
{
    const size_t word = sizeof(uint32_t), records = all.vertices * sizeof(ffx_vec4);
    const uint32_t patches = own->run.patch_count, members = own->run.member_count;
    FFX_TRY(RESERVE_ALL(gpu, {&own->members, members * sizeof(ffx_gpu_member)},
                        {&own->edges, all.edges * sizeof(ffx_cloth_edge)},
                        {&own->solver_state, sizeof(ffx_gpu_contact_state)}, {&own->trial, records},
                        {&own->links, all.vertices * sizeof(ffx_gpu_links)}));
    if (patches > 0)
        FFX_TRY(RESERVE_ALL(
            gpu, {&own->rest, records}, {&own->triangles, all.triangles * sizeof(ffx_triangle)},
            {&own->ring_starts, (all.vertices + members) * word},
            {&own->ring_corners, 3 * all.triangles * word},
            {&own->patches, patches * sizeof(ffx_patch)}, {&own->last_start, records},
            {&own->drift, records}, {&own->states, patches * sizeof(ffx_gpu_patch_state)},
            {&own->clusters, (patches / FFX_CLUSTER_PATCHES + 1) * sizeof(ffx_box)},
            {&own->parents, all.vertices * word},
            {&own->zones, all.vertices * sizeof(ffx_gpu_zone)}));
    return reserve_lists(gpu, own,
                         (ffx_gpu_capacities){own->run.vertex_count, 16 * patches, 64 * patches});
}

static totals plan_step(ffx_gpu_contact_run *plan, const ffx_cloth_run *run)
{
    totals all = {0};
    double mass = 0;
    plan->shallow = INFINITY;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        all = add_member(all, cloth);
        mass += (double)cloth->config.areal_density * cloth->patches.width * cloth->patches.width;
        plan->shallow = min_f(FFX_DEEP_CONTACT * run->members[m].thickness, plan->shallow);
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
    ffx_gpu_contact *own = cloths->contact;
    const ffx_gpu_contact_run before = own->run;
    const totals all = plan_step(&own->run, run);
    if (own->run.patch_count != before.patch_count)
        own->version = 0;
    const size_t most =
        ffx_gpu_is_real(cloths->gpu) ? MOST_VERTICES_OF_GPU_GROUP : MOST_VERTICES_OF_CPU_GROUP;
    if (own->run.vertex_count != before.vertex_count)
        own->wide_passes = all.vertices > most ? FIRST_WIDE_PASSES : 0;
    own->has_checked_planes = own->has_planes = false;
    FFX_TRY(FFX_RESERVE(run->context, own->sent_members, run->member_count));
    return reserve(cloths->gpu, own, all);
}

void ffx_gpu_contact_free(ffx_gpu_contact *own)
{
    if (!own)
        return;
    FFX_FREE_BUFFERS(&own->edges, &own->rest, &own->triangles, &own->ring_starts,
                     &own->ring_corners, &own->patches, &own->members, &own->solver_state,
                     &own->trial, &own->items, &own->links, &own->last_start, &own->drift,
                     &own->states, &own->clusters, &own->pairs, &own->renewed, &own->candidates,
                     &own->parents, &own->zones, &own->bodies, &own->loads, &own->checked_planes,
                     &own->planes);
    ffx_free(own->sent_members);
    ffx_free(own->received_loads);
    ffx_free(own);
}

#define WRITE(buffer, first, count, from)                                                          \
    ffx_buffer_write(buffer, (first) * sizeof *(from), (count) * sizeof *(from), from)

static void send_tables(const ffx_gpu_contact *own, const ffx_cloth *cloth, size_t member,
                        totals at)
{
    const ffx_cloth_topology *topology = &cloth->topology;
    WRITE(own->edges, at.edges, topology->edge_count, topology->edges);
    if (own->run.patch_count == 0)
        return;
    WRITE(own->rest, 4 * at.vertices, 4 * cloth->vertex_count, cloth->patches.rest);
    WRITE(own->triangles, at.triangles, topology->triangle_count, topology->triangles);
    WRITE(own->ring_starts, at.vertices + member, cloth->vertex_count + 1, topology->corners.start);
    WRITE(own->ring_corners, 3 * at.triangles, 3 * topology->triangle_count,
          topology->corners.order);
    WRITE(own->patches, at.patches, cloth->patches.count, cloth->patches.items);
}

/* Writes only what has changed. */
static void send_members(ffx_gpu_cloths *cloths)
{
    ffx_gpu_contact *own = cloths->contact;
    const bool known = own->version == cloths->version;
    totals at = {0};
    for (size_t m = 0; m < own->run.member_count; m++) {
        const ffx_cloth_member *member = &cloths->group->run.members[m];
        const ffx_cloth *cloth = member->cloth;
        const ffx_gpu_member described = {member->first,          (uint32_t)at.patches,
                                          (uint32_t)at.triangles, cloth->config.self_collision,
                                          member->thickness,      cloth->patches.mean_edge,
                                          cloth->config.friction, cloth->config.layer_friction};
        if (!known)
            send_tables(own, cloth, m, at);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other bits only cost a write. */
        if (!known || memcmp(&described, own->sent_members + m, sizeof described) != 0)
            WRITE(own->members, m, 1, &described);
        own->sent_members[m] = described;
        at = add_member(at, cloth);
    }
    own->version = cloths->version;
}

ffx_cloth_contacts_args ffx_gpu_contact_args(const ffx_gpu_cloths *cloths)
{
    const ffx_gpu_contact *own = cloths->contact;
    return (ffx_cloth_contacts_args){.solver_state = &own->solver_state,
                                     .members = &own->members,
                                     .start = &cloths->start,
                                     .position = &cloths->position,
                                     .items = &own->items,
                                     .links = &own->links,
                                     .bodies = &own->bodies,
                                     .loads = &own->loads};
}

static void launch_pass(const ffx_gpu_cloths *cloths, size_t groups, uint32_t number, bool last)
{
    const ffx_gpu_contact *own = cloths->contact;
    FFX_LAUNCH_KERNEL_GROUPS(
        cloths->gpu, run_passes, groups, FFX_THREADS,
        .cloth_contacts = ffx_gpu_contact_args(cloths), .number = number, .to_the_end = last,
        .run = own->run, .report = &cloths->report, .velocity = &cloths->velocity,
        .reaction = &cloths->reaction, .trial = &own->trial, .last_start = &own->last_start,
        .drift = &own->drift, .rest = &own->rest, .triangles = &own->triangles,
        .ring_starts = &own->ring_starts, .ring_corners = &own->ring_corners,
        .patches = &own->patches, .states = &own->states, .clusters = &own->clusters,
        .pairs = &own->pairs, .renewed = &own->renewed, .candidates = &own->candidates,
        .parents = &own->parents, .zones = &own->zones);
}

size_t ffx_gpu_contact_groups(const ffx_gpu *gpu, size_t vertex_count)
{
    const size_t share = ffx_gpu_is_real(gpu) ? VERTICES_PER_GPU_GROUP : VERTICES_PER_CPU_GROUP;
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

static bool has_walls(ffx_box room)
{
    bool any = false;
    for (int axis = 0; axis < 3; axis++)
        any |= isfinite(v3_get(room.lower, axis)) || isfinite(v3_get(room.upper, axis));
    return any;
}

ffx_status ffx_gpu_contact_correct(ffx_gpu_cloths *cloths, ffx_interval time,
                                   const ffx_surroundings *around)
{
    if (cloths->group->run.member_count == 0)
        return FFX_OK;
    ffx_gpu_contact_run *run = &cloths->contact->run;
    run->length = (float)(time.end - time.begin);
    run->has_walls = around && has_walls(around->room);
    if (run->has_walls)
        run->room = around->room;
    if (run->fresh)
        send_members(cloths);
    FFX_TRY(ffx_gpu_contact_find_with_colliders(cloths, time, around));
    if (run->patch_count > 0 || run->body_count > 0 || run->has_walls)
        run_passes(cloths);
    run->fresh = false;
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
    ffx_gpu_contact *own = cloths->contact;
    FFX_TRY(ffx_self_collision_check_crowding(&cloths->group->run, report->crowding));
    *redo = ffx_capacities_exceed(report->needed, own->run.capacities);
    if (*redo)
        return grow_lists(cloths, report->needed);

    /* A turn that is not needed costs little, and one that is left to a single group much. */
    if (own->wide_passes > 0)
        own->wide_passes = (uint32_t)max_z(report->passes, own->wide_passes * 7 / 8 + 1);
    if (own->has_planes)
        FFX_SWAP(own->checked_planes, own->planes);
    own->has_checked_planes = own->has_planes;
    own->has_planes = false;
    ffx_cloth_group_choose_run_length(cloths->group, report->needed.contacts > 0,
                                      ffx_peak_value(report->deepest));
    return report->loaded ? ffx_gpu_contact_load_colliders(cloths) : FFX_OK;
}

void ffx_gpu_contact_rewind(ffx_gpu_cloths *cloths)
{
    ffx_gpu_contact *own = cloths->contact;
    if (cloths->group->run.member_count == 0)
        return;
    own->has_checked_planes &=
        own->has_planes; /* Or else the check has already moved on to the stretch's end. */
    own->has_planes = false;
    own->run.fresh = true;
    const ffx_buffer unfinished[] = {own->solver_state, own->links, own->bodies, own->loads};
    for (size_t k = 0; k < FFX_COUNT_OF(unfinished); k++)
        ffx_buffer_zero(unfinished[k], 0, unfinished[k].bytes);
}
