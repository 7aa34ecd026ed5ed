/* The position update of symplectic Euler, and the other cheap passes over the particles. */
#include "sph/records.h"

#include "sph/motion_math.h"

/* This file's passes cost so little that threads pay only from this many times the usual count. */
enum {
    LIGHT_WORK = 8
};

static void pack_records(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_particles *set = job->set;
    const float *previous_pressure = job->liquid->previous_pressure->columns[0];
    float *positions = job->liquid->positions, *velocities = job->liquid->velocities;
    const bool incompressible = ffx_sph_is_incompressible(job->model);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        store_records(positions + 4 * i, 4, wide3_load(set->position, i),
                      wide_load(previous_pressure + i));
        if (incompressible) /* Otherwise they are written with the pressure. */
            store_records(velocities + 4 * i, 4, wide3_load(set->velocity, i), wide_set(0));
    }
}

void FFX_SIMD_FUNCTION(ffx_sph_pack_records)(const ffx_sph_job *job)
{
    ffx_sph_for_particles(job, job->set->count / LIGHT_WORK, pack_records);
    pad_liquid_records(job);
}

static ffx_sph_sums sum_for_means(const ffx_sph_job *job, ffx_range range)
{
    const float *previous_pressure = job->liquid->previous_pressure->columns[0];
    wide sum = wide_set(0), square = sum, speed2 = sum, volume = sum;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide_int present = wide_before(i, range.end);
        const wide pressure = wide_keep(present, wide_load(previous_pressure + i));
        const wide3 velocity = wide3_load(job->set->velocity, i);
        sum += pressure;
        square += pressure * pressure;
        speed2 += wide_keep(present, wide3_dot(velocity, velocity));
        const wide density = wide_load(job->liquid->density->columns[0] + i);
        volume += wide_keep(present & (density > 0), 1 / wide_max(density, wide_set(1e-30f)));
    }
    return (ffx_sph_sums){{wide_sum(sum), wide_sum(square), wide_sum(speed2), wide_sum(volume)}};
}

ffx_sph_means FFX_SIMD_FUNCTION(ffx_sph_find_means)(const ffx_sph_job *job)
{
    const ffx_sph_sums sums =
        ffx_sph_sum_particles(job, job->set->count / LIGHT_WORK, sum_for_means);
    const double share = 1 / fmax((double)job->set->count, 1);
    return (ffx_sph_means){share * sums.at[0], share * sums.at[1], share * sums.at[2],
                           share * sums.at[3] * job->model->rest_density};
}

/* The squared length of v, with infinity in place of NaN, and 0 in the lanes from `end` on. */
FFX_INLINE wide squared_length(wide3 v, size_t i, size_t end)
{
    return wide_keep(wide_before(i, end), wide_min(wide3_dot(v, v), wide_set(INFINITY)));
}

typedef struct advect_job {
    const ffx_sph_job *job;
    ffx_blocks blocks;
    float *speed2, *move2; /* Per block: the largest squared speed and squared move. */
} advect_job;

static void advect_block(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const advect_job *advect = opaque;
    const ffx_sph_model *model = advect->job->model;
    const ffx_particles *set = advect->job->set;
    const ffx_sph_liquid *liquid = advect->job->liquid;
    const float dt = advect->job->dt;
    const ffx_box interior = model->interior;
    const ffx_vec3 fall = v3_scale(model->gravity, dt);
    const ffx_range range = ffx_block(advect->blocks, block);
    wide fastest = wide_set(0), furthest = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        wide3 velocity = wide3_load(liquid->next_velocity, i);
        wide3 move = wide3_scale(travel_velocity(wide3_load(set->velocity, i), velocity, fall),
                                 wide_set(dt));
        if (ffx_sph_is_incompressible(model))
            move = add_shift(model, move, load_records(liquid->velocities + 4 * i, 4).vector);
        fastest = wide_max(fastest, squared_length(velocity, i, range.end));
        furthest = wide_max(furthest, squared_length(move, i, range.end));

        wide3 position = wide3_add(wide3_load(set->position, i), move);
        stop_inside(interior, &position, &velocity);
        wide3_store(liquid->next_position, i, position);
        wide3_store(liquid->next_velocity, i, velocity);
    }
    advect->speed2[block] = wide_largest(fastest);
    advect->move2[block] = wide_largest(furthest);
}

ffx_sph_motion FFX_SIMD_FUNCTION(ffx_sph_advect)(const ffx_sph_job *job)
{
    float speeds2[FFX_MAX_BLOCKS], moves2[FFX_MAX_BLOCKS], speed2 = 0, move2 = 0;
    const advect_job advect = {job, ffx_blocks_of(job->set->count, FFX_SPH_BLOCK), speeds2, moves2};
    ffx_parallel_tasks(job->context, advect.blocks.count, job->set->count / LIGHT_WORK,
                       advect_block, &advect);
    for (size_t block = 0; block < advect.blocks.count; block++) {
        speed2 = max_f(speed2, speeds2[block]);
        move2 = max_f(move2, moves2[block]);
    }
    return (ffx_sph_motion){move2 < INFINITY ? sqrtf(speed2) : INFINITY, sqrtf(move2)};
}

static void commit(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_particles *set = job->set;
    const ffx_sph_liquid *liquid = job->liquid;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        wide3_store(set->position, i, wide3_load(liquid->next_position, i));
        wide3_store(set->velocity, i, wide3_load(liquid->next_velocity, i));
    }
}

void FFX_SIMD_FUNCTION(ffx_sph_commit)(const ffx_sph_job *job)
{
    ffx_sph_for_particles(job, job->set->count / LIGHT_WORK, commit);
}
