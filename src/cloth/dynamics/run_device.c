/* Launches the kernels of cloth.cl for one member of a group. */
#include "cloth/cloth_device.h"

#include "bodies/deforming_mesh.h"
#include "cloth/collision/contact_device.h"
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
    const ffx_gpu_contact *contact = cloths->contact;
    ffx_cloth_config config = cloth->config;
    config.strain_limit = cloth->strain_limit;
    const ffx_gpu_cloth_run_plan plan = {
        .config = config,
        .layout = mirror->layout,
        .member = member,
        .first_vertex = cloths->group->run.members[member].first,
        .group_vertex_count = cloths->vertex_count,
        .body_count = contact->has_searched ? contact->run.body_count : 0,
        .has_contacts = contact->has_searched,
        .typical_mass = contact->run.mass,
        .thickness = contact->run.thickness,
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
        .substep = &cloths->substep,
        .solver_state = &contact->solver_state,
        .items = &contact->items,
        .links = &contact->links,
        .trial = &contact->trial,
        .bodies = &contact->bodies,
        .loads = &contact->loads,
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

/* The job for the run that the member has planned. */
static job planned_job(const ffx_gpu_cloths *cloths, uint32_t member, const ffx_buffer *force)
{
    job now = job_for(cloths, member);
    const ffx_substep_plan substeps = cloths->group->run.members[member].plan;
    const double end = now.cloth->advanced + substeps.duration;
    if (force)
        now.args.force = force;
    ffx_gpu_cloth_run_plan *plan = &now.args.plan;
    plan->has_force = force != NULL;
    plan->count = substeps.count;
    plan->first_substep = now.mirror->last_substep_number + 1;
    plan->bend_every = ffx_cloth_bend_every(now.cloth, substeps);
    plan->length = substeps.length;
    plan->duration = (float)substeps.duration;
    plan->limit = substeps.limit;
    plan->warm_start_scale = substeps.warm_start_scale;
    plan->arrived_after = ffx_split_time_of(
        fmax(now.mirror->arrived_until, end + FFX_ARRIVAL_TOLERANCE * substeps.duration));
    return now;
}

static void end_run(const ffx_cloth_member *member)
{
    ffx_gpu_cloth *mirror = member->cloth->mirror;
    const ffx_substep_plan plan = member->plan;
    const double end = member->cloth->advanced + plan.duration;
    mirror->arrived_until =
        fmax(mirror->arrived_until, end + FFX_ARRIVAL_TOLERANCE * plan.duration);
    mirror->substep = plan.length;
    mirror->last_substep_number += plan.count;
}

static void launch_stage(const job *now, uint32_t stage, uint32_t substep, size_t threads)
{
    FFX_LAUNCH_KERNEL(now->mirror->gpu, run_cloth_stage, max_z(threads, 1),
                      .cloth_member = now->args, .flags = &now->cloths->contact->flags,
                      .stage = stage, .number = substep);
}

void ffx_gpu_cloth_update_pins(const ffx_gpu_cloths *cloths, uint32_t member)
{
    job now = job_for(cloths, member);
    now.args.plan.duration = cloths->group->run.length;
    charge(&now, FFX_CLOTH_STAGE_LOADS);
    if (now.cloth->pins_move)
        launch_stage(&now, FFX_STAGE_PINS, 0, now.cloth->vertex_count);
}

void ffx_gpu_cloth_flag_caught_vertices(const ffx_gpu_cloths *cloths, uint32_t member)
{
    const job now = job_for(cloths, member);
    if (ffx_cloth_may_be_caught(now.cloth))
        launch_stage(&now, FFX_STAGE_CATCH, 0, now.mirror->layout.spring_count);
}

static void launch_whole(const job *now, bool alone, uint32_t substep)
{
    FFX_LAUNCH_KERNEL_GROUPS(now->mirror->gpu, run_whole, 1, now->mirror->group_size,
                             .cloth_member = now->args, .alone = alone, .first = substep);
}

/* One launch for each phase of the springs, and one for each phase of the strain limit. Without
 * contacts the last one also finishes the substep. */
static void launch_tiles(const job *now, uint32_t substep)
{
    const ffx_gpu_cloth *mirror = now->mirror;
    const ffx_springs *springs = &now->cloth->springs;
    const size_t phases = springs->phase_count;
    const size_t launches = now->cloth->strain_limit > 0 || phases == 1 ? 2 * phases : phases;
    for (size_t k = 0; k < launches; k++) {
        const size_t *tiles = &springs->phase_start[k < phases ? k : k - phases];
        const ffx_cloth_launch launch = {
            .substep = substep,
            .first_tile = (uint32_t)tiles[0],
            .tile_count = (uint32_t)(tiles[1] - tiles[0]),
            .limits = k >= phases,
            .finishes = k == launches - 1 && !now->args.plan.has_contacts,
        };
        const size_t extra = launch.finishes ? mirror->unowned_count : 0;
        FFX_LAUNCH_KERNEL_GROUPS(mirror->gpu, run_tiles,
                                 launch.tile_count +
                                     (extra + FFX_CLOTH_GROUP_ITEMS - 1) / FFX_CLOTH_GROUP_ITEMS,
                                 mirror->group_size, .cloth_member = now->args, .launch = launch);
    }
}

static void solve_fabric(const job *now, uint32_t substep)
{
    const ffx_cloth_layout *layout = &now->mirror->layout;
    charge(now, FFX_CLOTH_STAGE_SPRINGS);
    if (layout->tile_count == 1) {
        launch_whole(now, false, substep);
        return;
    }
    if (substep == 0)
        launch_stage(now, FFX_STAGE_PACK, 0, layout->vertex_count);
    if (substep % now->args.plan.bend_every == 0) {
        launch_stage(now, FFX_STAGE_MOMENTS, substep, layout->hinge_count);
        launch_stage(now, FFX_STAGE_BEND, substep, layout->vertex_count);
    }
    launch_tiles(now, substep);
}

static void take_substeps_alone(const job *now)
{
    if (now->mirror->layout.tile_count == 1) {
        charge(now, FFX_CLOTH_STAGE_SPRINGS);
        launch_whole(now, true, 0);
        return;
    }
    for (uint32_t substep = 0; substep < now->args.plan.count; substep++) {
        solve_fabric(now, substep);
        if (!now->args.plan.has_contacts)
            continue;
        launch_stage(now, FFX_STAGE_HOLD, substep, now->cloth->vertex_count);
        launch_stage(now, FFX_STAGE_FINISH, substep, now->cloth->vertex_count);
    }
}

static void take_substep_together(const ffx_gpu_cloths *cloths, uint32_t substep,
                                  const ffx_buffer *force)
{
    const uint32_t members = (uint32_t)cloths->group->run.member_count;
    for (uint32_t m = 0; m < members; m++) {
        const job now = planned_job(cloths, m, force);
        solve_fabric(&now, substep);
    }
    for (uint32_t m = 0; m < members; m++) {
        const job now = planned_job(cloths, m, force);
        charge(&now, FFX_CLOTH_STAGE_SPRINGS);
        if (m == 0)
            launch_stage(&now, FFX_STAGE_HOLD_ALL, substep, cloths->vertex_count);
        launch_stage(&now, FFX_STAGE_FINISH, substep, now.cloth->vertex_count);
    }
}

void ffx_gpu_cloths_take_substeps(const ffx_gpu_cloths *cloths, const ffx_buffer *force)
{
    const ffx_cloth_run *run = &cloths->group->run;
    const bool together = run->member_count > 0 && run->members->touches_others;
    for (uint32_t substep = 0; together && substep < run->members->plan.count; substep++)
        take_substep_together(cloths, substep, force);
    for (uint32_t m = 0; m < run->member_count; m++) {
        const job now = planned_job(cloths, m, force);
        if (!together)
            take_substeps_alone(&now);
        end_run(&run->members[m]);
    }
}
