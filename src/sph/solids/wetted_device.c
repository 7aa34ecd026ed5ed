/* Sums the wetted surfaces of the colliders on a device. */
#include "core/memory.h"
#include "sph/solids/solids_kernels.h"
#include "sph/sph_device.h"

static ffx_precise vector_of(const ffx_exact_sum sums[3])
{
    return (ffx_precise){ffx_exact_sum_total(sums), ffx_exact_sum_total(sums + 1),
                         ffx_exact_sum_total(sums + 2)};
}

static ffx_spatial spatial_of_load(const ffx_collider_load *load)
{
    ffx_spatial sum;
    d3_store(sum.linear, vector_of(load->parts));
    d3_store(sum.angular, vector_of(load->parts + 3));
    return sum;
}

/* Reads the results of the kernel load_wetted_areas and of the prediction into ffx_sph_wetted. */
static ffx_status fetch_wetted(const ffx_sph_job *job, size_t sum_bytes, size_t least_bytes)
{
    const ffx_gpu_wetted *own = &job->sph->on_device->wetted;
    ffx_sph_wetted *wetted = &job->sph->wetted;
    const size_t count = job->solids->colliders.count;
    const ffx_collider_load *sums = own->received_sums;
    ffx_sph_report report;
    FFX_TRY(ffx_buffer_read(own->sums, 0, sum_bytes, own->received_sums));
    FFX_TRY(ffx_buffer_read(own->negated_least, 0, least_bytes, own->received_least));
    FFX_TRY(ffx_buffer_read(job->sph->on_device->report, 0, sizeof report, &report));
    for (size_t k = 0; k < count; k++) {
        const ffx_exact_sum *moment = sums[FFX_WETTED_MOMENT * count + k].parts;
        wetted->surfaces[k] = (ffx_wetted_surface){
            .added = spatial_of_load(&sums[FFX_WETTED_ADDED * count + k]),
            .vector_area = spatial_of_load(&sums[FFX_WETTED_VECTOR_AREA * count + k]),
            .moment = vector_of(moment),
            .area = ffx_exact_sum_total(moment + FFX_LOAD_MASS),
            .pressure =
                ffx_exact_sum_total(sums[FFX_WETTED_ADDED * count + k].parts + FFX_LOAD_MASS),
            .least = -ffx_from_ordered_float(own->received_least[k])};
    }
    wetted->walls = vector_of(sums[FFX_WETTED_LOADS * count].parts);
    wetted->unpaired = vector_of(report.unpaired);
    wetted->unpaired_moment = vector_of(report.unpaired + 3);
    return FFX_OK;
}

ffx_status ffx_gpu_sph_load_wetted_areas(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_wetted *own = &solver->wetted;
    const ffx_colliders *colliders = &job->solids->colliders;
    const size_t loads = FFX_WETTED_LOADS * colliders->count + 1;
    const size_t sum_bytes = loads * sizeof *own->received_sums;
    const size_t least_bytes = colliders->count * sizeof *own->received_least;
    FFX_TRY(ffx_sph_wetted_clear(job));
    FFX_TRY(FFX_RESERVE(job->context, own->received_sums, loads));
    FFX_TRY(FFX_RESERVE(job->context, own->received_least, colliders->count));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &own->sums, sum_bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &own->negated_least, least_bytes));
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SOLIDS);
    ffx_buffer_zero(own->sums, 0, sum_bytes);
    ffx_buffer_zero(own->negated_least, 0, least_bytes);
    FFX_LAUNCH_KERNEL(solver->gpu, load_wetted_areas, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .contact_lists = ffx_gpu_sph_contacts(solver),
                      .items = &colliders->mirror->items, .count = colliders->mirror->count,
                      .pressures = ffx_gpu_sph_pressures(job), .positions = &solver->positions,
                      .interior = &solver->interior, .rise_to_solids = &solver->rise_to_solids,
                      .sums = &own->sums, .negated_least = &own->negated_least);
    FFX_TRY(fetch_wetted(job, sum_bytes, least_bytes));
    ffx_sph_wetted_apply(job);
    return FFX_OK;
}

void ffx_gpu_wetted_free(ffx_gpu_wetted *wetted)
{
    FFX_FREE_BUFFERS(&wetted->sums, &wetted->negated_least);
    ffx_free(wetted->received_sums);
    ffx_free(wetted->received_least);
}
