/* Sums the density that a boundary's samples add at each penalty contact. */
#include "sph/records.h"

#include "sph/boundary/samples_math.h"

static void sum_samples(const void *opaque, ffx_range contacts)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_boundary *scratch = &job->sph->boundary;
    const ffx_penalty *penalty = &scratch->penalty;
    const sample_constants constants =
        sample_constants_of(job->model->spacing, job->model->layer_density);
    for (size_t k = contacts.begin; k < contacts.end; k += FFX_LANES) {
        const wide3 position = wide3_load(penalty->origin, k);
        const wide3 normal = wide3_load(penalty->normal, k);
        const ffx_neighbour_list list = ffx_neighbours_of(&scratch->samples, k);
        wide_sample_density sum = {wide_set(0), wide_set(0)};
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_record sample = gather_records(scratch->records, 4, row);
            sum = add_sample(sum, constants, wide3_sub(position, sample.vector), sample.scalar,
                             normal);
        }
        const wide_sample_density found = sample_density_of(sum, constants);
        wide_store(scratch->density + k, found.density);
        wide_store(scratch->slope + k, found.slope);
    }
}

void FFX_SIMD_FUNCTION(ffx_sph_sample_density)(const ffx_sph_job *job)
{
    const size_t count = job->sph->boundary.penalty.count;
    ffx_parallel_for(job->context, 0, count, count, sum_samples, job);
}
