/* The CPU's passes of cloth/group.h. They work on each cloth's own arrays. */
#include "cloth/group.h"
#include "core/memory.h"

typedef struct ffx_vertex_mark {
    ffx_vec3 position, velocity, reaction;
    double time_left; /* Seconds until the pin reaches its target. */
} ffx_vertex_mark;

static ffx_status reserve(ffx_cloth_group *group)
{
    ffx_cloth_run *run = &group->run;
    FFX_TRY(ffx_cloth_run_reserve(run));
    FFX_TRY(FFX_RESERVE(run->context, group->vertex_marks, run->vertex_count));
    FFX_TRY(ffx_cloth_team_reserve(&group->team, run));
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

/* Shares out the time since `start` among the members' stats for contact. */
static ffx_status charge_contact(const ffx_cloth_run *run, double start, ffx_status status)
{
    const double seconds = (ffx_clock() - start) / (double)run->member_count;
    for (size_t m = 0; m < run->member_count; m++)
        run->members[m].cloth->stages.seconds[FFX_CLOTH_STAGE_CONTACT] += seconds;
    return status;
}

static ffx_status find_contacts(ffx_cloth_group *group, const ffx_surroundings *around)
{
    ffx_cloth_run *run = &group->run;
    for (size_t m = 0; m < run->member_count; m++)
        ffx_cloth_update_pin_velocities(run->members[m].cloth, run->members[m].plan.duration);
    if (!ffx_cloth_group_may_have_contacts(group, around))
        return FFX_OK;
    const double start = ffx_clock();
    return charge_contact(run, start, ffx_cloth_find_contacts(&group->collisions, run, around));
}

static ffx_status take_substeps(ffx_cloth_group *group, const void *force)
{
    return ffx_cloth_take_substeps(&group->team, &group->run, force);
}

static ffx_status correct(ffx_cloth_group *group, const ffx_surroundings *around)
{
    ffx_cloth_run *run = &group->run;
    if (!ffx_cloth_group_may_have_contacts(group, around))
        return FFX_OK;
    const double start = ffx_clock();
    const ffx_status status = ffx_cloth_correct_run(&group->collisions, run, around);
    group->is_rushed |= group->collisions.search.has_zones;
    return charge_contact(run, start, status);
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
    .find_contacts = find_contacts,
    .take_substeps = take_substeps,
    .correct = correct,
    .end_step = end_step,
};
