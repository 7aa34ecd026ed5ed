/* The CPU's passes of cloth/group.h. They work on each cloth's own arrays. */
#include "cloth/dynamics/run.h"
#include "cloth/group.h"
#include "core/memory.h"
#include "math/wide.h"

#include <string.h>

typedef struct ffx_vertex_mark {
    ffx_vec3 position, velocity, reaction;
    double time_left; /* Seconds until the pin reaches its target. */
} ffx_vertex_mark;

static ffx_status reserve(ffx_cloth_group *group)
{
    ffx_cloth_run *run = &group->run;
    FFX_TRY(ffx_cloth_run_reserve(run));
    FFX_TRY(FFX_RESERVE(run->context, group->vertex_marks, run->vertex_count));
    return ffx_cloth_collisions_begin_step(&group->collisions, run);
}

static ffx_status begin_step(ffx_cloth_group *group)
{
    for (size_t m = 0; m < group->run.member_count; m++)
        FFX_TRY(ffx_cloth_write_access(group->run.members[m].cloth));
    FFX_TRY(reserve(group));
    for (size_t m = 0; m < group->run.member_count; m++)
        ffx_cloth_update_pin_velocities(group->run.members[m].cloth, 0);
    return FFX_OK;
}

static void mark(ffx_cloth_group *group)
{
    ffx_vertex_mark *marked = group->vertex_marks;
    for (size_t m = 0; m < group->run.member_count; m++) {
        const ffx_cloth *cloth = group->run.members[m].cloth;
        for (size_t i = 0; i < cloth->vertex_count; i++)
            *marked++ = (ffx_vertex_mark){cloth->position[i].xyz, cloth->velocity[i].xyz,
                                          cloth->reaction[i].xyz,
                                          cloth->pins_move ? cloth->pin_targets[i].time_left : 0};
    }
}

/* The CPU rewinds only after a failure, so residuals and the warm start are dropped, not saved. */
static void rewind_to_mark(ffx_cloth_group *group)
{
    ffx_cloth_collisions_forget(&group->collisions);
    const ffx_vertex_mark *marked = group->vertex_marks;
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = group->run.members[m].cloth;
        cloth->last_substep = 0;
        for (size_t i = 0; i < cloth->vertex_count; i++, marked++) {
            cloth->position[i].xyz = marked->position;
            cloth->velocity[i].xyz = marked->velocity;
            cloth->reaction[i].xyz = marked->reaction;
            cloth->pin_targets[i].time_left = marked->time_left;
            cloth->residual[i].xyz = v3_all(0);
        }
    }
}

/* Takes a member through a run, and records its vertices' starts and motions for the collisions. */
static ffx_status integrate(ffx_cloth_group *group, uint32_t member, ffx_substep_plan plan,
                            const void *force)
{
    ffx_cloth *cloth = group->run.members[member].cloth;
    const size_t first = group->run.members[member].first;
    ffx_vec4 *start = group->run.start + first, *motion = group->run.motion + first;
    memcpy(start, cloth->position, cloth->vertex_count * sizeof *start);
    FFX_TRY(ffx_cloth_integrate(cloth, plan, force ? (const ffx_vec3 *)force + first : NULL));
    for (size_t i = 0; i < cloth->vertex_count; i++)
        quad_store(&motion[i].xyz.x,
                   quad_load(&cloth->position[i].xyz.x) - quad_load(&start[i].xyz.x));
    return FFX_OK;
}

static ffx_status collide(ffx_cloth_group *group, ffx_time_span time,
                          const ffx_surroundings *around)
{
    ffx_cloth_run *run = &group->run;
    const double start = ffx_clock();
    ffx_collision_summary found;
    const ffx_status status = ffx_cloth_collide(&group->collisions, run, time, around, &found);
    if (status == FFX_OK)
        ffx_cloth_group_choose_run_length(group, found.in_contact, found.deepest);
    const double seconds = (ffx_clock() - start) / (double)run->member_count;
    for (size_t m = 0; m < run->member_count; m++)
        run->members[m].cloth->stages.seconds[FFX_CLOTH_STAGE_CONTACT] += seconds;
    return status;
}

static ffx_status end_step(ffx_cloth_group *group)
{
    for (size_t m = 0; m < group->run.member_count; m++)
        ffx_cloth_collect_reactions(group->run.members[m].cloth);
    return FFX_OK;
}

const ffx_cloth_passes ffx_cloth_cpu_passes = {
    .reserve = reserve,
    .begin_step = begin_step,
    .mark = mark,
    .rewind = rewind_to_mark,
    .integrate = integrate,
    .collide = collide,
    .end_step = end_step,
};
