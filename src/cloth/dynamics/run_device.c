/* Launches the kernels of one cloth in a group. */
#include "cloth/cloth_device.h"

#include "bodies/morph.h"
#include "cloth/dynamics/pin_math.h"
#include "cloth/dynamics/run.h"

typedef struct job {
    const ffx_gpu_cloths *cloths;
    ffx_cloth *cloth;
    ffx_gpu_cloth *mirror;
    ffx_gpu_cloth_run_plan plan;
    ffx_buffer force;
} job;

/* RUN_PARAMETERS of cloth_run.clh. */
#define RUN_ARGUMENTS(now)                                                                         \
    (now)->plan, (now)->cloths->position, (now)->cloths->velocity, (now)->cloths->reaction,        \
        (now)->cloths->start, (now)->force, (now)->cloths->report, (now)->mirror->work,            \
        (now)->mirror->warm_start, (now)->mirror->status, (now)->mirror->springs,                    \
        (now)->mirror->hinges, (now)->mirror->faces, (now)->mirror->vertices,                      \
        (now)->mirror->glides, (now)->mirror->applied_force, (now)->mirror->tables

static job job_for(const ffx_gpu_cloths *cloths, uint32_t member)
{
    ffx_cloth *cloth = cloths->group->run.members[member].cloth;
    ffx_gpu_cloth *mirror = cloth->mirror;
    const ffx_gpu_cloth_run_plan plan = {
        .config = cloth->config,
        .layout = mirror->layout,
        .member = member,
        .first_vertex = cloths->group->run.members[member].first,
        .row = mirror->row,
        .has_applied_force = cloth->has_applied_force,
        .pins_move = cloth->pins_move,
        .bend_stiffness = cloth->bending.stiffness,
        .damping_time = cloth->bending.damping_time,
        .greatest_magnitude = FFX_MAX_MAGNITUDE,
        .now = ffx_split_time_of(cloth->advanced),
        .ended = ffx_split_time_of(mirror->arrived_until),
    };
    return (job){cloths, cloth, mirror, plan, cloths->start /* In the place of no force. */};
}

static void charge(const job *now, int stage)
{
    ffx_gpu_charge(now->mirror->gpu, &now->cloth->stages.seconds[stage]);
}

/* Marks */

static void restore_state(const job *now, uint32_t updates_pins)
{
    charge(now, FFX_CLOTH_STAGE_LOADS);
    FFX_LAUNCH(now->mirror->gpu, cloth, restore_state, now->cloth->vertex_count, RUN_ARGUMENTS(now),
               now->mirror->state, now->cloths->marked_position, updates_pins);
}

void ffx_gpu_cloth_enter(ffx_gpu_cloths *cloths, uint32_t member)
{
    ffx_cloth *cloth = cloths->group->run.members[member].cloth;
    cloth->mirror->arrived_until = 0;
    const job now = job_for(cloths, member);
    restore_state(&now, cloth->pins_move);
    ffx_gpu_cloth_mark(cloths, member, false);

    bool moving = false;
    for (size_t k = 0; cloth->pins_move && k < cloth->pin_count; k++) {
        ffx_pin_target *glide = &cloth->glides[cloth->mirror->pins[k]];
        glide->fresh = false;
        moving |= glide->time_left > 0;
    }
    cloth->pins_move = moving;
}

void ffx_gpu_cloth_mark(ffx_gpu_cloths *cloths, uint32_t member, bool finds_strain)
{
    job now = job_for(cloths, member);
    const ffx_cloth *cloth = now.cloth;
    ffx_gpu_cloth *mirror = now.mirror;
    now.plan.row = mirror->row = 1 - mirror->row;
    charge(&now, FFX_CLOTH_STAGE_LOADS);
    FFX_LAUNCH(mirror->gpu, cloth, save_state, cloth->vertex_count, RUN_ARGUMENTS(&now),
               mirror->state, cloths->marked_position, (uint32_t)finds_strain);
    mirror->home = FFX_CLOTH_AWAY;
    mirror->marked = (ffx_cloth_mark){cloth->advanced, mirror->arrived_until, cloth->substeps,
                                      cloth->last_substep, mirror->marked.colliders};
    for (size_t k = 0; k < cloth->colliders.count; k++)
        mirror->marked.colliders[k] = cloth->colliders.items[k];
}

static void put_back(ffx_collider *collider, const ffx_collider *marked)
{
    *collider = *marked;
    if (ffx_morph_is_moving(collider->morph))
        ffx_morph_place(collider->morph, collider->shape,
                        collider->last_sweep.end / collider->sweep.duration);
}

void ffx_gpu_cloth_rewind(ffx_gpu_cloths *cloths, uint32_t member)
{
    const job now = job_for(cloths, member);
    ffx_cloth *cloth = now.cloth;
    const ffx_cloth_mark *marked = &now.mirror->marked;
    restore_state(&now, false);
    cloth->advanced = marked->advanced;
    cloth->substeps = marked->substeps;
    cloth->last_substep = marked->last_substep;
    now.mirror->arrived_until = marked->arrived_until;
    for (size_t k = 0; k < cloth->colliders.count; k++)
        put_back(&cloth->colliders.items[k], &marked->colliders[k]);
}

/* Runs */

/* The hinges or vertices for the groups that have no band. */
static size_t further_work(const ffx_gpu_cloth *mirror, ffx_cloth_launch pass)
{
    if (pass.finds_moments)
        return mirror->layout.hinge_count;
    if (pass.sums_moments)
        return mirror->layout.vertex_count;
    return pass.finishes ? mirror->unowned_count : 0;
}

/* A launch for each phase of the sweep, and for each of the strain limit. The bands leave most of a
 * GPU idle, so bending rides on the first two launches. The end of the substep rides on the last.
 */
static void take_substep(const job *now, uint32_t substep)
{
    const ffx_gpu_cloth *mirror = now->mirror;
    const ffx_springs *springs = &now->cloth->springs;
    const size_t phases = springs->phase_count;
    const size_t launches =
        now->cloth->config.strain_limit > 0 || phases == 1 ? 2 * phases : phases;
    const bool bends = now->plan.bend_stiffness > 0, summed = bends && launches > 2;
    for (size_t k = 0; k < launches; k++) {
        const size_t *tiles = &springs->phase_start[k < phases ? k : k - phases];
        const ffx_cloth_launch pass = {
            .substep = substep,
            .first_tile = (uint32_t)tiles[0],
            .tile_count = (uint32_t)(tiles[1] - tiles[0]),
            .limits = k >= phases,
            .finds_moments = k == 0 && bends,
            .sums_moments = k == 1 && summed,
            .finishes = k == launches - 1,
            .summed = summed,
        };
        const size_t further = further_work(mirror, pass);
        FFX_LAUNCH_GROUPS(mirror->gpu, cloth, run_tiles,
                          pass.tile_count + (further + FFX_CLOTH_GROUP_ITEMS - 1) / FFX_CLOTH_GROUP_ITEMS,
                          mirror->group_size, RUN_ARGUMENTS(now), pass);
    }
}

static void launch_run(const job *now)
{
    const ffx_gpu_cloth *mirror = now->mirror;
    if (mirror->layout.tile_count == 1) {
        charge(now, FFX_CLOTH_STAGE_SPRINGS);
        FFX_LAUNCH_GROUPS(mirror->gpu, cloth, run_whole, 1, mirror->group_size, RUN_ARGUMENTS(now));
        return;
    }
    charge(now, FFX_CLOTH_STAGE_LOADS);
    if (now->plan.pins_move)
        FFX_LAUNCH(mirror->gpu, cloth, update_pin_velocities, now->cloth->vertex_count, RUN_ARGUMENTS(now));
    FFX_LAUNCH(mirror->gpu, cloth, begin_run, now->cloth->vertex_count, RUN_ARGUMENTS(now));
    charge(now, FFX_CLOTH_STAGE_SPRINGS);
    for (uint32_t substep = 0; substep < now->plan.count; substep++)
        take_substep(now, substep);
}

void ffx_gpu_cloth_run(ffx_gpu_cloths *cloths, uint32_t member, double duration,
                       const ffx_buffer *force)
{
    job now = job_for(cloths, member);
    ffx_gpu_cloth *mirror = now.mirror;
    const ffx_substep_plan substeps = ffx_cloth_plan_substeps(now.cloth, duration);
    ffx_cloth_count_run(now.cloth, substeps, duration);
    mirror->arrived_until =
        fmax(mirror->arrived_until, now.cloth->advanced + FFX_ARRIVAL_TOLERANCE * duration);
    mirror->substep = substeps.length;

    now.force = force ? *force : now.force;
    now.plan.has_force = force != NULL;
    now.plan.count = substeps.count;
    now.plan.first_substep = mirror->last_substep_number + 1;
    now.plan.length = substeps.length;
    now.plan.duration = (float)duration;
    now.plan.limit_scale = substeps.limit_scale;
    now.plan.warm_start_scale = substeps.warm_start_scale;
    now.plan.will_have_ended = ffx_split_time_of(mirror->arrived_until);
    mirror->last_substep_number += substeps.count;
    launch_run(&now);
}
