/* The viscosity solve's passes on a device. */
#include "sph/viscosity/viscosity_device.h"

#include "core/memory.h"
#include "sph/sph_device.h"
#include "sph/viscosity/nozzles.h"
#include "sph/viscosity/viscosity_kernels.h"

static ffx_status reserve(const ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_viscosity *viscosity = &solver->viscosity;
    ffx_buffer *const records[] = {&viscosity->residual, &viscosity->direction, &viscosity->product,
                                   &viscosity->change};
    for (size_t k = 0; k < FFX_COUNT_OF(records); k++)
        FFX_TRY(
            ffx_buffer_reserve(solver->gpu, records[k], job->most_particles * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &viscosity->solve_state, sizeof(ffx_viscous_state)));

    /* A set's first solve adds an attribute, for which the set has gone to the host. */
    FFX_TRY(ffx_gpu_particles_upload(solver->gpu, job->set, job->most_particles));
    solver->liquid.stride = job->set->mirror->stride;
    viscosity->column = ffx_gpu_particles_column(job->set, job->sph->viscosity.change);
    return FFX_OK;
}

static uint32_t nozzle_column(const ffx_particles *set)
{
    return ffx_gpu_particles_column(set, ffx_sph_nozzles_attribute(set));
}

static ffx_status begin(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_VISCOSITY);
    FFX_TRY(reserve(job));
    ffx_buffer_zero(viscosity->solve_state, 0, sizeof(ffx_viscous_state));
    FFX_LAUNCH_KERNEL(solver->gpu, add_wall_friction, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver), .column = viscosity->column,
                      .nozzle = nozzle_column(job->set),
                      .nozzle_drag = ffx_sph_nozzles_drag(job->model, job->dt),
                      .next_velocity = &solver->next_velocity, .velocities = &solver->velocities,
                      .direction = &viscosity->direction, .residual = &viscosity->residual);
    FFX_LAUNCH_KERNEL(solver->gpu, add_pair_forces, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .positions = &solver->positions, .velocities = &solver->velocities,
                      .next_velocity = &solver->next_velocity, .residual = &viscosity->residual,
                      .change = &viscosity->change);
    return ffx_gpu_friction_begin(job);
}

static void multiply(ffx_sph_job *job, uint32_t iteration)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    FFX_LAUNCH_KERNEL(solver->gpu, multiply, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver), .iteration = iteration,
                      .solve_state = &viscosity->solve_state, .positions = &solver->positions,
                      .residual = &viscosity->residual, .direction = &viscosity->direction,
                      .product = &viscosity->product);
    ffx_gpu_friction_multiply(job, iteration);
}

static void advance(ffx_sph_job *job, uint32_t iteration)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    FFX_LAUNCH_KERNEL(solver->gpu, advance, solver->liquid.count, .count = solver->liquid.count,
                      .iteration = iteration, .solve_state = &viscosity->solve_state,
                      .direction = &viscosity->direction, .product = &viscosity->product,
                      .residual = &viscosity->residual, .change = &viscosity->change);
}

/* If the solve has stopped, the same read brings the sums that restore_momentum needs. */
static ffx_status fetch_progress(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_viscosity *viscosity = &solver->viscosity;
    FFX_LAUNCH_KERNEL(solver->gpu, sum_momentum, solver->liquid.count,
                      .count = solver->liquid.count, .solve_state = &viscosity->solve_state,
                      .positions = &solver->positions, .residual = &viscosity->residual);
    FFX_TRY(
        ffx_buffer_read(viscosity->solve_state, 0, sizeof viscosity->outcome, &viscosity->outcome));
    job->sph->viscosity.progress = viscosity->outcome.progress;
    return FFX_OK;
}

ffx_point_moments ffx_gpu_moments_of(const ffx_exact_sum parts[FFX_MOMENT_PARTS])
{
    ffx_point_moments moments = {.weight = ffx_exact_sum_total(parts)};
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        moments.first[a] = ffx_exact_sum_total(parts + 1 + a);
        moments.second[a][a] = ffx_exact_sum_total(parts + 4 + a);
        moments.second[b][c] = moments.second[c][b] = ffx_exact_sum_total(parts + 7 + a);
    }
    return moments;
}

ffx_spatial ffx_gpu_spatial_of(const ffx_exact_sum parts[FFX_SPATIAL_ENTRIES])
{
    ffx_spatial vector;
    for (int k = 0; k < FFX_SPATIAL_ENTRIES; k++)
        SPATIAL_AT(vector, k) = ffx_exact_sum_total(parts + k);
    return vector;
}

static void restore_momentum(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    const ffx_exact_sum *sums = viscosity->outcome.momentum_sums;
    const ffx_point_moments moments = ffx_gpu_moments_of(sums);
    const ffx_spatial motion = ffx_rigid_motion_of(
        &moments, ffx_gpu_spatial_of(sums + FFX_MOMENT_PARTS), job->model->spacing);
    FFX_LAUNCH_KERNEL(solver->gpu, add_rigid_motion, solver->liquid.count,
                      .count = solver->liquid.count, .motion = spatial_rounded(&motion),
                      .positions = &solver->positions, .change = &viscosity->change);
}

static void apply_change(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    FFX_LAUNCH_KERNEL(solver->gpu, apply_change, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .column = viscosity->column,
                      .change = &viscosity->change, .next_velocity = &solver->next_velocity);
}

static void update_suction(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    FFX_LAUNCH_KERNEL(solver->gpu, update_suction, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .column = solver->viscosity.column, .positions = &solver->positions,
                      .next_velocity = &solver->next_velocity);
}

const ffx_viscosity_passes ffx_viscosity_device_passes = {
    .begin = begin,
    .multiply = multiply,
    .advance = advance,
    .fetch_progress = fetch_progress,
    .restore_momentum = restore_momentum,
    .push_colliders = ffx_gpu_friction_push_colliders,
    .apply_change = apply_change,
    .update_suction = update_suction,
};

void ffx_gpu_sph_advance_nozzles(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const uint32_t column = nozzle_column(job->set);
    if (column == FFX_NO_COLUMN)
        return;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_MOVE);
    FFX_LAUNCH_KERNEL(solver->gpu, advance_nozzles, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .nozzle = column);
}

void ffx_gpu_viscosity_free(ffx_gpu_viscosity *viscosity)
{
    ffx_gpu_friction_free(&viscosity->friction);
    FFX_FREE_BUFFERS(&viscosity->solve_state, &viscosity->residual, &viscosity->direction,
                     &viscosity->product, &viscosity->change);
}
