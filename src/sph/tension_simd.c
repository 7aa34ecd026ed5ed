/* One pass over the pairs finds the surface, and another the forces in it. */
#include "sph/tension.h"

#include "sph/records.h"
#include "sph/stress_math.h"

FFX_INLINE void find_stress(const ffx_sph_tension_task *task, size_t i)
{
    const ffx_sph_tension *tension = task->tension;
    const wide_field own = load_field(tension->places + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide_moments sum = {.weights = wide_set(1)};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
        add_moments(&sum, &task->law,
                    wide3_sub(gather_field(tension->places, 4, row).vector, own.vector));
    const wide_stress stress =
        stress_of(&task->law, &sum, own.scalar, load_field(tension->slopes + 4 * i, 4).vector);

    float *record = tension->stresses + FFX_SPH_STRESS * i;
    store_field(record, FFX_SPH_STRESS, own.vector, stress.exposure);
    store_field(record + FFX_SPH_STRESS_NORMAL, FFX_SPH_STRESS, stress.normal, stress.strength);
    store_field(record + FFX_SPH_STRESS_LEAN, FFX_SPH_STRESS, stress.lean, stress.fill);
}

FFX_INLINE wide_stress stress_from(wide_field place, wide_field normal, wide_field lean)
{
    return (wide_stress){normal.vector, lean.vector, normal.scalar, place.scalar, lean.scalar};
}

FFX_INLINE void pull(const ffx_sph_tension_task *task, size_t i)
{
    const ffx_sph_tension *tension = task->tension;
    const float *places = tension->stresses, *normals = places + FFX_SPH_STRESS_NORMAL,
                *leans = places + FFX_SPH_STRESS_LEAN;
    const wide_field here = load_field(places + FFX_SPH_STRESS * i, FFX_SPH_STRESS);
    const wide_stress own =
        stress_from(here, load_field(normals + FFX_SPH_STRESS * i, FFX_SPH_STRESS),
                    load_field(leans + FFX_SPH_STRESS * i, FFX_SPH_STRESS));
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide_pulls sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide_field there = gather_field(places, FFX_SPH_STRESS, row);
        const wide_stress other = stress_from(there, gather_field(normals, FFX_SPH_STRESS, row),
                                              gather_field(leans, FFX_SPH_STRESS, row));
        add_pull(&sum, &task->law, &own, &other, wide3_sub(there.vector, here.vector));
    }

    const wide3 change = total_pull(&task->law, &own, &sum);
    float *const *velocity = task->liquid->next_velocity;
    for (size_t lane = 0; lane < FFX_LANES && i + lane < tension->cells.count; lane++) {
        const uint32_t particle = tension->cells.sort.order[i + lane];
        velocity[0][particle] += change.x[lane];
        velocity[1][particle] += change.y[lane];
        velocity[2][particle] += change.z[lane];
    }
}

void FFX_KERNEL(ffx_sph_tension_pull)(const ffx_sph_tension_task *task)
{
    const size_t count = task->liquid->set->count;
    FFX_PARALLEL_FOR(task->context, count)
    for (size_t i = 0; i < count; i += FFX_LANES)
        find_stress(task, i);
    ffx_sph_pad_records(task->tension->stresses, FFX_SPH_STRESS, count, FFX_SPH_FAR);
    FFX_PARALLEL_FOR(task->context, count)
    for (size_t i = 0; i < count; i += FFX_LANES)
        pull(task, i);
}
