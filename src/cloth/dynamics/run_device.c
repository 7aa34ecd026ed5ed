/* Launches the kernels of cloth.cl for one member of a group. */
#include "cloth/cloth_device.h"

#include "bodies/deforming_mesh.h"
#include "cloth/dynamics/cloth_kernels.h"
#include "cloth/dynamics/pin_math.h"
#include "cloth/dynamics/run.h"

typedef struct job {
    const ffx_gpu_cloths *cloths;
    ffx_cloth *cloth;
    ffx_gpu_cloth *mirror;
    ffx_cloth_member_args args;
} job;

static job job_for(const ffx_gpu_cloths *cloths, uint32_t member)
{
    ffx_cloth *cloth = cloths->group->run.members[member].cloth;
    ffx_gpu_cloth *mirror = cloth->mirror;
    ffx_cloth_config config = cloth->config;
    config.strain_limit = cloth->strain_limit;
    const ffx_gpu_cloth_run_plan plan = {
        .config = config,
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
        .arrived_before = ffx_split_time_of(mirror->arrived_until),
    };
    const ffx_cloth_member_args args = {
        .plan = plan,
        .position = &cloths->position,
        .velocity = &cloths->velocity,
        .reaction = &cloths->reaction,
        .start = &cloths->start,
        .force = &cloths->start, /* Any buffer will do while plan.has_force is 0. */
        .report = &cloths->report,
        .scratch = &mirror->scratch,
        .warm_start = &mirror->warm_start,
        .status = &mirror->status,
        .springs = &mirror->springs,
        .hinges = &mirror->hinges,
        .faces = &mirror->faces,
        .vertices = &mirror->vertices,
        .pin_targets = &mirror->pin_targets,
        .applied_force = &mirror->applied_force,
        .tables = &mirror->tables,
    };
    return (job){cloths, cloth, mirror, args};
}

static void charge(const job *now, int stage)
{
    ffx_gpu_set_timer(now->mirror->gpu, &now->cloth->stages.seconds[stage]);
}

/* Marks */

static void restore_state(const job *now, uint32_t updates_pins)
{
    charge(now, FFX_CLOTH_STAGE_LOADS);
    FFX_LAUNCH_KERNEL(now->mirror->gpu, restore_state, now->cloth->vertex_count,
                      .cloth_member = now->args, .state = &now->mirror->state,
                      .marked_position = &now->cloths->marked_position,
                      .updates_pins = updates_pins);
}

void ffx_gpu_cloth_begin_step(ffx_gpu_cloths *cloths, uint32_t member)
{
    ffx_cloth *cloth = cloths->group->run.members[member].cloth;
    cloth->mirror->arrived_until = 0;
    const job now = job_for(cloths, member);
    restore_state(&now, cloth->pins_move);

    bool moving = false;
    for (size_t k = 0; cloth->pins_move && k < cloth->pin_count; k++) {
        ffx_pin_target *pin = &cloth->pin_targets[cloth->mirror->pins[k]];
        pin->fresh = false;
        moving |= pin->time_left > 0;
    }
    cloth->pins_move = moving;
}

void ffx_gpu_cloth_mark(ffx_gpu_cloths *cloths, uint32_t member, bool finds_strain)
{
    job now = job_for(cloths, member);
    const ffx_cloth *cloth = now.cloth;
    ffx_gpu_cloth *mirror = now.mirror;
    now.args.plan.row = mirror->row = 1 - mirror->row;
    charge(&now, FFX_CLOTH_STAGE_LOADS);
    FFX_LAUNCH_KERNEL(mirror->gpu, save_state, cloth->vertex_count, .cloth_member = now.args,
                      .state = &mirror->state, .marked_position = &cloths->marked_position,
                      .finds_strain = finds_strain);
    ffx_gpu_cloth_set_on_device(mirror);
    mirror->marked_arrived_until = mirror->arrived_until;
    for (size_t k = 0; k < cloth->colliders.count; k++)
        mirror->marked_colliders[k] = cloth->colliders.items[k];
}

static void restore_collider(ffx_collider *collider, const ffx_collider *marked)
{
    *collider = *marked;
    if (ffx_deforming_mesh_is_moving(collider->deforming_mesh))
        ffx_deforming_mesh_place(collider->deforming_mesh, collider->shape,
                                 collider->last_sweep.end / collider->sweep.duration);
}

void ffx_gpu_cloth_rewind(ffx_gpu_cloths *cloths, uint32_t member)
{
    const job now = job_for(cloths, member);
    ffx_cloth *cloth = now.cloth;
    restore_state(&now, false);
    now.mirror->arrived_until = now.mirror->marked_arrived_until;
    for (size_t k = 0; k < cloth->colliders.count; k++)
        restore_collider(&cloth->colliders.items[k], &now.mirror->marked_colliders[k]);
}

/* Runs */

/* How many hinges or vertices the work-groups without a tile take in this launch. */
static size_t extra_items(const ffx_gpu_cloth *mirror, ffx_cloth_launch launch)
{
    if (launch.finds_moments)
        return mirror->layout.hinge_count;
    if (launch.sums_moments)
        return mirror->layout.vertex_count;
    return launch.finishes ? mirror->unowned_count : 0;
}

/* One launch for each phase of the springs, and one for each phase of the strain limit. The tiles
 * leave most of a GPU idle, so the first two launches also do the bending, and the last one also
 * finishes the substep. */
static void take_substep(const job *now, uint32_t substep)
{
    const ffx_gpu_cloth *mirror = now->mirror;
    const ffx_springs *springs = &now->cloth->springs;
    const size_t phases = springs->phase_count;
    const size_t launches =
        now->cloth->config.strain_limit > 0 || phases == 1 ? 2 * phases : phases;
    const bool bends = now->args.plan.bend_stiffness > 0, summed = bends && launches > 2;
    for (size_t k = 0; k < launches; k++) {
        const size_t *tiles = &springs->phase_start[k < phases ? k : k - phases];
        const ffx_cloth_launch launch = {
            .substep = substep,
            .first_tile = (uint32_t)tiles[0],
            .tile_count = (uint32_t)(tiles[1] - tiles[0]),
            .limits = k >= phases,
            .finds_moments = k == 0 && bends,
            .sums_moments = k == 1 && summed,
            .finishes = k == launches - 1,
            .summed = summed,
        };
        const size_t extra = extra_items(mirror, launch);
        FFX_LAUNCH_KERNEL_GROUPS(mirror->gpu, run_tiles,
                                 launch.tile_count +
                                     (extra + FFX_CLOTH_GROUP_ITEMS - 1) / FFX_CLOTH_GROUP_ITEMS,
                                 mirror->group_size, .cloth_member = now->args, .launch = launch);
    }
}

static void launch_run(const job *now)
{
    const ffx_gpu_cloth *mirror = now->mirror;
    if (mirror->layout.tile_count == 1) {
        charge(now, FFX_CLOTH_STAGE_SPRINGS);
        FFX_LAUNCH_KERNEL_GROUPS(mirror->gpu, run_whole, 1, mirror->group_size,
                                 .cloth_member = now->args);
        return;
    }
    charge(now, FFX_CLOTH_STAGE_LOADS);
    if (now->args.plan.pins_move)
        FFX_LAUNCH_KERNEL(mirror->gpu, update_pin_velocities, now->cloth->vertex_count,
                          .cloth_member = now->args);
    FFX_LAUNCH_KERNEL(mirror->gpu, begin_run, now->cloth->vertex_count, .cloth_member = now->args);
    charge(now, FFX_CLOTH_STAGE_SPRINGS);
    for (uint32_t substep = 0; substep < now->args.plan.count; substep++)
        take_substep(now, substep);
}

void ffx_gpu_cloth_integrate(ffx_gpu_cloths *cloths, uint32_t member, ffx_substep_plan substeps,
                             const ffx_buffer *force)
{
    job now = job_for(cloths, member);
    ffx_gpu_cloth *mirror = now.mirror;
    const double end = now.cloth->advanced + substeps.duration;
    mirror->arrived_until =
        fmax(mirror->arrived_until, end + FFX_ARRIVAL_TOLERANCE * substeps.duration);
    mirror->substep = substeps.length;
    if (force)
        now.args.force = force;

    ffx_gpu_cloth_run_plan *plan = &now.args.plan;
    plan->has_force = force != NULL;
    plan->count = substeps.count;
    plan->first_substep = mirror->last_substep_number + 1;
    plan->length = substeps.length;
    plan->duration = (float)substeps.duration;
    plan->limit_scale = substeps.limit_scale;
    plan->warm_start_scale = substeps.warm_start_scale;
    plan->arrived_after = ffx_split_time_of(mirror->arrived_until);
    mirror->last_substep_number += substeps.count;
    launch_run(&now);
}
