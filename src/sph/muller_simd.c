/* Müller, Charypar and Gross 2003, "Particle-Based Fluid Simulation for Interactive Applications".
 * Pressure is clamped at 0, and the kernels are calibrated on the lattice. A bulk viscosity damps
 * sound, with which a pool would otherwise ring for many seconds, and leaves shear alone. */
#include "sph/liquid.h"

#include "core/parallel.h"
#include "core/vec.h"
#include "sph/records.h"

/* Keeps the direction between coincident particles finite; in h^2. */
#define TINY_DISTANCE2 1e-12f
/* Substeps that pressure may look ahead. Beyond this it would only magnify rounding. */
#define MAX_LEAD 100.0f

FFX_INLINE wide poly6_at(wide distance2, float inverse_support2)
{
    return poly6(wide_positive_part(1 - distance2 * inverse_support2));
}

/* Each row's kernel is found a turn late, so that it does not wait for the gather. The turn before
 * the first row adds the particle itself. */
FFX_INLINE wide sum_poly6(const ffx_sph_liquid *liquid, size_t i, wide3 position,
                          float inverse_support2)
{
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide sum = wide_set(0);
    wide3 offset = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 other = gather_field(liquid->points, 4, row).vector;
        sum += poly6_at(wide3_dot(offset, offset), inverse_support2);
        offset = wide3_sub(position, other);
    }
    return sum + poly6_at(wide3_dot(offset, offset), inverse_support2);
}

void FFX_KERNEL(ffx_muller_find_pressure)(const ffx_context *context, const ffx_sph_model *model,
                                          ffx_sph_liquid *liquid, float dt)
{
    const ffx_particles *set = liquid->set;
    const float inverse_support2 = 1 / (model->support * model->support);
    const float stiffness = model->sound_speed * model->sound_speed;
    const float eased = model->easing_rate * dt;
    const float lead = min_f(model->look_ahead / dt, MAX_LEAD);
    const wide one = wide_set(1);
    float *unloaded_column = liquid->unloaded->columns[0];
    float *compression_column = liquid->compression->columns[0];
    const ffx_blocks blocks = ffx_blocks_of(set->count, FFX_SPH_BLOCK);

    FFX_PARALLEL_FOR(context, set->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide3 position = wide3_load(set->position, i);
            const wide density =
                model->density_scale * sum_poly6(liquid, i, position, inverse_support2) +
                wide_load(liquid->solid_cover + i) + wide_load(liquid->boundary_cover + i);
            const wide before = wide_load(unloaded_column + i);
            const wide unloaded =
                wide_max(wide_select(before == 0, density, wide_min(before - eased, density)), one);
            const wide compression = wide_positive_part(density - unloaded);
            const wide rise = compression - wide_load(compression_column + i);
            const wide pressure = stiffness * wide_positive_part(compression + lead * rise);

            wide_store(unloaded_column + i, unloaded);
            wide_store(compression_column + i, compression);
            wide_store(liquid->density->columns[0] + i, density * model->rest_density);
            wide_store(liquid->pressure->columns[0] + i,
                       compression * (stiffness * model->rest_density));
            /* A low density at the surface means missing neighbours, not larger particles. */
            store_field(liquid->states + 8 * i, position, 1 / wide_max(density, one));
            store_field(liquid->states + 8 * i + 4, wide3_load(set->velocity, i), pressure);
        }
    }
    ffx_sph_pad_records(liquid->states, 8, set->count);
}

FFX_INLINE wide3 next_velocity(const ffx_sph_model *model, const ffx_sph_liquid *liquid, size_t i,
                               float dt)
{
    const float *states = liquid->states;
    const float inverse_support = 1 / model->support, damping_speed = model->damping_speed;
    const float tiny = TINY_DISTANCE2 * model->support * model->support;
    const float diffusion = model->viscosity * model->laplacian_scale / model->gradient_scale;
    const wide_field place = load_field(states + 8 * i), motion = load_field(states + 8 * i + 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);

    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide_field other_place = gather_field(states, 8, row);
        const wide_field other_motion = gather_field(states + 4, 8, row);
        const wide3 offset = wide3_sub(place.vector, other_place.vector);
        const wide3 lag = wide3_sub(other_motion.vector, motion.vector);
        const wide distance =
            wide_sqrt(tiny + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z);
        const wide inverse_distance = 1 / distance;
        const wide nearness = wide_positive_part(1 - distance * inverse_support);
        const wide approach = wide_positive_part(wide3_dot(offset, lag)) * inverse_distance;
        const wide repulsion =
            pair_repulsion(motion.scalar + other_motion.scalar, approach, damping_speed, nearness);
        sum = wide3_add_scaled(sum, offset, repulsion * other_place.scalar * inverse_distance);
        sum = wide3_add_scaled(sum, lag, diffusion * nearness * other_place.scalar);
    }
    const wide3 acceleration =
        wide3_add_scaled(wide3_set(model->gravity), sum, model->gradient_scale * place.scalar);
    return wide3_add_scaled(motion.vector, acceleration, wide_set(dt));
}

void FFX_KERNEL(ffx_muller_accelerate)(const ffx_context *context, const ffx_sph_model *model,
                                       ffx_sph_liquid *liquid, float dt)
{
    const ffx_blocks blocks = ffx_blocks_of(liquid->set->count, FFX_SPH_BLOCK);
    FFX_PARALLEL_FOR(context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES)
            wide3_store(liquid->next_velocity, i, next_velocity(model, liquid, i, dt));
    }
}
