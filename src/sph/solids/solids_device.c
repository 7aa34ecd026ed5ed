/* The passes of SPH against walls and colliders, on a device. */
#include "sph/solids/solids_device.h"

#include "core/memory.h"
#include "sph/solids/solids_kernels.h"
#include "sph/sph_device.h"

/* NULL if there are no colliders. */
static const ffx_gpu_colliders *mirror_of(const ffx_sph_job *job)
{
    const ffx_colliders *colliders = &job->solids->colliders;
    return colliders->count > 0 ? colliders->mirror : NULL;
}

ffx_status ffx_gpu_sph_solids_prepare(ffx_sph_job *job)
{
    ffx_colliders *colliders = &job->solids->colliders;
    ffx_gpu_sph_solids *own = &job->sph->on_device->solids;
    ffx_gpu *gpu = job->context->gpu;
    const size_t count = colliders->count, capacity = job->most_particles;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(ffx_buffer_reserve(gpu, &own->free_distance, capacity * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->spare_free_distance, capacity * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->occluded, capacity * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->mass_ratios, count * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->trial_loads, count * sizeof(ffx_collider_load)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->responses, count * 2 * sizeof(ffx_spatial32)));
    FFX_TRY(FFX_RESERVE(job->context, own->received, count));
    FFX_TRY(ffx_gpu_colliders_send(gpu, colliders));

    /* A step that failed may have left something. */
    ffx_buffer_zero(colliders->mirror->loads, 0, count * sizeof(ffx_collider_load));
    ffx_buffer_zero(own->trial_loads, 0, count * sizeof(ffx_collider_load));
    ffx_buffer_zero(own->mass_ratios, 0, count * sizeof(float));
    return FFX_OK;
}

void ffx_gpu_sph_solids_free(ffx_gpu_sph_solids *solids)
{
    FFX_FREE_BUFFERS(&solids->free_distance, &solids->spare_free_distance, &solids->occluded,
                     &solids->mass_ratios, &solids->trial_loads, &solids->responses);
    ffx_free(solids->received);
}

static void confine(const ffx_sph_job *job, uint32_t pass)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_colliders *colliders = mirror_of(job);
    if (!colliders)
        return;

    double *const stage = ffx_gpu_set_timer(solver->gpu, NULL);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SOLIDS);
    FFX_LAUNCH_KERNEL(
        solver->gpu, confine, solver->liquid.count, .sph_particles = ffx_gpu_sph_particles(job),
        .contact_lists = ffx_gpu_sph_contacts(solver), .pass = pass,
        .move = job->solid_speed * job->dt, .max_speed = FFX_MAX_MAGNITUDE,
        .items = &colliders->items, .count = colliders->count,
        .next_position = &solver->next_position, .next_velocity = &solver->next_velocity,
        .free_distance = &solver->solids.free_distance, .loads = &colliders->loads,
        .ccd_corrections = &solver->ccd_corrections, .report = &solver->report);
    ffx_gpu_set_timer(solver->gpu, stage);
}

void ffx_gpu_sph_leave_colliders(const ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    solver->solids.known = solver->liquid.count;
    confine(job, FFX_BEFORE_STEP);
}

void ffx_gpu_sph_confine(ffx_sph_job *job, bool after_ccd)
{
    confine(job, after_ccd ? FFX_AFTER_CCD : FFX_AFTER_ADVECTION);
}

static void remove_occluded_pairs(const ffx_sph_job *job, const ffx_gpu_colliders *colliders)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    for (uint32_t pass = 0; pass < 2; pass++)
        FFX_LAUNCH_KERNEL(solver->gpu, remove_occluded_pairs, solver->liquid.count,
                          .sph_particles = ffx_gpu_sph_particles(job), .pass = pass,
                          .items = &colliders->items, .count = colliders->count,
                          .lists = &solver->lists, .neighbour_counts = &solver->neighbour_counts,
                          .occluded = &solver->solids.occluded, .positions = &solver->positions,
                          .planes = &solver->next_velocity);
}

static ffx_status find_mass_ratios(const ffx_sph_job *job, const ffx_gpu_colliders *colliders)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_sph_solids *own = &solver->solids;
    float *ratios = job->solids->mass_ratio;
    const size_t bytes = colliders->count * sizeof *own->received;
    FFX_LAUNCH_KERNEL(solver->gpu, sum_mass_ratios, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver), .items = &colliders->items,
                      .positions = &solver->positions, .sums = &own->trial_loads);
    FFX_TRY(ffx_buffer_read(own->trial_loads, 0, bytes, own->received));
    ffx_buffer_zero(own->trial_loads, 0, bytes);
    for (uint32_t index = 0; index < colliders->count; index++)
        ratios[index] = (float)ffx_exact_sum_total(own->received[index].parts + FFX_LOAD_MASS);
    ffx_buffer_write(own->mass_ratios, 0, colliders->count * sizeof *ratios, ratios);
    return FFX_OK;
}

ffx_status ffx_gpu_sph_find_solid_contacts(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_sph_solids *own = &solver->solids;
    const ffx_gpu_colliders *colliders = mirror_of(job);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SOLIDS);
    if (!colliders) {
        FFX_LAUNCH_KERNEL(solver->gpu, find_wall_contacts, solver->liquid.count,
                          .sph_particles = ffx_gpu_sph_particles(job),
                          .positions = &solver->positions, .velocities = &solver->velocities,
                          .contacts = &solver->contacts, .contact_counts = &solver->contact_counts,
                          .report = &solver->report, .solid_densities = &solver->solid_densities);
        return FFX_OK;
    }
    FFX_SWAP(own->free_distance, own->spare_free_distance);
    FFX_LAUNCH_KERNEL(solver->gpu, find_solid_contacts, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .searched = job->searched,
                      .items = &colliders->items, .count = colliders->count,
                      .order = &solver->grid.order, .known = own->known,
                      .earlier_free_distance = &own->spare_free_distance,
                      .free_distance = &own->free_distance, .positions = &solver->positions,
                      .velocities = &solver->velocities, .contacts = &solver->contacts,
                      .contact_counts = &solver->contact_counts, .report = &solver->report,
                      .solid_densities = &solver->solid_densities, .planes = &solver->next_velocity,
                      .occluded = &own->occluded);
    own->known = solver->liquid.count;
    if (job->searched)
        remove_occluded_pairs(job, colliders);
    return job->solids->colliders.body_count > 0 ? find_mass_ratios(job, colliders) : FFX_OK;
}

ffx_status ffx_gpu_sph_apply_wall_friction(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_colliders *colliders = mirror_of(job);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SOLIDS);
    if (!colliders) {
        FFX_LAUNCH_KERNEL(solver->gpu, apply_wall_friction, solver->liquid.count,
                          .sph_particles = ffx_gpu_sph_particles(job),
                          .contact_lists = ffx_gpu_sph_contacts(solver),
                          .next_velocity = &solver->next_velocity);
        return FFX_OK;
    }
    FFX_LAUNCH_KERNEL(solver->gpu, apply_solid_friction, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .contact_lists = ffx_gpu_sph_contacts(solver), .items = &colliders->items,
                      .count = colliders->count, .mass_ratios = &solver->solids.mass_ratios,
                      .pressures = ffx_gpu_sph_pressures(job),
                      .next_velocity = &solver->next_velocity, .loads = &colliders->loads);
    ffx_colliders_apply_gravity(&job->solids->colliders, job->model->gravity, job->time.length);
    return ffx_gpu_colliders_update_bodies(&job->solids->colliders);
}

ffx_status ffx_gpu_sph_move_colliders(ffx_sph_job *job)
{
    ffx_colliders *colliders = &job->solids->colliders;
    if (colliders->count == 0)
        return FFX_OK;
    job->solid_speed = ffx_colliders_max_speed(colliders, job->model->interior);
    ffx_colliders_place(colliders, job->time.done + job->time.length);
    return ffx_gpu_colliders_send(job->context->gpu, colliders);
}
