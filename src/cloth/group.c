/* The schedule of cloth, for the CPU and the device alike. take_run is the algorithm. */
#include "cloth/group.h"

#include "cloth/dynamics/run.h"
#include "cloth/group_device.h"
#include "cloth/ties/jumps.h"
#include "core/memory.h"

#include <string.h>

/* The longest run after one that ended in impact zones, in seconds. A zone stops some vertices
 * while their neighbours fly on, so in long runs the strain would grow from one to the next. */
#define RUSHED_RUN 0.0005

void ffx_cloth_group_clear(ffx_cloth_group *group, ffx_context *context)
{
    group->run.context = context;
    group->run.member_count = group->run.vertex_count = 0;
}

ffx_status ffx_cloth_group_add(ffx_cloth_group *group, ffx_cloth *cloth)
{
    ffx_cloth_run *run = &group->run;
    const float thickness = ffx_cloth_thickness(cloth);
    FFX_TRY(FFX_GROW(run->context, run->members, run->member_count + 1));
    run->members[run->member_count++] = (ffx_cloth_member){
        .cloth = cloth, .first = (uint32_t)run->vertex_count, .thickness = thickness};
    run->thickness = run->member_count > 1 ? min_f(thickness, run->thickness) : thickness;
    run->vertex_count += cloth->vertex_count;
    return FFX_OK;
}

void ffx_cloth_group_spread_out(const ffx_cloth_group *group, ffx_vec4 *positions)
{
    const ffx_cloth_run *run = &group->run;
    float reach = 0;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        ffx_vec4 *own = positions + run->members[m].first;
        memcpy(own, cloth->patches.rest, cloth->vertex_count * sizeof *own);
        for (size_t i = 0; i < cloth->vertex_count; i++)
            reach = max_f(v3_distance(own[i].xyz, positions->xyz), reach);
    }
    for (size_t m = 1; m < run->member_count; m++)
        for (size_t i = 0; i < run->members[m].cloth->vertex_count; i++)
            positions[run->members[m].first + i].xyz.x += 4 * reach * (float)m;
}

static ffx_cloth *cloth_of(const ffx_cloth_group *group, size_t member)
{
    return group->run.members[member].cloth;
}

static const ffx_cloth_passes *passes_of_context(const ffx_cloth_group *group)
{
    return FFX_IF_DEVICE(group->run.context->gpu, &ffx_cloth_device_passes, &ffx_cloth_cpu_passes);
}

ffx_status ffx_cloth_group_reserve(ffx_cloth_group *group)
{
    return passes_of_context(group)->reserve(group);
}

void ffx_cloth_group_free(ffx_cloth_group *group)
{
    ffx_cloth_run_free(&group->run);
    ffx_cloth_collisions_free(&group->collisions);
    ffx_cloth_team_free(&group->team);
    ffx_free(group->vertex_marks);
    FFX_IF_DEVICE(group->device, ffx_gpu_cloths_free(group->device), (void)0);
}

/* Runs */

bool ffx_cloth_group_may_have_contacts(const ffx_cloth_group *group, const ffx_surroundings *around)
{
    if (around || group->run.member_count != 1)
        return group->run.member_count > 0;
    const ffx_cloth *only = cloth_of(group, 0);
    return only->colliders.count > 0 || only->config.self_collision || only->ties.skin.to ||
           only->ties.stitch_count > 0;
}

/* Moves the cloths' own colliders to the end of a run of `duration` seconds. */
static void move_colliders(ffx_cloth_group *group, double duration, double end)
{
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        ffx_colliders_apply_gravity(&cloth->colliders, cloth->config.gravity, duration);
        ffx_colliders_place(&cloth->colliders, end);
    }
}

static ffx_status begin_run(ffx_cloth_group *group, double duration, double end)
{
    ffx_cloth_run *run = &group->run;
    run->length = (float)duration;
    run->step = (float)group->progress.total;
    run->step_fraction = (float)(end / group->progress.total);
    run->contact_count = run->obstacle_count = 0;
    run->is_taut = false;
    for (ffx_cloth_member *member = run->members; member < run->members + run->member_count;
         member++) {
        FFX_TRY(ffx_cloth_check_substep_count(member->cloth, duration));
        member->plan.duration = duration;
        run->is_taut |= ffx_cloth_is_taut(member->cloth);
        member->touches_others = member->has_strayed = member->body_has_strayed = false;
    }
    move_colliders(group, duration, end);
    return FFX_OK;
}

/* The members that touch others all take the shortest substeps that one of them needs. */
static void plan_substeps(ffx_cloth_run *run, double duration, bool in_liquid)
{
    ffx_cloth_member *const end = run->members + run->member_count;
    uint32_t together = 1;
    for (ffx_cloth_member *member = run->members; member < end; member++) {
        const bool touches = member->touches_others;
        member->plan.count =
            ffx_cloth_count_substeps(member->cloth, duration, in_liquid || touches);
        together = touches && member->plan.count > together ? member->plan.count : together;
    }
    for (ffx_cloth_member *member = run->members; member < end; member++)
        member->plan =
            ffx_cloth_plan_substeps(member->cloth, duration, in_liquid || member->touches_others,
                                    member->touches_others ? together : member->plan.count);
}

static void count_run(const ffx_cloth_member *member)
{
    ffx_cloth *cloth = member->cloth;
    cloth->last_substep = cloth->config.method == FFX_CLOTH_XPBD ? member->plan.length : 0;
    cloth->substeps += member->plan.count;
    cloth->advanced += member->plan.duration;
}

/* Takes a run of `duration` seconds, which ends `end` seconds into the step. */
static ffx_status take_run(ffx_cloth_group *group, double duration, double end, const void *force,
                           const ffx_surroundings *around)
{
    FFX_TRY(begin_run(group, duration, end));
    FFX_TRY(group->passes->find_contacts(group, around));
    plan_substeps(&group->run, duration, around != NULL);
    FFX_TRY(group->passes->take_substeps(group, force));
    for (size_t m = 0; m < group->run.member_count; m++)
        count_run(&group->run.members[m]);
    return group->passes->correct(group, around);
}

static double longest_run_under_loads(const ffx_cloth_group *group)
{
    double longest = FFX_CLOTH_LONGEST_RUN;
    for (size_t m = 0; m < group->run.member_count; m++)
        longest = fmin(ffx_cloth_longest_run(cloth_of(group, m)), longest);
    return longest;
}

ffx_status ffx_cloth_group_advance(ffx_cloth_group *group, double dt, const void *force,
                                   const ffx_surroundings *around)
{
    if (!(dt > 0))
        return FFX_OK;
    const double longest =
        fmin(longest_run_under_loads(group), group->is_rushed ? RUSHED_RUN : FFX_CLOTH_LONGEST_RUN);
    group->is_rushed = false;
    const double runs = fmax(ceil(dt / longest - 1e-5), 1);
    ffx_surroundings now = around ? *around : (ffx_surroundings){0};
    for (size_t k = 1; (double)k <= runs; k++) {
        const double end = group->time + dt * ((double)k / runs);
        FFX_TRY(take_run(group, dt / runs, end, force, around ? &now : NULL));
        now.elapsed += dt / runs;
    }
    group->time += dt;
    return FFX_OK;
}

/* Intervals */

void ffx_cloth_group_mark(ffx_cloth_group *group)
{
    group->marked_time = group->time;
    group->was_rushed = group->is_rushed;
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        cloth->mark = (ffx_cloth_mark){.advanced = cloth->advanced,
                                       .substeps = cloth->substeps,
                                       .last_substep = cloth->last_substep,
                                       .overstrain = cloth->overstrain,
                                       .knee_shift = cloth->knee_shift,
                                       .pins_move = cloth->pins_move};
        memcpy(cloth->mark.pin_impulse, cloth->pin_impulse, sizeof cloth->pin_impulse);
    }
    group->passes->mark(group);
}

void ffx_cloth_group_rewind(ffx_cloth_group *group)
{
    group->time = group->marked_time;
    group->is_rushed = group->was_rushed;
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        cloth->advanced = cloth->mark.advanced;
        cloth->substeps = cloth->mark.substeps;
        cloth->last_substep = cloth->mark.last_substep;
        cloth->overstrain = cloth->mark.overstrain;
        cloth->knee_shift = cloth->mark.knee_shift;
        cloth->pins_move = cloth->mark.pins_move;
        memcpy(cloth->pin_impulse, cloth->mark.pin_impulse, sizeof cloth->pin_impulse);
    }
    group->passes->rewind(group);
}

ffx_status ffx_cloth_group_check(ffx_cloth_group *group, bool *redo)
{
    *redo = false;
    return group->passes->check ? group->passes->check(group, redo) : FFX_OK;
}

/* Whether the next interval is one run of one cloth that can hit nothing, and undoes itself if it
 * fails. It then needs no mark, which would cost as much as a few substeps. */
static bool interval_undoes_itself(const ffx_cloth_group *group)
{
    return !group->passes->check && !ffx_cloth_group_may_have_contacts(group, NULL);
}

static ffx_status take_interval(ffx_cloth_group *group, double length)
{
    if (interval_undoes_itself(group))
        return ffx_cloth_group_advance(group, length, NULL, NULL);
    if (group->time > group->marked_time)
        ffx_cloth_group_mark(group);
    ffx_status status = FFX_OK;
    for (bool redo = true; redo && status == FFX_OK;) {
        status = ffx_cloth_group_advance(group, length, NULL, NULL);
        if (status == FFX_OK)
            status = ffx_cloth_group_check(group, &redo);
        if (status != FFX_OK || redo)
            ffx_cloth_group_rewind(group);
    }
    return status;
}

static ffx_status take_intervals(ffx_cloth_group *group, double dt)
{
    ffx_substeps *time = &group->progress;
    for (; time->done < dt; ffx_substeps_complete(time)) {
        /* The host learns a device's strain only after an interval, and a taut limit cannot wait.
         */
        const double longest =
            group->passes->check ? longest_run_under_loads(group) : FFX_CLOTH_LONGEST_RUN;
        FFX_TRY(ffx_substeps_next(group->run.context, time, longest, 0));
        FFX_TRY(take_interval(group, time->length));
    }
    for (size_t m = 0; m < group->run.member_count; m++)
        cloth_of(group, m)->advanced = dt; /* The sum of the runs has rounding error. */
    return FFX_OK;
}

/* Steps */

static void end_colliders_step(ffx_cloth_group *group)
{
    for (size_t m = 0; m < group->run.member_count; m++)
        ffx_colliders_end_step(&cloth_of(group, m)->colliders, group->time);
}

static ffx_status begin_members_step(ffx_cloth_group *group, double dt)
{
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        ffx_cloth_reset_stats(cloth);
        if (cloth->tethers.stale)
            ffx_cloth_find_tethers(cloth);
        FFX_TRY(ffx_cloth_follow_pins(cloth, dt));
        cloth->colliders.few_casts = group->passes == &ffx_cloth_cpu_passes;
        if (dt > 0)
            FFX_TRY(ffx_colliders_begin_step(&cloth->colliders, dt, 3));
    }
    return group->passes->begin_step(group);
}

static ffx_status begin_step(ffx_cloth_group *group, const ffx_cloth_passes *passes, double dt)
{
    group->passes = passes;
    group->time = 0;
    group->is_rushed = false;
    group->progress = (ffx_substeps){.total = dt};
    const ffx_status status = begin_members_step(group, dt);
    if (status == FFX_OK)
        ffx_cloth_group_mark(group);
    else
        end_colliders_step(group);
    return status;
}

ffx_status ffx_cloth_group_begin_step(ffx_cloth_group *group, double dt)
{
    return begin_step(group, &ffx_cloth_cpu_passes, dt);
}

ffx_status ffx_cloth_group_begin_on_device(ffx_cloth_group *group, double dt)
{
    return begin_step(group, passes_of_context(group), dt);
}

ffx_status ffx_cloth_group_end_step(ffx_cloth_group *group)
{
    end_colliders_step(group);
    for (size_t m = 0; m < group->run.member_count && group->time > 0; m++)
        ffx_cloth_ties_end_step(cloth_of(group, m));
    return group->passes->end_step(group);
}

ffx_status ffx_cloth_group_step_awake(ffx_cloth_group *group, double dt)
{
    FFX_TRY(begin_step(group, passes_of_context(group), dt));
    const ffx_status status = take_intervals(group, dt);
    const ffx_status ended = ffx_cloth_group_end_step(group);
    return status != FFX_OK ? status : ended;
}
