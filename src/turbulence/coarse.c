#include "turbulence/coarse.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <string.h>

/* Where particle i was `back` seconds ago. Strays are held just out of reach of any point. */
static ffx_vec3 position_of(const ffx_particles *set, size_t i, float back)
{
    const ffx_vec3 world =
        v3_add_scaled(v3_load(set->position, i), v3_load(set->velocity, i), -back);
    const ffx_vec3 scaled = v3_scale(world, 0.5f / set->config.spacing);
    return v3_min(v3_max(scaled, v3_all(-FFX_FINE_RANGE - 8)), v3_all(FFX_FINE_RANGE + 8));
}

static ffx_status load(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                       float back)
{
    const size_t count = set->count;
    coarse->count = 0;
    if (count == 0)
        return FFX_OK;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, coarse->position[axis], count));
    FFX_TRY(FFX_RESERVE(context, coarse->ids, count));

    FFX_PARALLEL_FOR(context, count)
    for (size_t i = 0; i < count; i++)
        v3_store(coarse->position, i, position_of(set, i, back));
    FFX_TRY(ffx_cells_build(context, &coarse->cells, coarse->position, count, 1));

    const uint32_t *order = coarse->cells.sort.order;
    FFX_PARALLEL_FOR(context, count)
    for (size_t k = 0; k < count; k++) {
        v3_store(coarse->position, k, position_of(set, order[k], back));
        coarse->ids[k] = set->ids[order[k]];
    }
    coarse->count = count;
    return FFX_OK;
}

ffx_status ffx_coarse_load(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set)
{
    return load(context, coarse, set, 0);
}

static void set_motion(ffx_coarse *coarse, size_t k, const ffx_particles *set, size_t i)
{
    const ffx_vec3 moved = v3_sub(position_of(set, i, 0), v3_load(coarse->position, k));
    memcpy(coarse->motion + 4 * k, (float[4]){moved.x, moved.y, moved.z, 1}, sizeof(float[4]));
}

ffx_status ffx_coarse_rewind(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                             double dt)
{
    FFX_TRY(FFX_RESERVE(context, coarse->motion, 4 * set->count));
    FFX_TRY(load(context, coarse, set, (float)dt));
    FFX_PARALLEL_FOR(context, coarse->count)
    for (size_t k = 0; k < coarse->count; k++)
        set_motion(coarse, k, set, coarse->cells.sort.order[k]);
    return FFX_OK;
}

/* Runs of 16 ids stay together, since neighbours tend to have close ids. */
static size_t first_slot(uint64_t id)
{
    return (size_t)(hash_u64(id >> 4) + (id & 15));
}

ffx_status ffx_coarse_match_ids(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set)
{
    size_t size = 64;
    while (size < 4 * set->count)
        size *= 2;
    FFX_TRY(FFX_RESERVE(context, coarse->motion, 4 * coarse->count));
    FFX_TRY(FFX_RESERVE(context, coarse->id_table, size));
    uint32_t *table = coarse->id_table; /* Open addressing: 1 + the index in the set, or 0. */
    const size_t mask = size - 1;
    memset(table, 0, size * sizeof *table);

    /* Threads race for slots, but ids are unique, so look-ups do not depend on who wins. */
    FFX_PARALLEL_FOR(context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        size_t slot = first_slot(set->ids[i]);
        while (__atomic_load_n(&table[slot & mask], __ATOMIC_RELAXED) ||
               !__sync_bool_compare_and_swap(&table[slot & mask], 0, (uint32_t)i + 1))
            slot++;
    }

    FFX_PARALLEL_FOR(context, coarse->count)
    for (size_t k = 0; k < coarse->count; k++) {
        size_t slot = first_slot(coarse->ids[k]);
        while (table[slot & mask] && set->ids[table[slot & mask] - 1] != coarse->ids[k])
            slot++;
        if (table[slot & mask])
            set_motion(coarse, k, set, table[slot & mask] - 1);
        else
            memset(coarse->motion + 4 * k, 0, sizeof(float[4]));
    }
    return FFX_OK;
}

void ffx_coarse_free(ffx_coarse *coarse)
{
    ffx_cells_free(&coarse->cells);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(coarse->position[axis]);
    ffx_free(coarse->ids);
    ffx_free(coarse->motion);
    ffx_free(coarse->id_table);
}
