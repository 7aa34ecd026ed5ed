/* One pass over the pairs finds the area, and another takes its gradient. */
#include "sph/tension.h"

#include "sph/records.h"

FFX_INLINE wide nearness2_of(wide3 offset, float inverse_range2)
{
    return wide_positive_part(1 - wide3_dot(offset, offset) * inverse_range2);
}

FFX_INLINE wide exposure_of(const ffx_sph_tension_task *task, size_t i)
{
    const ffx_sph_tension *tension = task->tension;
    const float inverse_range2 = 1 / (task->range * task->range);
    const float inverse_dent2 = 1 / (task->dent_range * task->dent_range);
    const wide3 position = wide3_load(tension->position, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide weights = wide_set(1);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 other = gather_field(tension->places, 4, row).vector;
        const wide3 offset = wide3_sub(other, position);
        const wide nearness2 = nearness2_of(offset, inverse_range2);
        const wide dent = nearness2_of(offset, inverse_dent2);
        weights += nearness2 * nearness2 - dent * dent;
    }
    return wide_positive_part(FFX_SPH_FULL - wide_load(tension->covers + i) -
                              task->kernel_scale * weights);
}

FFX_INLINE void pull(const ffx_sph_tension_task *task, size_t i)
{
    const ffx_sph_tension *tension = task->tension;
    const float inverse_range2 = 1 / (task->range * task->range);
    const float inverse_dent2 = 1 / (task->dent_range * task->dent_range);
    const wide_field own = load_field(tension->places + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide_field other = gather_field(tension->places, 4, row);
        const wide3 offset = wide3_sub(other.vector, own.vector);
        const wide slope = inverse_range2 * nearness2_of(offset, inverse_range2) -
                           inverse_dent2 * nearness2_of(offset, inverse_dent2);
        sum = wide3_add_scaled(sum, offset, slope * (own.scalar + other.scalar));
    }
    const wide3 change = wide3_scale(sum, wide_set(4 * task->kick * task->kernel_scale));
    float *const *velocity = task->liquid->next_velocity;
    for (size_t lane = 0; lane < FFX_LANES && i + lane < tension->cells.count; lane++) {
        const uint32_t particle = tension->cells.sort.order[i + lane];
        velocity[0][particle] += change.x[lane];
        velocity[1][particle] += change.y[lane];
        velocity[2][particle] += change.z[lane];
    }
}

static void pack(const ffx_sph_tension_task *task, size_t count)
{
    ffx_sph_tension *tension = task->tension;
    FFX_PARALLEL_FOR(task->context, count / 8)
    for (size_t i = 0; i < count; i += FFX_LANES)
        store_field(tension->places + 4 * i, 4, wide3_load(tension->position, i),
                    wide_load(tension->covers + i));
    ffx_sph_pad_records(tension->places, 4, count, FFX_SPH_FAR);
}

void FFX_KERNEL(ffx_sph_tension_pull)(const ffx_sph_tension_task *task)
{
    const size_t count = task->liquid->set->count;
    pack(task, count);
    /* Others still read the records, so the exposures wait in place of the covers. */
    FFX_PARALLEL_FOR(task->context, count)
    for (size_t i = 0; i < count; i += FFX_LANES)
        wide_store(task->tension->covers + i, exposure_of(task, i));
    pack(task, count);
    FFX_PARALLEL_FOR(task->context, count)
    for (size_t i = 0; i < count; i += FFX_LANES)
        pull(task, i);
}
