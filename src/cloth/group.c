/* The schedule of cloth, for the CPU and the device alike. ffx_cloth_group_advance is the loop of
 * Bridson, Fedkiw and Anderson 2002, "Robust treatment of collisions, contact and friction for
 * cloth animation": integrate without collisions for a moment, then correct the result. The first
 * half is in dynamics/ and the second in collision/. */
#include "cloth/group.h"

#include "cloth/dynamics/run.h"
#include "cloth/group_device.h"
#include "cloth/ties/jumps.h"
#include "core/memory.h"

#include <string.h>

/* The default thickness is the lesser of these fractions of the mean edge length, and of the
 * cloth's width (the square root of its area). */
#define THICKNESS_PER_EDGE 0.2f
#define THICKNESS_PER_WIDTH 0.005f

void ffx_cloth_group_clear(ffx_cloth_group *group, ffx_context *context)
{
    group->run.context = context;
    group->run.member_count = group->run.vertex_count = 0;
}

static float thickness_of(const ffx_cloth *cloth)
{
    return cloth->config.thickness > 0 ? cloth->config.thickness
                                       : min_f(THICKNESS_PER_EDGE * cloth->patches.mean_edge,
                                               THICKNESS_PER_WIDTH * cloth->patches.width);
}

ffx_status ffx_cloth_group_add(ffx_cloth_group *group, ffx_cloth *cloth)
{
    ffx_cloth_run *run = &group->run;
    FFX_TRY(FFX_GROW(run->context, run->members, run->member_count + 1));
    run->members[run->member_count++] =
        (ffx_cloth_member){cloth, (uint32_t)run->vertex_count, thickness_of(cloth)};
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
    ffx_free(group->vertex_marks);
    FFX_IF_DEVICE(group->device, ffx_gpu_cloths_free(group->device), (void)0);
}

/* Runs */

/* Springs that swing right through an obstacle within a run, and are then put back, gain energy. So
 * while contacts are deep a run is at most two substeps, which is less than any spring's period. */
void ffx_cloth_group_choose_run_length(ffx_cloth_group *group, bool in_contact, float deepest)
{
    double longest = in_contact ? FFX_CONTACT_RUN : FFX_FREE_RUN;
    for (size_t m = 0; m < group->run.member_count; m++)
        if (deepest > FFX_DEEP_CONTACT * group->run.members[m].thickness) {
            const double two_substeps =
                fmax(2 * cloth_of(group, m)->stable_substep, FFX_DEEP_CONTACT_RUN / 4);
            longest = fmin(fmin(two_substeps, FFX_DEEP_CONTACT_RUN), longest);
        }
    group->longest_run = longest;
}

/* The next run, when `done` of `dt` seconds have passed. What remains is divided evenly. */
static ffx_time_span next_run(const ffx_cloth_group *group, double done, double dt)
{
    const double runs = ceil((dt - done) / group->longest_run - 1e-5);
    return (ffx_time_span){done, runs > 1 ? done + (dt - done) / runs : dt};
}

static ffx_status integrate(ffx_cloth_group *group, uint32_t member, double duration,
                            const void *force)
{
    ffx_cloth *cloth = cloth_of(group, member);
    FFX_TRY(ffx_cloth_check_substep_count(cloth, duration));
    const ffx_substep_plan plan = ffx_cloth_plan_substeps(cloth, duration);
    FFX_TRY(group->passes->integrate(group, member, plan, force));
    cloth->last_substep = cloth->config.method == FFX_CLOTH_XPBD ? plan.length : 0;
    cloth->substeps += plan.count;
    cloth->advanced += duration;
    return FFX_OK;
}

/* Moves the cloths' own colliders `dt` seconds ahead at once. Runs interpolate their poses. */
static void move_colliders(ffx_cloth_group *group, double dt)
{
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        ffx_colliders_apply_gravity(&cloth->colliders, cloth->config.gravity, dt);
        ffx_colliders_place(&cloth->colliders, group->time + dt);
    }
}

ffx_status ffx_cloth_group_advance(ffx_cloth_group *group, double dt, const void *force,
                                   const ffx_surroundings *around)
{
    if (!(dt > 0))
        return FFX_OK;
    move_colliders(group, dt);
    for (ffx_time_span run = {0}; run.end < dt;) {
        run = next_run(group, run.end, dt);
        for (uint32_t member = 0; member < group->run.member_count; member++)
            FFX_TRY(integrate(group, member, run.end - run.begin, force));
        FFX_TRY(group->passes->collide(group, run, around));
    }
    group->time += dt;
    return FFX_OK;
}

/* Intervals */

void ffx_cloth_group_mark(ffx_cloth_group *group)
{
    group->marked_time = group->time;
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        cloth->mark = (ffx_cloth_mark){.advanced = cloth->advanced,
                                       .substeps = cloth->substeps,
                                       .last_substep = cloth->last_substep,
                                       .pins_move = cloth->pins_move};
        memcpy(cloth->mark.pin_impulse, cloth->pin_impulse, sizeof cloth->pin_impulse);
    }
    group->passes->mark(group);
}

void ffx_cloth_group_rewind(ffx_cloth_group *group)
{
    group->time = group->marked_time;
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = cloth_of(group, m);
        cloth->advanced = cloth->mark.advanced;
        cloth->substeps = cloth->mark.substeps;
        cloth->last_substep = cloth->mark.last_substep;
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
    const ffx_cloth *only = group->run.member_count == 1 ? cloth_of(group, 0) : NULL;
    return !group->passes->check && group->longest_run == FFX_FREE_RUN && only &&
           only->colliders.count == 0 && !only->config.self_collision;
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
        FFX_TRY(ffx_substeps_next(group->run.context, time, FFX_FREE_RUN, 0));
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
        if (dt > 0)
            FFX_TRY(ffx_colliders_begin_step(&cloth->colliders, dt, 3));
    }
    return group->passes->begin_step(group);
}

static ffx_status begin_step(ffx_cloth_group *group, const ffx_cloth_passes *passes, double dt)
{
    group->passes = passes;
    group->time = 0;
    group->longest_run = FFX_CONTACT_RUN;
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
    return group->passes->end_step(group);
}

ffx_status ffx_cloth_group_step_awake(ffx_cloth_group *group, double dt)
{
    FFX_TRY(begin_step(group, passes_of_context(group), dt));
    const ffx_status status = take_intervals(group, dt);
    const ffx_status ended = ffx_cloth_group_end_step(group);
    return status != FFX_OK ? status : ended;
}
