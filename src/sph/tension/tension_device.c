/* The surface tension pass on a device. */
#include "sph/tension/tension_device.h"

#include "sph/sph_device.h"
#include "sph/tension/tension_kernels.h"

static ffx_status reserve(const ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const size_t bytes = job->most_particles * sizeof(ffx_vec4);
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->positions, bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->normals, bytes));
    return ffx_buffer_reserve(solver->gpu, &tension->skews, bytes);
}

/* Sorts into cells of half the range. The margin makes the grid at least the five cells wide that a
 * sphere_walk needs. */
static ffx_status sort_particles(const ffx_sph_job *job, float range)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const uint32_t count = solver->liquid.count;
    const ffx_box known = solver->bounds;
    const ffx_box bounds =
        v3_is_finite(known.lower) && v3_is_finite(known.upper) ? known : (ffx_box){0};
    FFX_TRY(ffx_gpu_grid_build(solver->gpu, &tension->grid, solver->positions, count,
                               box_expand(bounds, 0.6f * range), 0.5f * range));
    FFX_LAUNCH_KERNEL(solver->gpu, sort_positions, count, .count = count,
                      .order = &tension->grid.order, .unsorted = &solver->positions,
                      .positions = &tension->positions);
    return FFX_OK;
}

static ffx_status find_solids(const ffx_sph_job *job, const ffx_gpu_colliders *colliders,
                              float range)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const size_t capacity = job->most_particles;
    const uint32_t count = solver->liquid.count;
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->contacts,
                               capacity * FFX_SPH_MAX_CONTACTS * sizeof(ffx_sph_contact)));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->contact_counts, capacity * sizeof(uint32_t)));
    FFX_LAUNCH_KERNEL(solver->gpu, find_solids, count, .model = *job->model, .range = range,
                      .count = count, .items = &colliders->items,
                      .collider_count = colliders->count, .positions = &tension->positions,
                      .contacts = &tension->contacts, .contact_counts = &tension->contact_counts);
    return FFX_OK;
}

static ffx_status find_stress(const ffx_sph_job *job, ffx_tension_constants constants)
{
    const ffx_sph_model *model = job->model;
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_tension *tension = &solver->tension;
    const ffx_gpu_grid *grid = &tension->grid;
    const uint32_t count = solver->liquid.count;
    ffx_gpu_colliders colliders = {0};
    if (job->solids->colliders.count > 0) {
        colliders = *job->solids->colliders.mirror;
        FFX_TRY(find_solids(job, &colliders, tension_solid_range(model, &constants)));
    }
    FFX_LAUNCH_KERNEL(solver->gpu, find_stress, count, .model = *model, .constants = constants,
                      .count = count, .plan = grid->plan, .starts = &grid->starts,
                      .order = &grid->order, .positions = &tension->positions,
                      .collider_count = colliders.count, .items = &colliders.items,
                      .contacts = &tension->contacts, .contact_counts = &tension->contact_counts,
                      .normals = &tension->normals, .skews = &tension->skews,
                      .next_velocity = &solver->next_velocity, .loads = &colliders.loads);
    return FFX_OK;
}

ffx_status ffx_gpu_sph_apply_tension(ffx_sph_job *job)
{
    const ffx_sph_model *model = job->model;
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_tension *tension = &solver->tension;
    const ffx_gpu_grid *grid = &tension->grid;
    const uint32_t count = solver->liquid.count;
    if (count == 0)
        return FFX_OK;
    const ffx_tension_constants constants = ffx_sph_tension_calibrate(model, job->dt);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_TENSION);
    FFX_TRY(reserve(job));
    FFX_TRY(sort_particles(job, constants.range));
    FFX_TRY(find_stress(job, constants));
    FFX_LAUNCH_KERNEL(solver->gpu, apply_tension, count, .constants = constants,
                      .dimensions = model->dimensions, .count = count, .plan = grid->plan,
                      .starts = &grid->starts, .order = &grid->order,
                      .positions = &tension->positions, .normals = &tension->normals,
                      .skews = &tension->skews, .next_velocity = &solver->next_velocity);
    return ffx_gpu_colliders_update_bodies(&job->solids->colliders);
}

void ffx_gpu_tension_free(ffx_gpu_tension *tension)
{
    ffx_gpu_grid_free(&tension->grid);
    FFX_FREE_BUFFERS(&tension->positions, &tension->normals, &tension->skews, &tension->contacts,
                     &tension->contact_counts);
}
