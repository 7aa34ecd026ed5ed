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

/* Puts the positions, and the `given` ids, into the order of the cells that were just built. */
static void follow_cells(const ffx_context *context, ffx_coarse *coarse, const void *given)
{
    const size_t count = coarse->count = coarse->cells.count;
    const uint32_t *order = coarse->cells.sort.order;
    for (int axis = 0; axis < 3; axis++) {
        ffx_permute(context, coarse->spare, coarse->position[axis], order, count);
        FFX_SWAP(coarse->spare, coarse->position[axis]);
    }
    uint64_t *ids = coarse->ids;
    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t k = 0; k < count; k++)
        memcpy(ids + k, (const char *)given + order[k] * sizeof *ids, sizeof *ids);
}

/* Loads the particles as they were `back` seconds ago. */
static ffx_status load(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                       float back)
{
    const size_t count = set->count;
    const float inverse_unit = 1 / ffx_coarse_scale(&set->config);
    coarse->count = 0;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(reserve(context, coarse, count));
    for (int axis = 0; axis < 3; axis++) {
        const float *position = set->position[axis], *velocity = set->velocity[axis];
        float *to = coarse->position[axis];
        const ffx_blocks blocks = ffx_blocks_of(count, 4096);
        FFX_PARALLEL_FOR(context, count / 8)
        for (size_t block = 0; block < blocks.count; block++) {
            const ffx_range range = ffx_block(blocks, block);
            FFX_PRAGMA(omp simd)
            for (size_t i = range.begin; i < range.end; i++)
                to[i] = ffx_in_coarse_units(position[i] - back * velocity[i], inverse_unit);
        }
    }
    FFX_TRY(ffx_cells_build(context, &coarse->cells, coarse->position, count, 1));

    follow_cells(context, coarse, set->ids);
    return FFX_OK;
}

ffx_status ffx_coarse_load(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set)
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
    FFX_TRY(ffx_cells_build_with_origin(context, &coarse->cells, coarse->position, count, 1, origin));
    follow_cells(context, coarse, ids);
    return FFX_OK;
}

ffx_status ffx_coarse_rewind(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                             double dt, ffx_motion *motion)
{
    FFX_TRY(load(context, coarse, set, (float)dt));
    *motion = (ffx_motion){coarse, set, coarse->cells.sort.order};
    return FFX_OK;
}

/* Runs of 16 ids stay together, since neighbours tend to have close ids. */
static size_t first_slot(uint64_t id)
{
    return (size_t)(hash_u64(id >> 4) + (id & 15));
}

/* For ids from anywhere. */
static void match_by_hashing(const ffx_context *context, ffx_coarse *coarse,
                             const ffx_particles *set, size_t size)
{
    uint32_t *table = coarse->id_table;
    const size_t mask = size - 1;
    /* Threads race for slots, but ids are unique, so look-ups do not depend on who wins. */
    FFX_PARALLEL_FOR(context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        size_t slot = first_slot(set->ids[i]);
        while (__atomic_load_n(&table[slot & mask], __ATOMIC_RELAXED) != FFX_GONE ||
               !__sync_bool_compare_and_swap(&table[slot & mask], FFX_GONE, (uint32_t)i))
            slot++;
    }
    FFX_PARALLEL_FOR(context, coarse->count)
    for (size_t k = 0; k < coarse->count; k++) {
        size_t slot = first_slot(coarse->ids[k]);
        while (table[slot & mask] != FFX_GONE && set->ids[table[slot & mask]] != coarse->ids[k])
            slot++;
        coarse->successors[k] = table[slot & mask];
    }
}

/* For ids that all lie below `size`, as generated ones mostly do. */
static void match_directly(const ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                           size_t size)
{
    uint32_t *table = coarse->id_table, *successors = coarse->successors;
    const uint64_t *now = set->ids, *before = coarse->ids;
    const size_t count = set->count, count_before = coarse->count;
    FFX_PARALLEL_FOR(context, count / 4)
    for (size_t i = 0; i < count; i++)
        table[now[i]] = (uint32_t)i;
    FFX_PARALLEL_FOR(context, count_before / 4)
    for (size_t k = 0; k < count_before; k++)
        successors[k] = before[k] < size ? table[before[k]] : FFX_GONE;
}

ffx_status ffx_coarse_match_ids(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                                ffx_motion *motion)
{
    size_t size = 64;
    while (size < 4 * set->count)
        size *= 2;
    FFX_TRY(FFX_RESERVE(context, coarse->successors, coarse->count));
    FFX_TRY(FFX_RESERVE(context, coarse->id_table, size));
    const bool dense = set->next_id <= size;
    if (dense)
        size = set->next_id;
    memset(coarse->id_table, 0xff, size * sizeof *coarse->id_table);
    (dense ? match_directly : match_by_hashing)(context, coarse, set, size);
    *motion = (ffx_motion){coarse, set, coarse->successors};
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
    ffx_free(coarse->id_table);
}
