#include "cloth/group_device.h"

#include "cloth/cloth_device.h"
#include "cloth/collision/contact_device.h"
#include "cloth/device.h"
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
    cloths->known_count = SIZE_MAX; /* Until all has succeeded. */
    cloths->vertex_count = (uint32_t)run->vertex_count;
    ffx_buffer *const arrays[] = {&cloths->position, &cloths->velocity,        &cloths->reaction,
                                  &cloths->start,    &cloths->marked_position, NULL};
    for (size_t k = 0; arrays[k]; k++)
        FFX_TRY(ffx_buffer_reserve(cloths->gpu, arrays[k], run->vertex_count * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(cloths->gpu, &cloths->report, sizeof(ffx_cloth_report)));
    FFX_TRY(upload_triangles(cloths));
    FFX_TRY(FFX_RESERVE(run->context, cloths->known, run->member_count));
    for (size_t m = 0; m < run->member_count; m++)
        cloths->known[m] = cloth_of(cloths, m)->mirror->serial;
    cloths->known_count = run->member_count;
    cloths->version++;
    return FFX_OK;
}

ffx_status ffx_gpu_cloths_reserve(ffx_cloth_group *group)
{
    FFX_TRY(FFX_RESERVE(group->run.context, group->device, 1));
    ffx_gpu_cloths *cloths = group->device;
    cloths->gpu = group->run.context->gpu;
    cloths->group = group;
    if (!knows_members(cloths))
        FFX_TRY(learn_members(cloths));
    return ffx_gpu_contact_begin_step(cloths);
}

void ffx_gpu_cloths_free(ffx_gpu_cloths *cloths)
{
    if (!cloths)
        return;
    FFX_FREE_BUFFERS(&cloths->position, &cloths->velocity, &cloths->reaction, &cloths->start,
                     &cloths->marked_position, &cloths->triangles, &cloths->report);
    ffx_gpu_contact_free(cloths->contact);
    ffx_free(cloths->known);
    ffx_free(cloths);
}

/* Steps */

/* The times that the device adds up belong to the cloths, and the caller's stage goes on after. */
static void mark_members(ffx_gpu_cloths *cloths, bool finds_strain)
{
    double *charged = ffx_gpu_charge(cloths->gpu, NULL);
    for (uint32_t m = 0; m < member_count(cloths); m++)
        ffx_gpu_cloth_mark(cloths, m, finds_strain);
    ffx_gpu_charge(cloths->gpu, charged);
    cloths->marked_time = cloths->group->time;
}

ffx_status ffx_gpu_cloths_begin_step(ffx_cloth_group *group, double dt)
{
    for (size_t m = 0; m < group->run.member_count; m++)
        ffx_cloth_open_step(group->run.members[m].cloth);
    FFX_TRY(ffx_gpu_cloths_reserve(group));
    ffx_gpu_cloths *cloths = group->device;
    for (size_t m = 0; m < member_count(cloths); m++)
        FFX_TRY(ffx_gpu_cloth_update(cloth_of(cloths, m)->mirror));
    const ffx_status status = ffx_cloth_group_open_step(group, dt);
    if (status != FFX_OK) {
        ffx_cloth_group_end_step(group);
        return status;
    }
    double *charged = ffx_gpu_charge(cloths->gpu, NULL);
    for (uint32_t m = 0; m < member_count(cloths); m++)
        ffx_gpu_cloth_enter(cloths, m);
    ffx_gpu_charge(cloths->gpu, charged);
    cloths->marked_time = cloths->contact_seconds = 0;
    return FFX_OK;
}

void ffx_gpu_cloths_mark(ffx_gpu_cloths *cloths)
{
    mark_members(cloths, false);
}

void ffx_gpu_cloths_rewind(ffx_gpu_cloths *cloths)
{
    double *charged = ffx_gpu_charge(cloths->gpu, NULL);
    for (uint32_t m = 0; m < member_count(cloths); m++)
        ffx_gpu_cloth_rewind(cloths, m);
    ffx_gpu_charge(cloths->gpu, charged);
    ffx_gpu_contact_rewind(cloths);
    ffx_cloth_group_rewind(cloths->group, cloths->marked_time);
}

static ffx_status make_run(ffx_gpu_cloths *cloths, ffx_interval time, const ffx_buffer *force,
                           const ffx_surroundings *around)
{
    for (uint32_t m = 0; m < member_count(cloths); m++) {
        FFX_TRY(ffx_cloth_check_substep_count(cloth_of(cloths, m), time.end - time.begin));
        ffx_gpu_cloth_run(cloths, m, time.end - time.begin, force);
    }
    ffx_gpu_charge(cloths->gpu, &cloths->contact_seconds);
    return ffx_gpu_contact_correct(cloths, time, around);
}

ffx_status ffx_gpu_cloths_advance(ffx_gpu_cloths *cloths, double dt, const ffx_buffer *force,
                                  const ffx_surroundings *around)
{
    if (!(dt > 0))
        return FFX_OK;
    ffx_cloth_group_place_colliders(cloths->group, dt);
    double *charged = ffx_gpu_charge(cloths->gpu, NULL);
    ffx_status status = FFX_OK;
    for (ffx_interval time = {0}; time.end < dt && status == FFX_OK;) {
        time = ffx_cloth_group_next_run(cloths->group, time.end, dt);
        status = make_run(cloths, time, force, around);
    }
    ffx_gpu_charge(cloths->gpu, charged);
    cloths->group->time += dt;
    return status;
}

ffx_status ffx_gpu_cloths_check(ffx_gpu_cloths *cloths, bool *redo)
{
    *redo = false;
    if (member_count(cloths) == 0)
        return FFX_OK;
    ffx_cloth_report report;
    FFX_TRY(ffx_buffer_read(cloths->report, 0, sizeof report, &report));
    if (report.broken)
        return ffx_cloth_fail_unstable(cloths->marked_time,
                                    cloth_of(cloths, report.broken - 1)->mirror->substep);
    return ffx_gpu_contact_check(cloths, &report.contact, redo);
}

ffx_status ffx_gpu_cloths_end_step(ffx_gpu_cloths *cloths)
{
    mark_members(cloths, true);
    ffx_cloth_group_end_step(cloths->group);
    ffx_status status = FFX_OK;
    for (size_t m = 0; m < member_count(cloths); m++) {
        ffx_cloth *cloth = cloth_of(cloths, m);
        const ffx_status closed = ffx_gpu_cloth_close_step(cloth->mirror);
        status = status != FFX_OK ? status : closed;
        cloth->stages.seconds[FFX_CLOTH_STAGE_CONTACT] =
            cloths->contact_seconds / member_count(cloths);
    }
    return status;
}

double ffx_gpu_cloths_seconds(const ffx_gpu_cloths *cloths)
{
    double seconds = 0;
    for (size_t m = 0; m < member_count(cloths); m++)
        for (int stage = 0; stage <= FFX_CLOTH_STAGE_CONTACT; stage++)
            seconds += cloth_of(cloths, m)->stages.seconds[stage];
    return seconds;
}

/* Alone */

static ffx_status take_stretch(ffx_gpu_cloths *cloths, double length)
{
    ffx_status status = FFX_OK;
    for (bool redo = true; redo && status == FFX_OK;) {
        status = ffx_gpu_cloths_advance(cloths, length, NULL, NULL);
        if (status == FFX_OK)
            status = ffx_gpu_cloths_check(cloths, &redo);
        if (status != FFX_OK || redo)
            ffx_gpu_cloths_rewind(cloths);
    }
    return status;
}

static ffx_status advance_alone(ffx_gpu_cloths *cloths, double dt)
{
    ffx_substeps *time = &cloths->group->progress;
    for (; time->done < dt; ffx_substeps_complete(time)) {
        if (time->count > 0)
            ffx_gpu_cloths_mark(cloths);
        FFX_TRY(ffx_substeps_next(cloths->group->run.context, time, FFX_FREE_RUN, 0));
        FFX_TRY(take_stretch(cloths, time->length));
    }
    for (size_t m = 0; m < member_count(cloths); m++)
        cloth_of(cloths, m)->advanced = dt; /* Without the rounding of a sum. */
    return FFX_OK;
}

static ffx_status step_alone(ffx_cloth_group *group, double dt)
{
    FFX_TRY(ffx_gpu_cloths_begin_step(group, dt));
    const ffx_status status = advance_alone(group->device, dt);
    const ffx_status ended = ffx_gpu_cloths_end_step(group->device);
    return status != FFX_OK ? status : ended;
}

ffx_status ffx_gpu_cloths_step(ffx_cloth_group *group, double dt)
{
    ffx_gpu *gpu = group->run.context->gpu;
    FFX_TRY(ffx_gpu_enter(gpu));
    return ffx_gpu_leave(gpu, step_alone(group, dt));
}
