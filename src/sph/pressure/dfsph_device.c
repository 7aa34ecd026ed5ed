/* DFSPH's passes on a device. Within the divergence solve, bodies respond on the device too. */
#include "sph/pressure/dfsph_device.h"

#include "core/memory.h"
#include "sph/pressure/dfsph_kernels.h"
#include "sph/sph_device.h"

static ffx_status predict(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_dfsph *dfsph = &solver->dfsph;
    ffx_buffer *const columns[] = {
        &dfsph->bias,          &dfsph->alpha,          &dfsph->previous_impulse,
        &dfsph->warm_pressure, &dfsph->pressure_scale, &dfsph->rate};
    for (size_t k = 0; k < FFX_COUNT_OF(columns); k++)
        FFX_TRY(ffx_buffer_reserve(solver->gpu, columns[k], job->most_particles * sizeof(float)));
    const size_t vector_bytes = job->most_particles * sizeof(ffx_vec4);
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &dfsph->ordering, vector_bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &dfsph->unfelt, vector_bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &dfsph->solve_state, sizeof(ffx_dfsph_state)));

    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_FORCES);
    ffx_buffer_zero(dfsph->solve_state, 0, sizeof(ffx_dfsph_state));
    FFX_LAUNCH_KERNEL(
        solver->gpu, predict, solver->liquid.count, .sph_particles = ffx_gpu_sph_particles(job),
        .neighbour_lists = ffx_gpu_sph_neighbours(solver), .positions = &solver->positions,
        .velocities = &solver->velocities, .solid_densities = &solver->solid_densities,
        .next_velocity = &solver->next_velocity, .bias = &dfsph->bias, .alpha = &dfsph->alpha,
        .warm_pressure = &dfsph->warm_pressure, .pressure_scale = &dfsph->pressure_scale,
        .unfelt = &dfsph->unfelt, .ordering = &dfsph->ordering, .interior = &solver->interior,
        .unpaired_sums = &solver->unpaired, .rise_to_solids = &solver->rise_to_solids,
        .solve_state = &dfsph->solve_state, .report = &solver->report);
    return FFX_OK;
}

/* Sums the colliders' reaction to the impulses in the w of `positions`. A `trial` loads only
 * bodies, into trial_loads; otherwise all colliders really get the load. */
static void apply_reaction(const ffx_sph_job *job, bool trial)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_colliders *colliders = job->solids->colliders.mirror;
    const ffx_buffer *loads = trial ? &solver->solids.trial_loads : &colliders->loads;
    FFX_LAUNCH_KERNEL(solver->gpu, apply_reaction, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver), .trial = trial,
                      .solve_state = &solver->dfsph.solve_state, .items = &colliders->items,
                      .positions = &solver->positions, .loads = loads);
}

/* Finds how the bodies' velocities would change under the impulses in the w of `positions`. */
static void find_responses(const ffx_sph_job *job, bool is_warm_start)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_colliders *colliders = job->solids->colliders.mirror;
    apply_reaction(job, true);
    FFX_LAUNCH_KERNEL_GROUPS(solver->gpu, respond_to_loads, colliders->count, FFX_SPATIAL_ENTRIES,
                             .mass = job->model->mass, .is_warm_start = is_warm_start,
                             .solve_state = &solver->dfsph.solve_state, .items = &colliders->items,
                             .loads = &solver->solids.trial_loads,
                             .responses = &solver->solids.responses);
}

static ffx_status begin_divergence(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    const ffx_colliders *colliders = &job->solids->colliders;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_PRESSURE);
    if (colliders->count > 0)
        FFX_LAUNCH_KERNEL(
            solver->gpu, add_collider_motion, solver->liquid.count,
            .sph_particles = ffx_gpu_sph_particles(job),
            .contact_lists = ffx_gpu_sph_contacts(solver), .items = &colliders->mirror->items,
            .mass_ratios = &solver->solids.mass_ratios, .positions = &solver->positions,
            .bias = &dfsph->bias, .alpha = &dfsph->alpha);
    if (ffx_colliders_have_mass(colliders)) /* The w of `positions` is still the warm pressure. */
        find_responses(job, true);
    FFX_LAUNCH_KERNEL(solver->gpu, begin_divergence, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .next_velocity = &solver->next_velocity, .positions = &solver->positions,
                      .velocities = &solver->velocities);
    return FFX_OK;
}

static ffx_status push_colliders(ffx_sph_job *job)
{
    if (job->solids->colliders.count == 0)
        return FFX_OK;
    apply_reaction(job, false);
    return ffx_gpu_colliders_update_bodies(&job->solids->colliders);
}

static void begin_density(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    ffx_buffer_zero(dfsph->solve_state, 0, sizeof(ffx_dfsph_progress));
    FFX_LAUNCH_KERNEL(solver->gpu, begin_density, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .rules = job->sph->dfsph.rules,
                      .solve_state = &dfsph->solve_state, .positions = &solver->positions,
                      .velocities = &solver->velocities, .next_velocity = &solver->next_velocity,
                      .warm_pressure = &dfsph->warm_pressure, .interior = &solver->interior,
                      .pressure_scale = &dfsph->pressure_scale, .unfelt = &dfsph->unfelt,
                      .bias = &dfsph->bias, .rates = &dfsph->rate);
}

static void update_impulses(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    FFX_LAUNCH_KERNEL(solver->gpu, update_impulses, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .rules = job->sph->dfsph.rules,
                      .solve_state = &dfsph->solve_state, .warm_pressure = &dfsph->warm_pressure,
                      .interior = &solver->interior, .alpha = &dfsph->alpha, .rate = &dfsph->rate,
                      .previous_impulse = &dfsph->previous_impulse,
                      .positions = &solver->positions);
}

static void apply_pressure_gradient(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    FFX_LAUNCH_KERNEL(solver->gpu, apply_pressure_gradient, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .rules = job->sph->dfsph.rules, .solve_state = &solver->dfsph.solve_state,
                      .positions = &solver->positions, .solid_densities = &solver->solid_densities,
                      .alpha = &solver->dfsph.alpha, .ordering = &solver->dfsph.ordering,
                      .next_velocity = &solver->next_velocity, .velocities = &solver->velocities);
}

static void move_bodies(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    find_responses(job, false);
    FFX_LAUNCH_KERNEL(
        solver->gpu, follow_bodies, solver->liquid.count,
        .sph_particles = ffx_gpu_sph_particles(job), .contact_lists = ffx_gpu_sph_contacts(solver),
        .solve_state = &solver->dfsph.solve_state, .items = &job->solids->colliders.mirror->items,
        .responses = &solver->solids.responses, .positions = &solver->positions,
        .bias = &solver->dfsph.bias);
}

static void compute_divergence(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    FFX_LAUNCH_KERNEL(solver->gpu, compute_divergence, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .rules = job->sph->dfsph.rules, .solve_state = &dfsph->solve_state,
                      .positions = &solver->positions, .velocities = &solver->velocities,
                      .solid_densities = &solver->solid_densities, .bias = &dfsph->bias,
                      .alpha = &dfsph->alpha, .interior = &solver->interior,
                      .warm_pressure = &dfsph->warm_pressure, .rates = &dfsph->rate);
}

static void test_convergence(ffx_sph_job *job, bool initial)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    const ffx_dfsph_rules rules = job->sph->dfsph.rules;
    if (rules.with_bodies && !initial)
        FFX_LAUNCH_KERNEL(solver->gpu, sum_error_at_bodies, solver->liquid.count,
                          .sph_particles = ffx_gpu_sph_particles(job),
                          .contact_lists = ffx_gpu_sph_contacts(solver),
                          .mass_ratios = &solver->solids.mass_ratios, .rates = &dfsph->rate,
                          .solve_state = &dfsph->solve_state);
    FFX_LAUNCH_KERNEL_GROUPS(solver->gpu, test_convergence, 1, 1, .count = solver->liquid.count,
                             .rules = rules, .initial = initial,
                             .solve_state = &dfsph->solve_state);
}

static ffx_status fetch_progress(ffx_sph_job *job)
{
    ffx_dfsph_progress *progress = &job->sph->dfsph.progress;
    return ffx_buffer_read(job->sph->on_device->dfsph.solve_state, 0, sizeof *progress, progress);
}

const ffx_dfsph_passes ffx_dfsph_device_passes = {
    .predict = predict,
    .begin_divergence = begin_divergence,
    .cancel_unfelt = ffx_gpu_sph_cancel_unfelt,
    .push_colliders = push_colliders,
    .begin_density = begin_density,
    .update_impulses = update_impulses,
    .apply_pressure_gradient = apply_pressure_gradient,
    .move_bodies = move_bodies,
    .compute_divergence = compute_divergence,
    .test_convergence = test_convergence,
    .fetch_progress = fetch_progress,
};

void ffx_gpu_dfsph_free(ffx_gpu_dfsph *dfsph)
{
    FFX_FREE_BUFFERS(&dfsph->solve_state, &dfsph->bias, &dfsph->alpha, &dfsph->previous_impulse,
                     &dfsph->warm_pressure, &dfsph->pressure_scale, &dfsph->rate, &dfsph->ordering,
                     &dfsph->unfelt);
}
