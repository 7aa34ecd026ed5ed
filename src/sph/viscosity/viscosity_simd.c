/* The viscosity solve's loops over the particles. */
#include "sph/records.h"

#include "sph/viscosity/viscosity_math.h"

/* The change of velocity in a substep from viscosity's resistance to the rate that `kind` selects.
 * It reads the velocities from the vectors of `velocities`, and the suction from their scalars. */
FFX_INLINE wide3 resist(const ffx_sph_job *job, size_t i, wide_record own, pair_rate kind)
{
    const ffx_sph_liquid *liquid = job->liquid;
    const float *positions = liquid->positions, *velocities = liquid->velocities;
    const viscous_constants constants = viscous_constants_of(job->model, job->dt);
    const wide3 position = wide3_load(job->set->position, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 offset = wide3_sub(position, gather_records(positions, 4, row).vector);
        const wide_record other = gather_records(velocities, 4, row);
        sum = add_resistance(sum, constants, kind, offset, wide3_sub(other.vector, own.vector),
                             own.scalar + other.scalar);
    }
    return wide3_scale(sum, wide_set(constants.scale_to_velocity));
}

FFX_INLINE wide3 keep3(wide_int mask, wide3 v)
{
    return (wide3){wide_keep(mask, v.x), wide_keep(mask, v.y), wide_keep(mask, v.z)};
}

typedef struct pack_job {
    float *const *columns;
    const float *suction;
    float *records;
} pack_job;

static void pack(const void *opaque, ffx_range range)
{
    const pack_job job = *(const pack_job *)opaque;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        store_records(job.records + 4 * i, 4, finite_or_zero(wide3_load(job.columns, i)),
                      wide_load(job.suction + i));
}

/* Copies three columns and the suction into `velocities`. */
static void pack_velocities(const ffx_sph_job *job, float *const columns[3])
{
    const size_t count = job->set->count;
    const pack_job copy = {columns, job->sph->viscosity.change->columns[3],
                           job->liquid->velocities};
    ffx_parallel_for(job->context, 0, count, count / 8, pack, &copy);
    ffx_sph_pad_records(copy.records, 4, count, 0);
}

FFX_INLINE void add_to_residual(const ffx_sph_job *job, ffx_range range, pair_rate kind)
{
    float *const *residual = job->sph->viscosity.residual;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide_record own = load_records(job->liquid->velocities + 4 * i, 4);
        const wide3 sum = wide3_add(wide3_load(residual, i), resist(job, i, own, kind));
        wide3_store(residual, i, keep3(wide_before(i, range.end), sum));
    }
}

static void resist_rotation(const void *job, ffx_range range)
{
    add_to_residual(job, range, ROTATION);
}

static void resist_stretch(const void *job, ffx_range range)
{
    add_to_residual(job, range, STRETCH_AND_SUCTION);
}

void FFX_SIMD_FUNCTION(ffx_viscous_begin)(const ffx_sph_job *job)
{
    const size_t count = job->set->count;
    pack_velocities(job, job->set->velocity);
    ffx_sph_for_particles(job, count, resist_rotation);
    pack_velocities(job, job->liquid->next_velocity);
    ffx_sph_for_particles(job, count, resist_stretch);

    float *const *change = job->sph->viscosity.change->columns;
    pack_velocities(job, change);
    for (int axis = 0; axis < 3; axis++)
        memset(change[axis], 0, count * sizeof(float));
}

FFX_INLINE wide3 direction_at(const float *records, size_t i, size_t end)
{
    return keep3(wide_before(i, end), load_records(records + 4 * i, 4).vector);
}

typedef struct direction_job {
    float *const *residual;
    float *records;
    float beta;
} direction_job;

static void update_direction(const void *opaque, ffx_range range)
{
    const direction_job job = *(const direction_job *)opaque;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        store_records(job.records + 4 * i, 4,
                      wide3_add_scaled(wide3_load(job.residual, i),
                                       direction_at(job.records, i, range.end), wide_set(job.beta)),
                      wide_set(0));
}

void FFX_SIMD_FUNCTION(ffx_viscous_update_direction)(const ffx_sph_job *job, float beta)
{
    const direction_job update = {job->sph->viscosity.residual, job->liquid->velocities, beta};
    ffx_parallel_for(job->context, 0, job->set->count, job->set->count / 8, update_direction,
                     &update);
}

static ffx_sph_sums multiply(const ffx_sph_job *job, ffx_range range)
{
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    wide curvature = wide_set(0), descent = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide3 direction = direction_at(job->liquid->velocities, i, range.end);
        const wide3 own = wide3_scale(direction, 1 + wide_load(viscosity->drag + i));
        const wide3 product =
            keep3(wide_before(i, range.end),
                  wide3_sub(own, resist(job, i, (wide_record){.vector = direction}, STRETCH)));
        wide3_store(viscosity->product, i, product);
        curvature += wide3_dot(direction, product);
        descent += wide3_dot(direction, wide3_load(viscosity->residual, i));
    }
    return (ffx_sph_sums){{wide_sum(curvature), wide_sum(descent)}};
}

void FFX_SIMD_FUNCTION(ffx_viscous_multiply)(const ffx_sph_job *job)
{
    const ffx_sph_sums sums = ffx_sph_sum_particles(job, job->set->count, multiply);
    job->sph->viscosity.sums.curvature = sums.at[0];
    job->sph->viscosity.sums.descent = sums.at[1];
}

static ffx_sph_sums advance(const ffx_sph_job *job, ffx_range range)
{
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    const float length =
        best_step_length((float)viscosity->sums.descent, (float)viscosity->sums.curvature);
    wide residual2 = wide_set(0), change2 = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide3 change =
            wide3_add_scaled(wide3_load(viscosity->change->columns, i),
                             direction_at(job->liquid->velocities, i, range.end), wide_set(length));
        const wide3 residual =
            wide3_add_scaled(wide3_load(viscosity->residual, i), wide3_load(viscosity->product, i),
                             wide_set(-length));
        wide3_store(viscosity->change->columns, i, change);
        wide3_store(viscosity->residual, i, residual);
        residual2 += wide3_dot(residual, residual);
        change2 += wide_keep(wide_before(i, range.end), wide3_dot(change, change));
    }
    return (ffx_sph_sums){{wide_sum(residual2), wide_sum(change2)}};
}

void FFX_SIMD_FUNCTION(ffx_viscous_advance)(const ffx_sph_job *job)
{
    const ffx_sph_sums sums = ffx_sph_sum_particles(job, job->set->count / 8, advance);
    job->sph->viscosity.sums.residual2 = sums.at[0];
    job->sph->viscosity.sums.change2 = sums.at[1];
}

FFX_INLINE wide divergence_at(const ffx_sph_job *job, size_t i)
{
    const ffx_sph_liquid *liquid = job->liquid;
    const float *positions = liquid->positions, *velocities = liquid->velocities;
    const viscous_constants constants = viscous_constants_of(job->model, job->dt);
    const wide3 position = wide3_load(job->set->position, i);
    const wide3 velocity = load_records(velocities + 4 * i, 4).vector;
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide sum = wide_set(0);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 offset = wide3_sub(position, gather_records(positions, 4, row).vector);
        sum += divergence_of(constants, offset,
                             wide3_sub(velocity, gather_records(velocities, 4, row).vector));
    }
    return sum;
}

static void update_suction(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    float *suction = job->sph->viscosity.change->columns[3];
    const float *pressure = job->liquid->pressure->columns[0];
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        wide_store(suction + i, next_suction(job->model, wide_load(suction + i),
                                             divergence_at(job, i), wide_load(pressure + i)));
}

void FFX_SIMD_FUNCTION(ffx_viscous_update_suction)(const ffx_sph_job *job)
{
    pack_velocities(job, job->liquid->next_velocity);
    ffx_sph_for_particles(job, job->set->count, update_suction);
}
