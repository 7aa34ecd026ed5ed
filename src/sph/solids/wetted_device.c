/* Loads the wetted surfaces of the colliders on a device. The host reads nothing. */
#include "sph/solids/solids_kernels.h"
#include "sph/sph_device.h"

ffx_status ffx_gpu_sph_load_wetted_areas(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_wetted *own = &solver->wetted;
    const ffx_gpu_colliders *colliders = job->solids->colliders.mirror;
    const ffx_wetted_film *films = ffx_sph_films(&job->sph->seepage);
    const size_t count = colliders->count, film_bytes = count * sizeof *films;
    const size_t sum_bytes = (FFX_WETTED_LOADS * count + 1) * sizeof(ffx_collider_load);
    const size_t least_bytes = count * sizeof(ffx_ordered_float);
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &own->sums, sum_bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &own->negated_least, least_bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &own->films, film_bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &own->surfaces, count * sizeof(ffx_wetted_surface)));
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SOLIDS);
    ffx_buffer_zero(own->sums, 0, sum_bytes);
    ffx_buffer_zero(own->negated_least, 0, least_bytes);
    if (films)
        ffx_buffer_write(own->films, 0, film_bytes, films);
    FFX_LAUNCH_KERNEL(solver->gpu, sum_wetted_surfaces, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .contact_lists = ffx_gpu_sph_contacts(solver), .items = &colliders->items,
                      .count = colliders->count, .pressures = ffx_gpu_sph_pressures(job),
                      .positions = &solver->positions, .interior = &solver->interior,
                      .rise_to_solids = &solver->rise_to_solids, .sums = &own->sums,
                      .negated_least = &own->negated_least);
    FFX_LAUNCH_KERNEL_GROUPS(
        solver->gpu, load_wetted_surfaces, 1, 1, .sph_particles = ffx_gpu_sph_particles(job),
        .items = &colliders->items, .count = colliders->count, .sums = &own->sums,
        .negated_least = &own->negated_least, .has_films = films != NULL, .films = &own->films,
        .unpaired = &solver->unpaired, .report = &solver->report, .surfaces = &own->surfaces,
        .loads = &colliders->loads);
    return FFX_OK;
}

void ffx_gpu_sph_cancel_unfelt(const ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_colliders *colliders = job->solids->colliders.mirror;
    ffx_buffer_zero(solver->unpaired, 0, FFX_UNPAIRED_SUMS * sizeof(ffx_exact_sum));
    FFX_LAUNCH_KERNEL(solver->gpu, sum_unfelt, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .positions = &solver->positions,
                      .unfelt = &solver->dfsph.unfelt, .unpaired = &solver->unpaired);
    FFX_LAUNCH_KERNEL_GROUPS(
        solver->gpu, cancel_unfelt, 1, 1, .sph_particles = ffx_gpu_sph_particles(job),
        .items = &colliders->items, .count = colliders->count, .sums = &solver->wetted.sums,
        .unpaired = &solver->unpaired, .report = &solver->report,
        .surfaces = &solver->wetted.surfaces, .loads = &colliders->loads);
}

void ffx_gpu_wetted_free(ffx_gpu_wetted *wetted)
{
    FFX_FREE_BUFFERS(&wetted->sums, &wetted->negated_least, &wetted->films, &wetted->surfaces);
}
