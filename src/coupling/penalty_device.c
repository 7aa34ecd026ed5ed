/* The penalty contacts between SPH and cloth, on a device. */
#include "contact/exchange.h"
#include "coupling/coupling_device.h"

/* The index in the particles' state at which the column previous_force starts. */
static uint64_t previous_force_start(const ffx_sph_job *job)
{
    return (uint64_t)ffx_gpu_particles_column(job->set, ffx_gpu_coupling_of(job)->previous_force) *
           job->set->mirror->stride;
}

/* Reserves two contacts for each near particle, which is the most. */
static ffx_status reserve_contacts(ffx_gpu_coupling *coupling, size_t particles)
{
    const size_t needed = 2 * (size_t)coupling->near_count;
    if (needed * sizeof(ffx_penalty_record) <= coupling->contacts.bytes &&
        needed * sizeof(ffx_vec4) <= coupling->changes.bytes)
        return FFX_OK;
    const size_t capacity = min_z(needed + needed / 2, 2 * particles);
    FFX_TRY(ffx_buffer_reserve(coupling->gpu, &coupling->contacts,
                               capacity * sizeof(ffx_penalty_record)));
    return ffx_buffer_reserve(coupling->gpu, &coupling->changes, capacity * sizeof(ffx_vec4));
}

static void remove_occluded_pairs(const ffx_sph_job *job)
{
    const ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_sph_columns liquid = solver->liquid;
    const ffx_buffer planes = solver->next_velocity, occluded = coupling->listed;
    FFX_LAUNCH_KERNEL(coupling->gpu, store_planes, liquid.count, .count = liquid.count,
                      .firsts = &coupling->firsts, .contacts = &coupling->contacts,
                      .planes = &planes, .occluded = &occluded);
    for (uint32_t pass = 0; pass < 2; pass++)
        FFX_LAUNCH_KERNEL(coupling->gpu, remove_pairs_behind_cloth, liquid.count,
                          .sph_particles = ffx_gpu_sph_particles(job),
                          .cloth_surface = ffx_gpu_coupling_surface(coupling), .pass = pass,
                          .lists = &solver->lists, .neighbour_counts = &solver->neighbour_counts,
                          .occluded = &occluded, .positions = &solver->positions,
                          .planes = &planes);
}

ffx_status ffx_gpu_penalty_find(ffx_sph_job *job)
{
    ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_bvh *tree = &coupling->tree;
    const ffx_buffer state = job->set->mirror->state;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SAMPLES);
    FFX_LAUNCH_KERNEL(coupling->gpu, list_near, solver->liquid.count, .count = solver->liquid.count,
                      .spacing = coupling->units.spacing, .points = &solver->positions,
                      .state = &state, .previous_force = previous_force_start(job),
                      .nodes = &tree->nodes, .node_count = tree->node_count,
                      .firsts = &coupling->firsts, .near = &coupling->listed,
                      .report = &coupling->report);
    if (job->boundary->sampled)
        ffx_gpu_samples_update(coupling);
    ffx_coupling_report report;
    FFX_TRY(ffx_buffer_read(coupling->report, 0, sizeof report, &report));
    coupling->near_count = report.near_count;
    if (report.near_count == 0)
        return FFX_OK;

    FFX_TRY(reserve_contacts(coupling, job->most_particles));
    FFX_LAUNCH_KERNEL(
        coupling->gpu, find_contacts, report.near_count,
        .cloth_surface = ffx_gpu_coupling_surface(coupling), .near_count = report.near_count,
        .near = &coupling->listed, .units = coupling->units, .points = &solver->positions,
        .state = &state, .previous_force = previous_force_start(job), .firsts = &coupling->firsts,
        .contacts = &coupling->contacts, .sums = &coupling->sums, .report = &coupling->report);
    if (job->boundary->sampled)
        FFX_TRY(ffx_gpu_samples_add_density(job, &report));
    if (job->searched)
        remove_occluded_pairs(job);
    return FFX_OK;
}

void ffx_gpu_penalty_preload(ffx_sph_job *job)
{
    const ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH_KERNEL(coupling->gpu, preload, 2 * (size_t)coupling->near_count,
                      .report = &coupling->report, .contacts = &coupling->contacts,
                      .units = coupling->units, .sound_speed = job->model->sound_speed,
                      .dt = job->dt, .pressures = ffx_gpu_sph_pressures(job),
                      .state = &job->set->mirror->state,
                      .previous_force = previous_force_start(job),
                      .velocities = &job->sph->on_device->next_velocity);
}

/* The exchange */

static ffx_status load_flow(void *opaque, float dt, ffx_penalty_rates *rates)
{
    const ffx_sph_job *job = opaque;
    ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_sph *solver = job->sph->on_device;
    coupling->contact_count = 0;
    if (coupling->near_count == 0)
        return FFX_OK;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH_KERNEL(coupling->gpu, load_flow, solver->liquid.count, .count = solver->liquid.count,
                      .firsts = &coupling->firsts, .contacts = &coupling->contacts,
                      .units = coupling->units, .dt = dt, .velocities = &solver->next_velocity,
                      .shifted = ffx_sph_is_incompressible(job->model),
                      .shifts = &solver->velocities, .vertices = &coupling->cloths->position,
                      .vertex_velocities = &coupling->cloths->velocity, .sums = &coupling->sums,
                      .report = &coupling->report);
    ffx_coupling_report report;
    FFX_TRY(ffx_buffer_read(coupling->report, 0, sizeof report, &report));
    coupling->contact_count = report.contacts;
    const double unit = 1 / ((double)dt * dt);
    *rates = (ffx_penalty_rates){
        unit * ffx_from_ordered_float(report.highest_rate),
        unit * sqrt(ffx_exact_sum_total(&report.squared_rates) / fmax(report.contacts, 1))};
    return FFX_OK;
}

static void apply_forces(void *job, ffx_contact_substep substep)
{
    const ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const uint32_t count = coupling->contact_count;
    if (count == 0)
        return;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH_KERNEL(coupling->gpu, step_contacts, count, .count = count,
                      .contacts = &coupling->contacts, .changes = &coupling->changes,
                      .units = coupling->units, .substep = substep, .vertices = &cloths->position,
                      .vertex_velocities = &cloths->velocity, .sums = &coupling->sums);
    FFX_LAUNCH_KERNEL(coupling->gpu, collect_forces, cloths->vertex_count,
                      .vertex_count = cloths->vertex_count, .units = coupling->units,
                      .sums = &coupling->sums, .forces = &coupling->forces);
}

static ffx_status advance_boundary(void *opaque, double dt)
{
    const ffx_sph_job *job = opaque;
    const ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    ffx_cloth_group *group = coupling->cloths->group;
    const ffx_surroundings around = {job->model->config.domain, &job->solids->colliders,
                                     group->time - group->marked_time};
    return ffx_cloth_group_advance(group, dt,
                                   coupling->contact_count > 0 ? &coupling->forces : NULL, &around);
}

static ffx_status check(void *job, bool *redo)
{
    ffx_cloth_group *group = ffx_gpu_coupling_of(job)->cloths->group;
    FFX_TRY(ffx_cloth_group_check(group, redo));
    if (*redo)
        ffx_cloth_group_rewind(group);
    return FFX_OK;
}

static void store_flow(void *opaque)
{
    const ffx_sph_job *job = opaque;
    const ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH_KERNEL(
        coupling->gpu, store_flow, coupling->contact_count, .count = coupling->contact_count,
        .contacts = &coupling->contacts, .changes = &coupling->changes,
        .velocities = &job->sph->on_device->next_velocity, .state = &job->set->mirror->state,
        .previous_force = previous_force_start(job));
}

ffx_status ffx_gpu_penalty_exchange(ffx_sph_job *job)
{
    static const ffx_exchange_passes passes = {
        .load_flow = load_flow,
        .apply_forces = apply_forces,
        .advance_boundary = advance_boundary,
        .check = check,
        .store_flow = store_flow,
    };
    return ffx_exchange_run(&passes, job, job->boundary, job->time.length,
                            ffx_sph_boundary_friction_rate(job));
}
