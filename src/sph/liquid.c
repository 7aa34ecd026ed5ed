/* The attributes and arrays of SPH's particles, and helpers for loops over them. */
#include "sph/liquid.h"

#include "core/memory.h"
#include "sph/coincident_math.h"
#include "sph/step.h"

ffx_status ffx_sph_liquid_reserve(ffx_context *context, ffx_sph_liquid *liquid, size_t count)
{
    const size_t capacity = count + FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, liquid->solid_density, capacity));
    FFX_TRY(FFX_RESERVE(context, liquid->interior, capacity));
    FFX_TRY(FFX_RESERVE(context, liquid->positions, 4 * capacity));
    FFX_TRY(FFX_RESERVE(context, liquid->velocities, 4 * capacity));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, liquid->solid_slope[axis], capacity));
        FFX_TRY(FFX_RESERVE(context, liquid->next_position[axis], capacity));
        FFX_TRY(FFX_RESERVE(context, liquid->next_velocity[axis], capacity));
    }
    return FFX_OK;
}

ffx_status ffx_sph_liquid_attach(const ffx_sph_model *model, ffx_sph_liquid *liquid,
                                 ffx_particles *set)
{
    FFX_TRY(ffx_particles_ensure_attribute(set, "density", 1, &liquid->density));
    FFX_TRY(ffx_particles_ensure_attribute(set, "pressure", 1, &liquid->pressure));
    FFX_TRY(ffx_particles_ensure_attribute(set, "ffx.sph.unloaded", 1, &liquid->target_density));
    if (ffx_sph_is_incompressible(model))
        return ffx_particles_ensure_attribute(set, "ffx.sph.pressure", 1,
                                              &liquid->previous_pressure);
    return ffx_particles_ensure_attribute(set, "ffx.sph.compression", 1,
                                          &liquid->previous_pressure);
}

void ffx_sph_liquid_free(ffx_sph_liquid *liquid)
{
    ffx_neighbours_free(&liquid->neighbours);
    ffx_free(liquid->solid_density);
    ffx_free(liquid->interior);
    ffx_free(liquid->positions);
    ffx_free(liquid->velocities);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(liquid->solid_slope[axis]);
        ffx_free(liquid->next_position[axis]);
        ffx_free(liquid->next_velocity[axis]);
    }
}

void ffx_sph_for_particles(const ffx_sph_job *job, size_t work,
                           void (*body)(const void *job, ffx_range range))
{
    ffx_parallel_for(job->context, 0, job->set->count, work, body, job);
}

typedef struct sum_job {
    const ffx_sph_job *job;
    ffx_sph_sums (*body)(const ffx_sph_job *job, ffx_range range);
    ffx_blocks blocks;
    ffx_sph_sums *partial;
} sum_job;

static void sum_block(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const sum_job *sum = opaque;
    sum->partial[block] = sum->body(sum->job, ffx_block(sum->blocks, block));
}

ffx_sph_sums ffx_sph_sum_particles(const ffx_sph_job *job, size_t work,
                                   ffx_sph_sums (*body)(const ffx_sph_job *job, ffx_range range))
{
    ffx_sph_sums partial[FFX_MAX_BLOCKS], total = {0};
    const sum_job sum = {job, body, ffx_blocks_of(job->set->count, FFX_SPH_BLOCK), partial};
    ffx_parallel_tasks(job->context, sum.blocks.count, work, sum_block, &sum);
    for (size_t block = 0; block < sum.blocks.count; block++)
        for (size_t k = 0; k < FFX_COUNT_OF(total.at); k++)
            total.at[k] += partial[block].at[k];
    return total;
}

static void separate_coincident(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_particles *set = job->set;
    const ffx_sph_liquid *liquid = job->liquid;
    for (size_t i = range.begin; i < range.end; i++) {
        if (liquid->target_density->columns[0][i] <= 1)
            continue;
        const ffx_vec3 point = v3_load(set->position, i);
        const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
        ffx_vec3 separation = {0};
        for (const uint32_t *j = list.begin; j < list.end; j += FFX_GROUP)
            if (*j < set->count)
                separation = add_separation(job->model, separation,
                                            v3_sub(point, v3_load(set->position, *j)), set->ids[i],
                                            set->ids[*j]);
        v3_store(
            liquid->next_velocity, i,
            separated_velocity(job->model, v3_load(liquid->next_velocity, i), separation, job->dt));
    }
}

void ffx_sph_separate_coincident(ffx_sph_job *job)
{
    if (job->liquid->may_coincide)
        ffx_sph_for_particles(job, job->set->count, separate_coincident);
    ffx_sph_lap(job, FFX_SPH_STAGE_FORCES);
}
