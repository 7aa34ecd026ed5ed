/* The device's passes of cloth/group.h. */
#include "cloth/group_device.h"

#include "cloth/cloth_device.h"
#include "cloth/collision/contact_device.h"
#include "cloth/dynamics/run.h"
#include "core/memory.h"

static uint32_t member_count(const ffx_gpu_cloths *cloths)
{
    return (uint32_t)cloths->group->run.member_count;
}

static ffx_cloth *cloth_of(const ffx_gpu_cloths *cloths, size_t member)
{
    return cloths->group->run.members[member].cloth;
}

/* Members */

static bool knows_members(const ffx_gpu_cloths *cloths)
{
    bool same = cloths->version > 0 && cloths->known_count == member_count(cloths);
    for (size_t m = 0; same && m < cloths->known_count; m++)
        same = cloths->known[m] == cloth_of(cloths, m)->mirror->serial;
    return same;
}

static void list_triangles(const ffx_gpu_cloths *cloths, ffx_triangle *next)
{
    for (size_t m = 0; m < member_count(cloths); m++) {
        const ffx_cloth_topology *topology = &cloth_of(cloths, m)->topology;
        const uint32_t first = cloths->group->run.members[m].first;
        for (size_t t = 0; t < topology->triangle_count; t++) {
            const ffx_triangle face = topology->triangles[t];
            *next++ = (ffx_triangle){first + face.a, first + face.b, first + face.c};
        }
    }
}

static ffx_status upload_triangles(ffx_gpu_cloths *cloths)
{
    cloths->triangle_count = 0;
    for (size_t m = 0; m < member_count(cloths); m++)
        cloths->triangle_count += (uint32_t)cloth_of(cloths, m)->topology.triangle_count;
    ffx_triangle *triangles = NULL;
    FFX_TRY(FFX_RESERVE(cloths->group->run.context, triangles, cloths->triangle_count));
    list_triangles(cloths, triangles);
    const ffx_status status = ffx_buffer_upload(
        cloths->gpu, &cloths->triangles, cloths->triangle_count * sizeof *triangles, triangles);
    ffx_free(triangles);
    return status;
}

static ffx_status learn_members(ffx_gpu_cloths *cloths)
{
    const ffx_cloth_run *run = &cloths->group->run;
    cloths->known_count = SIZE_MAX; /* Matches no group, in case a call below fails. */
    cloths->vertex_count = (uint32_t)run->vertex_count;
    ffx_buffer *const arrays[] = {&cloths->position, &cloths->velocity,        &cloths->reaction,
                                  &cloths->start,    &cloths->marked_position, NULL};
    for (size_t k = 0; arrays[k]; k++)
        FFX_TRY(ffx_buffer_reserve(cloths->gpu, arrays[k], run->vertex_count * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &cloths->substep,
                               2 * run->vertex_count * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &cloths->report, sizeof(ffx_cloth_report)));
    FFX_TRY(upload_triangles(cloths));
    FFX_TRY(FFX_RESERVE(run->context, cloths->known, run->member_count));
    for (size_t m = 0; m < run->member_count; m++)
        cloths->known[m] = cloth_of(cloths, m)->mirror->serial;
    cloths->known_count = run->member_count;
    cloths->version++;
    return FFX_OK;
}

static ffx_status reserve_buffers(ffx_cloth_group *group)
{
    FFX_TRY(FFX_RESERVE(group->run.context, group->device, 1));
    ffx_gpu_cloths *cloths = group->device;
    cloths->gpu = group->run.context->gpu;
    cloths->group = group;
    if (!knows_members(cloths))
        FFX_TRY(learn_members(cloths));
    return ffx_gpu_contact_begin_step(cloths);
}

static ffx_status reserve(ffx_cloth_group *group)
{
    ffx_gpu *gpu = group->run.context->gpu;
    FFX_TRY(ffx_gpu_enter(gpu));
    return ffx_gpu_leave(gpu, reserve_buffers(group));
}

void ffx_gpu_cloths_free(ffx_gpu_cloths *cloths)
{
    FFX_FREE_BUFFERS(&cloths->position, &cloths->velocity, &cloths->reaction, &cloths->start,
                     &cloths->marked_position, &cloths->substep, &cloths->triangles,
                     &cloths->report);
    ffx_gpu_contact_free(cloths->contact);
    ffx_free(cloths->known);
    ffx_free(cloths);
}

/* Passes. Each times its kernels under the cloths' stages, then restores the caller's timer. */

static ffx_status upload_members(ffx_cloth_group *group)
{
    FFX_TRY(reserve_buffers(group));
    FFX_TRY(ffx_gpu_contact_send_ties(group->device));
    for (size_t m = 0; m < group->run.member_count; m++)
        FFX_TRY(ffx_gpu_cloth_upload(group->run.members[m].cloth->mirror));
    return FFX_OK;
}

static ffx_status begin_step(ffx_cloth_group *group)
{
    ffx_gpu *gpu = group->run.context->gpu;
    FFX_TRY(ffx_gpu_enter(gpu));
    const ffx_status status = upload_members(group);
    if (status != FFX_OK)
        return ffx_gpu_leave(gpu, status);
    double *callers_stage = ffx_gpu_set_timer(gpu, NULL);
    for (uint32_t m = 0; m < group->run.member_count; m++)
        ffx_gpu_cloth_begin_step(group->device, m);
    ffx_gpu_set_timer(gpu, callers_stage);
    group->device->contact_seconds = 0;
    return FFX_OK;
}

static void mark_members(ffx_gpu_cloths *cloths, bool finds_strain)
{
    double *callers_stage = ffx_gpu_set_timer(cloths->gpu, NULL);
    for (uint32_t m = 0; m < member_count(cloths); m++)
        ffx_gpu_cloth_mark(cloths, m, finds_strain);
    ffx_gpu_set_timer(cloths->gpu, callers_stage);
}

static void mark(ffx_cloth_group *group)
{
    mark_members(group->device, false);
}

static void rewind_to_mark(ffx_cloth_group *group)
{
    ffx_gpu_cloths *cloths = group->device;
    double *callers_stage = ffx_gpu_set_timer(cloths->gpu, NULL);
    for (uint32_t m = 0; m < member_count(cloths); m++)
        ffx_gpu_cloth_rewind(cloths, m);
    ffx_gpu_set_timer(cloths->gpu, callers_stage);
    ffx_gpu_contact_rewind(cloths);
}

static ffx_status find_contacts(ffx_cloth_group *group, const ffx_surroundings *around)
{
    ffx_gpu_cloths *cloths = group->device;
    double *callers_stage = ffx_gpu_set_timer(cloths->gpu, NULL);
    for (uint32_t m = 0; m < member_count(cloths); m++)
        ffx_gpu_cloth_update_pins(cloths, m);
    ffx_gpu_set_timer(cloths->gpu, &cloths->contact_seconds);
    const ffx_status status = ffx_gpu_contact_find(cloths, around);
    ffx_gpu_set_timer(cloths->gpu, callers_stage);
    return status;
}

static ffx_status take_substeps(ffx_cloth_group *group, const void *force)
{
    ffx_gpu_cloths *cloths = group->device;
    double *callers_stage = ffx_gpu_set_timer(cloths->gpu, NULL);
    ffx_gpu_cloths_take_substeps(cloths, force);
    ffx_gpu_set_timer(cloths->gpu, callers_stage);
    return FFX_OK;
}

static ffx_status correct(ffx_cloth_group *group, const ffx_surroundings *around)
{
    ffx_gpu_cloths *cloths = group->device;
    double *callers_stage = ffx_gpu_set_timer(cloths->gpu, &cloths->contact_seconds);
    const ffx_status status = ffx_gpu_contact_correct(cloths, around);
    ffx_gpu_set_timer(cloths->gpu, callers_stage);
    return status;
}

static ffx_status check(ffx_cloth_group *group, bool *redo)
{
    ffx_gpu_cloths *cloths = group->device;
    if (member_count(cloths) == 0)
        return FFX_OK;
    ffx_cloth_report report;
    FFX_TRY(ffx_buffer_read(cloths->report, 0, sizeof report, &report));
    if (report.broken)
        return ffx_cloth_fail_unstable(group->marked_time,
                                       cloth_of(cloths, report.broken - 1)->mirror->substep);
    for (size_t m = 0; m < member_count(cloths); m++) {
        const ffx_ordered_float *both = report.overstrain[m % FFX_REPORTED_MEMBERS];
        const float last = max_f(ffx_from_ordered_float(both[1]), 0);
        const bool one_substep = group->run.members[m].plan.count == 1;
        if (group->time > group->marked_time)
            ffx_cloth_expect_overstrain(cloth_of(cloths, m), group->run.members[m].plan.bears_loads,
                                        one_substep ? last
                                                    : max_f(ffx_from_ordered_float(both[0]), 0),
                                        last, group->time - group->marked_time);
    }
    return ffx_gpu_contact_check(cloths, &report.contact, redo);
}

static ffx_status end_step(ffx_cloth_group *group)
{
    ffx_gpu_cloths *cloths = group->device;
    mark_members(cloths, true);
    ffx_status status = FFX_OK;
    for (size_t m = 0; m < member_count(cloths); m++) {
        ffx_cloth *cloth = cloth_of(cloths, m);
        const ffx_status read = ffx_gpu_cloth_read_summary(cloth->mirror);
        status = status != FFX_OK ? status : read;
        cloth->stages.seconds[FFX_CLOTH_STAGE_CONTACT] =
            cloths->contact_seconds / member_count(cloths);
    }
    return ffx_gpu_leave(cloths->gpu, status);
}

const ffx_cloth_passes ffx_cloth_device_passes = {
    .reserve = reserve,
    .begin_step = begin_step,
    .mark = mark,
    .rewind = rewind_to_mark,
    .find_contacts = find_contacts,
    .take_substeps = take_substeps,
    .correct = correct,
    .check = check,
    .end_step = end_step,
};

double ffx_gpu_cloths_seconds(const ffx_gpu_cloths *cloths)
{
    double seconds = 0;
    for (size_t m = 0; m < member_count(cloths); m++)
        for (int stage = 0; stage <= FFX_CLOTH_STAGE_CONTACT; stage++)
            seconds += cloth_of(cloths, m)->stages.seconds[stage];
    return seconds;
}
