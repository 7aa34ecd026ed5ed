/* Collisions after Bridson, Fedkiw and Anderson 2002, "Robust treatment of collisions, contact and
 * friction for cloth animation": the springs run freely for a moment, contacts correct the result,
 * and a continuous test has the last word. */
#include "cloth/group.h"

#include "cloth/device.h"
#include "core/memory.h"
#include "math/wide.h"

#include <string.h>

/* The default thickness is the lesser of these shares of the mean edge and of the width. */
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

void ffx_cloth_group_spread_out(const ffx_cloth_group *group, ffx_cloth_vector *positions)
{
    const ffx_cloth_run *run = &group->run;
    float reach = 0;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        ffx_cloth_vector *own = positions + run->members[m].first;
        memcpy(own, cloth->patches.rest, cloth->vertex_count * sizeof *own);
        for (size_t i = 0; i < cloth->vertex_count; i++)
            reach = max_f(v3_distance(own[i].xyz, positions->xyz), reach);
    }
    for (size_t m = 1; m < run->member_count; m++)
        for (size_t i = 0; i < run->members[m].cloth->vertex_count; i++)
            positions[run->members[m].first + i].xyz.x += 4 * reach * (float)m;
}

void ffx_cloth_group_rewind(ffx_cloth_group *group, double time)
{
    group->time = time;
    group->self_collision.pair_margin = 0;
    group->run_number++;
}

void ffx_cloth_group_mark(ffx_cloth_group *group)
{
    group->marked_time = group->time;
    ffx_vertex_mark *mark = group->vertex_marks;
    for (size_t m = 0; m < group->run.member_count; m++) {
        const ffx_cloth *cloth = group->run.members[m].cloth;
        group->member_marks[m] =
            (ffx_member_mark){cloth->advanced, cloth->substeps, cloth->pins_move};
        for (size_t i = 0; i < cloth->vertex_count; i++)
            *mark++ = (ffx_vertex_mark){cloth->position[i].xyz, cloth->velocity[i].xyz,
                                        cloth->pins_move ? cloth->glides[i].time_left : 0};
    }
}

void ffx_cloth_group_return_to_mark(ffx_cloth_group *group)
{
    ffx_cloth_group_rewind(group, group->marked_time);
    const ffx_vertex_mark *mark = group->vertex_marks;
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = group->run.members[m].cloth;
        cloth->advanced = group->member_marks[m].advanced;
        cloth->substeps = group->member_marks[m].substeps;
        cloth->pins_move = group->member_marks[m].pins_move;
        cloth->last_substep = 0;
        for (size_t i = 0; i < cloth->vertex_count; i++, mark++) {
            cloth->position[i].xyz = mark->position;
            cloth->velocity[i].xyz = mark->velocity;
            cloth->glides[i].time_left = mark->time_left;
            cloth->residual[i].xyz = v3_all(0);
        }
    }
}

ffx_status ffx_cloth_group_open_step(ffx_cloth_group *group, double dt)
{
    ffx_cloth_group_rewind(group, 0);
    group->longest_run = FFX_CONTACT_RUN;
    group->progress = (ffx_substeps){.total = dt};
    for (size_t m = 0; m < group->run.member_count && dt > 0; m++)
        FFX_TRY(ffx_colliders_begin_step(&group->run.members[m].cloth->colliders, dt, 3));
    return FFX_OK;
}

ffx_status ffx_cloth_group_begin_step(ffx_cloth_group *group, double dt)
{
    ffx_cloth_run *run = &group->run;
    group->time = 0;
    for (size_t m = 0; m < run->member_count; m++)
        FFX_TRY(ffx_cloth_take(run->members[m].cloth));
    FFX_TRY(FFX_RESERVE(run->context, run->start, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->motion, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->velocity, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->impulse, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, group->zones, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, group->vertex_marks, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, group->member_marks, run->member_count));
    FFX_TRY(ffx_cloth_group_open_step(group, dt));
    return ffx_self_collision_begin_step(&group->self_collision, run);
}

ffx_status ffx_cloth_group_single_out(ffx_cloth *cloth)
{
    ffx_cloth_group_clear(cloth->group, cloth->handle.context);
    return ffx_cloth_group_add(cloth->group, cloth);
}

ffx_status ffx_cloth_group_begin_alone(ffx_cloth *cloth, double dt)
{
    FFX_TRY(ffx_cloth_group_single_out(cloth));
    return ffx_cloth_group_begin_step(cloth->group, dt);
}

void ffx_cloth_group_end_step(ffx_cloth_group *group)
{
    for (size_t m = 0; m < group->run.member_count; m++)
        ffx_colliders_end_step(&group->run.members[m].cloth->colliders, group->time);
}

void ffx_cloth_group_free(ffx_cloth_group *group)
{
    const ffx_cloth_run *run = &group->run;
    for (size_t k = 0; k < group->plane_cache_count; k++)
        ffx_free(group->plane_caches[k].planes);
    void *const arrays[] = {run->members,        run->start,         run->motion,  run->velocity,
                            run->impulse,        run->contacts,      group->zones, group->plane_caches,
                            group->vertex_marks, group->member_marks};
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
    ffx_self_collision_free(&group->self_collision);
    ffx_gpu_cloths_free(group->device);
}

static ffx_status propose_motions(ffx_cloth_run *run, double length, const ffx_vec3 *force)
{
    for (size_t m = 0; m < run->member_count; m++) {
        ffx_cloth *cloth = run->members[m].cloth;
        const size_t first = run->members[m].first;
        ffx_cloth_vector *start = run->start + first, *motion = run->motion + first;
        memcpy(start, cloth->position, cloth->vertex_count * sizeof *start);
        FFX_TRY(ffx_cloth_advance(cloth, length, force ? force + first : NULL));
        for (size_t i = 0; i < cloth->vertex_count; i++)
            quad_store(&motion[i].xyz.x,
                       quad_load(&cloth->position[i].xyz.x) - quad_load(&start[i].xyz.x));
    }
    run->length = (float)length;
    run->contact_count = 0;
    return FFX_OK;
}

static ffx_status find_collider_contacts(ffx_cloth_group *group, const ffx_cloth_member *member,
                                  ffx_box bounds, const ffx_colliders *colliders, ffx_interval time,
                                  size_t *slot)
{
    if (*slot + colliders->count > group->plane_cache_count) {
        FFX_TRY(FFX_GROW(group->run.context, group->plane_caches, *slot + colliders->count));
        group->plane_cache_count = *slot + colliders->count;
    }
    bounds = box_expand(bounds, 2 * member->thickness);
    for (uint32_t cursor = 0, k; ffx_colliders_next(colliders, bounds, &cursor, &k);)
        FFX_TRY(ffx_find_collider_contacts(&group->run, member, group->run_number, &colliders->items[k],
                                   time, &group->plane_caches[*slot + k]));
    *slot += colliders->count;
    return FFX_OK;
}

/* `time` counts from the start of the call that the run is part of. */
static ffx_status find_obstacle_contacts(ffx_cloth_group *group, ffx_interval time,
                                  const ffx_surroundings *around)
{
    size_t slot = 0;
    group->run_number++;
    for (size_t m = 0; m < group->run.member_count; m++) {
        const ffx_cloth_member *member = &group->run.members[m];
        if (!around && member->cloth->colliders.count == 0)
            continue;
        const ffx_box bounds = ffx_member_bounds(&group->run, member);
        if (around)
            FFX_TRY(ffx_find_wall_contacts(&group->run, member, bounds, around->room));
        FFX_TRY(find_collider_contacts(group, member, bounds, &member->cloth->colliders, time, &slot));
        if (around && around->colliders) {
            const ffx_interval theirs = {around->elapsed + time.begin, around->elapsed + time.end};
            FFX_TRY(find_collider_contacts(group, member, bounds, around->colliders, theirs, &slot));
        }
    }
    return FFX_OK;
}

/* Sets `*zoned` if it had to resort to zones. */
static ffx_status resolve_self_collisions(ffx_cloth_group *group, bool *zoned)
{
    ffx_cloth_run *run = &group->run;
    const size_t plane_cache_count = run->contact_count;
    for (int round = 0;; round++) {
        const size_t known = run->contact_count;
        FFX_TRY(ffx_self_collision_find_contacts(&group->self_collision, run, round == 0 ? FFX_TEST_PROXIMITY : FFX_TEST_CROSSING));
        if (run->contact_count == known)
            return FFX_OK;
        if (round <= FFX_CROSSING_ROUNDS) {
            ffx_contacts_correct_motions(run, FFX_CONTACT_SWEEPS);
            continue;
        }
        if (!*zoned)
            ffx_zones_reset(group->zones, run);
        *zoned = true;
        if (!ffx_zones_merge(group->zones, run, known))
            return FFX_OK;
        ffx_zones_average_motion(group->zones, run, plane_cache_count);
    }
}

static void correct_velocities(ffx_cloth_group *group, bool zoned)
{
    ffx_cloth_run *run = &group->run;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        memcpy(run->velocity + run->members[m].first, cloth->velocity,
               cloth->vertex_count * sizeof *run->velocity);
    }
    memset(run->impulse, 0, run->vertex_count * sizeof *run->impulse);
    if (zoned)
        ffx_zones_average_velocity(group->zones, run);
    ffx_contacts_correct_velocities(run, FFX_CONTACT_SWEEPS);
}

static void commit(const ffx_cloth_run *run)
{
    for (size_t m = 0; m < run->member_count; m++) {
        ffx_cloth *cloth = run->members[m].cloth;
        for (size_t i = 0, at = run->members[m].first; i < cloth->vertex_count; i++, at++) {
            if (run->start[at].w > 0)
                cloth->position[i].xyz = v3_add(run->start[at].xyz, run->motion[at].xyz);
            ffx_cloth_push(cloth, i, run->impulse[at].xyz);
        }
    }
}

/* Springs that swing right through an obstacle within a run, and are then put back, gain energy. So
 * while contacts are deep a run is at most two substeps, which is less than any spring's swing. */
void ffx_cloth_group_choose_run_length(ffx_cloth_group *group, bool touching, float deepest)
{
    const ffx_cloth_run *run = &group->run;
    double longest = touching ? FFX_CONTACT_RUN : FFX_FREE_RUN;
    for (size_t m = 0; m < run->member_count; m++)
        if (deepest > FFX_DEEP_CONTACT * run->members[m].thickness) {
            const double swing =
                fmax(2 * run->members[m].cloth->stable_substep, FFX_DEEP_CONTACT_RUN / 4);
            longest = fmin(fmin(swing, FFX_DEEP_CONTACT_RUN), longest);
        }
    group->longest_run = longest;
}

static ffx_status collide(ffx_cloth_group *group, ffx_interval time, const ffx_surroundings *around)
{
    bool zoned = false;
    FFX_TRY(find_obstacle_contacts(group, time, around));
    ffx_contacts_correct_motions(&group->run, FFX_OBSTACLE_SWEEPS);
    FFX_TRY(resolve_self_collisions(group, &zoned));
    ffx_cloth_group_choose_run_length(group, group->run.contact_count > 0, ffx_contacts_deepest(&group->run));
    if (group->run.contact_count > 0) {
        correct_velocities(group, zoned);
        commit(&group->run);
    }
    return FFX_OK;
}

static ffx_status make_run(ffx_cloth_group *group, ffx_interval time, const ffx_vec3 *force,
                           const ffx_surroundings *around)
{
    ffx_cloth_run *run = &group->run;
    FFX_TRY(propose_motions(run, time.end - time.begin, force));
    const double start = ffx_clock();
    const ffx_status status = collide(group, time, around);
    const double seconds = (ffx_clock() - start) / (double)run->member_count;
    for (size_t m = 0; m < run->member_count; m++)
        run->members[m].cloth->stages.seconds[FFX_CLOTH_STAGE_CONTACT] += seconds;
    return status;
}

void ffx_cloth_group_place_colliders(ffx_cloth_group *group, double dt)
{
    for (size_t m = 0; m < group->run.member_count; m++) {
        ffx_cloth *cloth = group->run.members[m].cloth;
        ffx_colliders_apply_gravity(&cloth->colliders, cloth->config.gravity, dt);
        ffx_colliders_place(&cloth->colliders, group->time + dt);
    }
}

ffx_interval ffx_cloth_group_next_run(const ffx_cloth_group *group, double done, double dt)
{
    const double runs = ceil((dt - done) / group->longest_run - 1e-5);
    return (ffx_interval){done, runs > 1 ? done + (dt - done) / runs : dt};
}

ffx_status ffx_cloth_group_advance(ffx_cloth_group *group, double dt, const ffx_vec3 *force,
                                   const ffx_surroundings *around)
{
    if (!(dt > 0))
        return FFX_OK;
    ffx_cloth_group_place_colliders(group, dt);
    for (double done = 0; done < dt;) {
        const ffx_interval time = ffx_cloth_group_next_run(group, done, dt);
        FFX_TRY(make_run(group, time, force, around));
        done = time.end;
    }
    group->time += dt;
    return FFX_OK;
}

/* A free run that meets nothing undoes itself if it fails, so it needs no mark. */
static bool meets_nothing(const ffx_cloth_group *group)
{
    const ffx_cloth *only = group->run.member_count == 1 ? group->run.members[0].cloth : NULL;
    return only && only->colliders.count == 0 && !only->config.self_collision;
}

static ffx_status substep_alone(ffx_cloth_group *group, double length)
{
    if (group->longest_run == FFX_FREE_RUN && meets_nothing(group))
        return ffx_cloth_group_advance(group, length, NULL, NULL);
    ffx_cloth_group_mark(group);
    const ffx_status status = ffx_cloth_group_advance(group, length, NULL, NULL);
    if (status != FFX_OK)
        ffx_cloth_group_return_to_mark(group);
    return status;
}

ffx_status ffx_cloth_group_advance_alone(ffx_cloth_group *group, double dt)
{
    ffx_substeps *time = &group->progress;
    for (; time->done < dt; ffx_substeps_complete(time)) {
        FFX_TRY(ffx_substeps_next(group->run.context, time, FFX_FREE_RUN, 0));
        FFX_TRY(substep_alone(group, time->length));
    }
    for (size_t m = 0; m < group->run.member_count; m++)
        group->run.members[m].cloth->advanced = dt; /* Without the rounding of a sum. */
    return FFX_OK;
}
