/* The two passes of an iteration of sph/packing/packing.h. */
#include "sph/records.h"

/* In square spacings: the impulse per unit of compression, and the even one that orders particles.
 * More of the first would overshoot, and more of the second would crowd the first layer. */
#define COMPRESSION_GAIN 0.5f
#define ORDERING_IMPULSE 0.06f
/* In spacings: the longest move in one iteration. */
#define MAX_STRIDE 0.1f

FFX_INLINE wide_pair pair_with(const ffx_sph_model *model, wide3 own, wide3 other)
{
    const wide3 offset = wide3_sub(own, other);
    return model->config.method == FFX_SPH_MULLER ? pair_at(offset, 1 / model->support, false)
                                                  : pair_at(offset, 1 / model->support, true);
}

static void store_positions(const void *opaque, ffx_range range)
{
    const ffx_sph_liquid *liquid = ((const ffx_sph_job *)opaque)->liquid;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        store_records(liquid->velocities + 4 * i, 4, wide3_load(liquid->next_position, i),
                      wide_set(0));
}

static float find_misfit(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_liquid *liquid = job->liquid;
    wide largest = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide_int mobile = (wide_load(liquid->interior + i) > 0) & wide_before(i, range.end);
        const wide3 own = wide3_load(liquid->next_position, i);
        const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
        wide weights = wide_set(1);
        for (const uint32_t *row = list.begin; wide_bits(mobile) && row < list.end;
             row += FFX_GROUP)
            weights += pair_with(job->model, own, gather_records(liquid->velocities, 4, row).vector)
                           .weight;
        const wide compression = wide_keep(mobile, job->model->density_scale * weights +
                                                       wide_load(liquid->solid_density + i) - 1);
        store_records(liquid->positions + 4 * i, 4, own, compression);
        largest = wide_max(largest, wide_abs(compression));
    }
    return wide_largest(largest);
}

float FFX_SIMD_FUNCTION(ffx_sph_find_misfit)(const ffx_sph_job *job)
{
    const size_t count = job->sph->packing.count;
    ffx_parallel_for(job->context, 0, count, count / 8, store_positions, job);
    ffx_sph_pad_records(job->liquid->velocities, 4, count, FFX_SPH_FAR);
    const float largest = ffx_parallel_max(job->context, 0, count, count, find_misfit, job);
    ffx_sph_pad_records(job->liquid->positions, 4, count, FFX_SPH_FAR);
    return largest;
}

FFX_INLINE wide impulse_of(wide compression)
{
    return COMPRESSION_GAIN * compression + ORDERING_IMPULSE;
}

static void reduce_misfit(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_model *model = job->model;
    ffx_sph_liquid *liquid = job->liquid;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide_int mobile = (wide_load(liquid->interior + i) > 0) & wide_before(i, range.end);
        if (!wide_bits(mobile))
            continue;
        const wide_record own = load_records(liquid->positions + 4 * i, 4);
        const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
        wide3 sum = {0};
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_record other = gather_records(liquid->positions, 4, row);
            const wide_pair pair = pair_with(model, own.vector, other.vector);
            sum = wide3_add_scaled(
                sum, pair.offset, pair.slope * (impulse_of(own.scalar) + impulse_of(other.scalar)));
        }
        const wide3 push =
            wide3_add_scaled(wide3_scale(solids_at(liquid, i).slope, impulse_of(own.scalar)), sum,
                             wide_set(model->gradient_scale));
        const wide stride = wide_sqrt(wide3_dot(push, push)) * model->spacing;
        const wide scale =
            MAX_STRIDE * model->spacing * model->spacing / wide_max(stride, wide_set(MAX_STRIDE));
        wide3_store(liquid->next_position, i,
                    wide3_select(mobile, wide3_add_scaled(own.vector, push, scale), own.vector));
    }
}

void FFX_SIMD_FUNCTION(ffx_sph_reduce_misfit)(const ffx_sph_job *job)
{
    const size_t count = job->sph->packing.count;
    ffx_parallel_for(job->context, 0, count, count, reduce_misfit, job);
}
