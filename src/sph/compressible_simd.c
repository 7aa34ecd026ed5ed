/* Pressure from compression: Becker and Teschner 2007, "Weakly compressible SPH for free surface
 * flows", and Müller, Charypar and Gross 2003, "Particle-Based Fluid Simulation for Interactive
 * Applications". Pressure is clamped at 0. A bulk viscosity damps sound, with which a pool would
 * otherwise ring for many seconds, and leaves shear alone. */
#include "exec/parallel.h"
#include "math/vec.h"
#include "sph/pairs.h"

/* Each row's kernel is found a turn late, so that it does not wait for the gather. The turn before
 * the first row adds the particle itself. */
FFX_INLINE wide sum_weights(const ffx_sph_liquid *liquid, size_t i, float inverse_support,
                            bool spline)
{
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    const float *places = liquid->places;
    const wide3 position = wide3_load(liquid->set->position, i);
    wide sum = wide_set(0);
    wide3 offset = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 other = gather_field(places, 4, row).vector;
        sum += pair_at(offset, inverse_support, spline).weight;
        offset = wide3_sub(position, other);
    }
    return sum + pair_at(offset, inverse_support, spline).weight;
}

/* Returns the unloaded density. */
FFX_INLINE wide find_pressure(const ffx_sph_model *model, ffx_sph_liquid *liquid, size_t i,
                              float dt)
{
    const bool spline = model->config.method == FFX_SPH_WCSPH;
    const float inverse_support = 1 / model->support;
    const wide weights = spline ? sum_weights(liquid, i, inverse_support, true)
                                : sum_weights(liquid, i, inverse_support, false);
    const wide density = model->density_scale * weights + wide_load(liquid->solid_cover + i);
    const wide unloaded = record_density(model, liquid, i, density, dt);

    float *last_compression = liquid->memory->columns[0] + i;
    const wide compression = wide_positive_part(density - unloaded);
    const wide_pressure pressure =
        pressure_of(model, density, compression, wide_load(last_compression), dt);
    wide_store(last_compression, compression);
    wide_store(liquid->pressure->columns[0] + i, pressure.reported);
    store_field(liquid->motions + 4 * i, 4, wide3_load(liquid->set->velocity, i), pressure.acting);
    return unloaded;
}

float FFX_KERNEL(ffx_sph_find_pressure)(const ffx_context *context, const ffx_sph_model *model,
                                        ffx_sph_liquid *liquid, float dt)
{
    const ffx_blocks blocks = ffx_blocks_of(liquid->set->count, FFX_SPH_BLOCK);
    float highest = 0;
    FFX_PARALLEL_FOR(context, blocks.total, reduction(max : highest))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide most = wide_set(0);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES)
            most = wide_max(
                most, wide_keep(wide_before(i, range.end), find_pressure(model, liquid, i, dt)));
        highest = max_f(highest, wide_largest(most));
    }
    ffx_sph_pad_records(liquid->motions, 4, blocks.total, 0);
    return highest;
}

FFX_INLINE wide3 next_velocity(const ffx_sph_model *model, const ffx_sph_liquid *liquid, size_t i,
                               float dt, bool spline)
{
    const float *places = liquid->places, *motions = liquid->motions;
    const float inverse_support = 1 / model->support;
    const pair_law law = pair_law_of(model);
    const wide3 position = wide3_load(liquid->set->position, i);
    const wide_field own = load_field(motions + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);

    wide3 sum = {0};
    wide virial = wide_set(0);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide_pair pair = pair_at(wide3_sub(position, gather_field(places, 4, row).vector),
                                       inverse_support, spline);
        const wide_field other = gather_field(motions, 4, row);
        sum = add_pair_force(sum, law, pair, wide3_sub(other.vector, own.vector),
                             own.scalar + other.scalar);
        virial += pair.slope * pair.distance2;
    }
    float *pressure = liquid->pressure->columns[0] + i;
    wide_store(pressure, wide_load(pressure) * gauge_of(model, solids_at(liquid, i), virial));
    return accelerated(model, solids_at(liquid, i), wide3_load(liquid->set->velocity, i), sum,
                       own.scalar, dt);
}

void FFX_KERNEL(ffx_sph_accelerate)(const ffx_context *context, const ffx_sph_model *model,
                                    ffx_sph_liquid *liquid, float dt)
{
    const ffx_blocks blocks = ffx_blocks_of(liquid->set->count, FFX_SPH_BLOCK);
    const bool spline = model->config.method == FFX_SPH_WCSPH;
    FFX_PARALLEL_FOR(context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES)
            wide3_store(liquid->next_velocity, i,
                        spline ? next_velocity(model, liquid, i, dt, true)
                               : next_velocity(model, liquid, i, dt, false));
    }
}
