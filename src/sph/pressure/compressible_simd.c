/* Pressure from compression: Becker and Teschner 2007, "Weakly compressible SPH for free surface
 * flows", and Müller, Charypar and Gross 2003, "Particle-Based Fluid Simulation for Interactive
 * Applications". Pressure is clamped at 0. A bulk viscosity damps sound, with which a pool would
 * otherwise ring for many seconds, and leaves shear alone. */
#include "sph/coincident_math.h"
#include "sph/records.h"

/* The kernel's sum over the neighbours. Each row's kernel is evaluated one iteration late, so that
 * it does not wait for the gather. The first iteration adds the particle itself. */
FFX_INLINE wide sum_weights(const ffx_sph_job *job, size_t i, float inverse_support, bool spline)
{
    const ffx_sph_liquid *liquid = job->liquid;
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    const float *positions = liquid->positions;
    const wide3 position = wide3_load(job->set->position, i);
    wide sum = wide_set(0);
    wide3 offset = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        PREFETCH_ENTRIES(row);
        const wide3 other = gather_records(positions, 4, row).vector;
        sum += pair_at(offset, inverse_support, spline).weight;
        offset = wide3_sub(position, other);
    }
    return sum + pair_at(offset, inverse_support, spline).weight;
}

/* Sets the density and the pressure, and returns the target density. */
FFX_INLINE wide pressure_at(const ffx_sph_job *job, size_t i)
{
    const ffx_sph_model *model = job->model;
    ffx_sph_liquid *liquid = job->liquid;
    const float dt = job->dt;
    const bool spline = model->config.method == FFX_SPH_WCSPH;
    const float inverse_support = 1 / model->support;
    const wide weights = spline ? sum_weights(job, i, inverse_support, true)
                                : sum_weights(job, i, inverse_support, false);
    const wide density = model->density_scale * weights + wide_load(liquid->solid_density + i);
    const wide target_density = record_density(model, liquid, i, density, wide_set(0), dt);

    float *last_compression = liquid->previous_pressure->columns[0] + i;
    const wide compression = wide_positive_part(density - target_density);
    const wide_pressure pressure =
        pressure_of(model, density, compression, wide_load(last_compression), dt);
    wide_store(last_compression, compression);
    wide_store(liquid->pressure->columns[0] + i, pressure.reported);
    store_records(liquid->velocities + 4 * i, 4, wide3_load(job->set->velocity, i),
                  pressure.acting);
    return target_density;
}

/* Returns the highest target density. */
static float compute_pressure(const void *job, ffx_range range)
{
    wide highest = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        highest = wide_max(highest, wide_keep(wide_before(i, range.end), pressure_at(job, i)));
    return wide_largest(highest);
}

void FFX_SIMD_FUNCTION(ffx_sph_compute_pressure)(const ffx_sph_job *job)
{
    const size_t count = job->set->count;
    job->liquid->may_coincide =
        ffx_parallel_max(job->context, 0, count, count, compute_pressure, job) > COINCIDENT_DENSITY;
    pad_liquid_records(job);
}

FFX_INLINE void apply_forces_at(const ffx_sph_job *job, size_t i, size_t end,
                                wide_unpaired *unpaired, bool spline)
{
    const ffx_sph_model *model = job->model;
    const ffx_sph_liquid *liquid = job->liquid;
    const float *positions = liquid->positions, *velocities = liquid->velocities;
    const float inverse_support = 1 / model->support;
    const pair_constants constants = pair_constants_of(model);
    const wide3 position = wide3_load(job->set->position, i);
    const wide_record own = load_records(velocities + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);

    wide3 friction = {0};
    wide_gradient_sums sums = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += BATCH_ROWS * FFX_GROUP) {
        const size_t rows = batch_rows(row, list);
        wide_pair pairs[BATCH_ROWS];
        wide rises[BATCH_ROWS];
        for (size_t k = 0; k < rows; k++)
            pairs[k] = pair_at(
                wide3_sub(position, gather_records(positions, 4, row + FFX_GROUP * k).vector),
                inverse_support, spline);
        for (size_t k = 0; k < rows; k++) {
            PREFETCH_ENTRIES(row + FFX_GROUP * k);
            const wide_record other = gather_records(velocities, 4, row + FFX_GROUP * k);
            friction = add_pair_friction(friction, constants, pairs[k],
                                         wide3_sub(other.vector, own.vector));
            rises[k] = other.scalar - own.scalar;
        }
        for (size_t k = 0; k < rows; k++)
            add_to_gradient_sums(&sums, pairs[k], rises[k]);
    }
    const wide_solids solids = solids_at(liquid, i);
    const wide_gradient gradient =
        gradient_of(model, &sums, solids, own.scalar,
                    is_held(job->solids->sides, job->model->gravity), job->dt);
    record_gradient(job, i, end, &gradient, unpaired);
    float *pressure = liquid->pressure->columns[0] + i;
    wide_store(pressure,
               wide_load(pressure) * pressure_scale_of(model, &sums, solids, gradient.interior));
    wide3_store(liquid->next_velocity, i,
                accelerated(model, &gradient, own.vector, friction, job->dt));
}

static ffx_sph_sums apply_forces(const ffx_sph_job *job, ffx_range range)
{
    wide_unpaired unpaired = {0};
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        if (job->model->config.method == FFX_SPH_WCSPH)
            apply_forces_at(job, i, range.end, &unpaired, true);
        else
            apply_forces_at(job, i, range.end, &unpaired, false);
    return sums_of_unpaired(unpaired);
}

void FFX_SIMD_FUNCTION(ffx_sph_apply_forces)(const ffx_sph_job *job)
{
    const ffx_sph_sums sums = ffx_sph_sum_particles(job, job->set->count, apply_forces);
    keep_unpaired(job, &sums);
}
