/* Copies and sorts the coarse particles, and matches them with those of the next frame. */
#include "turbulence/coarse.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

static ffx_status reserve(ffx_context *context, ffx_coarse *coarse, size_t count)
{
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, coarse->position[axis], count));
    FFX_TRY(FFX_RESERVE(context, coarse->spare, count));
    return FFX_RESERVE(context, coarse->ids, count);
}

typedef struct load_job {
    const ffx_coarse *coarse;
    const void *ids; /* Unaligned, if they come from a checkpoint. */
    const ffx_particle_view *set;
    float seconds_ago;
} load_job;

static void copy_positions(const void *data, ffx_range range)
{
    const load_job *job = data;
    const float inverse_unit = 1 / ffx_coarse_scale(&job->set->config), ago = job->seconds_ago;
    for (int axis = 0; axis < 3; axis++) {
        const float *position = job->set->position[axis], *velocity = job->set->velocity[axis];
        float *to = job->coarse->position[axis];
        FFX_VECTORIZE
        for (size_t i = range.begin; i < range.end; i++)
            to[i] = ffx_in_coarse_units(position[i] - ago * velocity[i], inverse_unit);
    }
}

static void permute_ids(const void *data, ffx_range range)
{
    const load_job *job = data;
    const uint32_t *order = job->coarse->cells.sort.order;
    const char *from = job->ids;
    uint64_t *ids = job->coarse->ids;
    for (size_t k = range.begin; k < range.end; k++)
        memcpy(ids + k, from + order[k] * sizeof *ids, sizeof *ids);
}

/* Puts the positions, and a copy of `ids`, into the order of the cells that were just built. */
static void apply_cell_order(const ffx_context *context, ffx_coarse *coarse, const void *ids)
{
    const size_t count = coarse->count = coarse->cells.count;
    const uint32_t *order = coarse->cells.sort.order;
    for (int axis = 0; axis < 3; axis++) {
        ffx_permute(context, coarse->spare, coarse->position[axis], order, count);
        FFX_SWAP(coarse->spare, coarse->position[axis]);
    }
    ffx_parallel_for(context, 0, count, count / 4, permute_ids,
                     &(load_job){.coarse = coarse, .ids = ids});
}

/* Loads the particles, traced back along their velocities by `seconds_ago`. */
static ffx_status load(ffx_context *context, ffx_coarse *coarse, const ffx_particle_view *set,
                       float seconds_ago)
{
    const size_t count = set->count;
    coarse->count = 0;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(reserve(context, coarse, count));
    const load_job job = {.coarse = coarse, .set = set, .seconds_ago = seconds_ago};
    ffx_parallel_for(context, 0, count, count / 3, copy_positions, &job);
    FFX_TRY(ffx_cells_build(context, &coarse->cells, coarse->position, count, 1));
    apply_cell_order(context, coarse, set->ids);
    return FFX_OK;
}

ffx_status ffx_coarse_load(ffx_context *context, ffx_coarse *coarse, const ffx_particle_view *set)
{
    return load(context, coarse, set, 0);
}

ffx_status ffx_coarse_restore(ffx_context *context, ffx_coarse *coarse, size_t count,
                              ffx_vec3 origin, const uint8_t *ids, const uint8_t *positions)
{
    coarse->count = 0;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(reserve(context, coarse, count));
    for (int axis = 0; axis < 3; axis++)
        memcpy(coarse->position[axis], positions + axis * count * sizeof(float),
               count * sizeof(float));
    FFX_TRY(
        ffx_cells_build_with_origin(context, &coarse->cells, coarse->position, count, 1, origin));
    apply_cell_order(context, coarse, ids);
    return FFX_OK;
}

ffx_status ffx_coarse_rewind(ffx_context *context, ffx_coarse *coarse, const ffx_particle_view *set,
                             double dt, ffx_coarse_motion *motion)
{
    FFX_TRY(load(context, coarse, set, (float)dt));
    *motion = (ffx_coarse_motion){coarse, set, coarse->cells.sort.order};
    return FFX_OK;
}

/* Runs of 16 ids stay together in the table, since nearby particles tend to have close ids. */
static uint64_t hash_id(uint64_t id)
{
    return hash_u64(id >> 4) + (id & 15);
}

typedef struct match_job {
    const ffx_coarse *before;
    const ffx_particle_view *after;
    /* True if all ids are below the table's size, as generated ones mostly are. Each id is then its
     * own slot, which needs neither atomics nor comparisons. */
    bool dense;
} match_job;

static uint64_t count_large_ids(const void *data, ffx_range range)
{
    const match_job *job = data;
    const uint64_t *ids = job->after->ids, mask = job->before->id_table.mask;
    uint64_t count = 0;
    for (size_t i = range.begin; i < range.end; i++)
        count += ids[i] > mask;
    return count;
}

static void insert_ids(const void *data, ffx_range range)
{
    const match_job job = *(const match_job *)data;
    const ffx_hash_table table = job.before->id_table;
    const uint64_t *ids = job.after->ids;
    for (size_t i = range.begin; i < range.end; i++) {
        if (job.dense)
            table.slots[ids[i]] = (uint32_t)i;
        else
            ffx_hash_table_insert_atomic(&table, hash_id(ids[i]), (uint32_t)i);
    }
}

static void find_successors(const void *data, ffx_range range)
{
    const match_job job = *(const match_job *)data;
    const ffx_hash_table table = job.before->id_table;
    const uint64_t *ids = job.before->ids;
    uint32_t *successors = job.before->successors;
    for (size_t k = range.begin; k < range.end; k++) {
        if (job.dense)
            successors[k] = ids[k] <= table.mask ? table.slots[ids[k]] : FFX_PARTICLE_GONE;
        else
            successors[k] =
                *ffx_hash_table_probe_u64(&table, hash_id(ids[k]), job.after->ids, ids[k]);
    }
}

ffx_status ffx_coarse_match_ids(ffx_context *context, ffx_coarse *coarse,
                                const ffx_particle_view *set, ffx_coarse_motion *motion)
{
    FFX_TRY(FFX_RESERVE(context, coarse->successors, coarse->count));
    FFX_TRY(ffx_hash_table_reset(context, &coarse->id_table, max_z(4 * set->count, 64)));
    match_job job = {.before = coarse, .after = set};
    job.dense =
        ffx_parallel_count(context, 0, set->count, set->count / 8, count_large_ids, &job) == 0;
    const size_t ids_per_work = job.dense ? 4 : 1;
    ffx_parallel_for(context, 0, set->count, set->count / ids_per_work, insert_ids, &job);
    ffx_parallel_for(context, 0, coarse->count, coarse->count / ids_per_work, find_successors,
                     &job);
    *motion = (ffx_coarse_motion){coarse, set, coarse->successors};
    return FFX_OK;
}

void ffx_coarse_free(ffx_coarse *coarse)
{
    ffx_cells_free(&coarse->cells);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(coarse->position[axis]);
    ffx_free(coarse->ids);
    ffx_free(coarse->spare);
    ffx_free(coarse->successors);
    ffx_hash_table_free(&coarse->id_table);
}
