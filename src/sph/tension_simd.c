/* One pass over the pairs finds the surface, and another the forces in it. */
#include "sph/tension.h"

#include "sph/records.h"

/* Bounds for spray and films, where the neighbours are too few to tell a stress. */
#define LEAST_FILL 0.5f
#define LEAST_DEPTH2 0.1f /* Of the second moment along the normal, in square ranges. */

FFX_INLINE wide nearness2_of(wide distance2, float range)
{
    return wide_positive_part(1 - distance2 * (1 / (range * range)));
}

/* Sums over a particle's neighbours. */
typedef struct wide_moments {
    wide weights, dents;
    wide3 first;         /* Of the offsets, weighted by the kernel's slope. */
    wide3 along, across; /* Of their products: xx, yy, zz and yz, zx, xy. */
} wide_moments;

FFX_INLINE wide_moments moments_of(const ffx_sph_tension_task *task, size_t i, wide3 position)
{
    const ffx_sph_tension *tension = task->tension;
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide_moments sum = {.weights = wide_set(1)};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 d = wide3_sub(gather_field(tension->places, 4, row).vector, position);
        const wide distance2 = wide3_dot(d, d);
        const wide nearness2 = nearness2_of(distance2, task->range);
        const wide dent = nearness2_of(distance2, task->dent_range);
        const wide3 w = wide3_scale(d, nearness2);
        sum.weights += nearness2 * nearness2;
        sum.dents += dent * dent;
        sum.first = wide3_add(sum.first, w);
        sum.along = wide3_add(sum.along, (wide3){w.x * d.x, w.y * d.y, w.z * d.z});
        sum.across = wide3_add(sum.across, (wide3){w.y * d.z, w.z * d.x, w.x * d.y});
    }
    return sum;
}

FFX_INLINE wide3 second_moment_times(const wide_moments *sum, wide3 v)
{
    return (wide3){sum->along.x * v.x + sum->across.z * v.y + sum->across.y * v.z,
                   sum->across.z * v.x + sum->along.y * v.y + sum->across.x * v.z,
                   sum->across.y * v.x + sum->across.x * v.y + sum->along.z * v.z};
}

/* With the second moment M and the normal n, the stress is s (I - M n n^T / n.M n). Its pair forces
 * are then all across n, and they have no torque, because the stress times M is symmetric. Along
 * the surface M goes as the fill, so s is divided by that. */
FFX_INLINE void find_stress(const ffx_sph_tension_task *task, size_t i)
{
    const ffx_sph_tension *tension = task->tension;
    const float range2 = task->range * task->range;
    const wide_field own = load_field(tension->places + 4 * i, 4);
    const wide_moments sum = moments_of(task, i, own.vector);
    const wide exposure = wide_positive_part(FFX_SPH_FULL - own.scalar -
                                             task->dented_scale * (sum.weights - sum.dents));

    /* The fill is a share of what solids leave open, and `gradient` is its gradient times that. */
    const wide open = 1 - own.scalar;
    const wide fill = task->fill_scale * sum.weights / open;
    const wide3 gradient =
        wide3_add_scaled(wide3_scale(sum.first, wide_set(4 * task->fill_scale / range2)),
                         load_field(tension->slopes + 4 * i, 4).vector, -fill);
    const wide length = wide_sqrt(wide3_dot(gradient, gradient));
    const wide strength = task->stress_kick *
                          wide_positive_part(length / open - task->least_slope) /
                          wide_max(fill, wide_set(LEAST_FILL));
    const wide3 normal =
        wide3_scale(gradient, 1 / wide_max(length, wide_set(1e-3f * task->least_slope)));
    const wide3 lean = second_moment_times(&sum, normal);
    const wide depth2 = wide_max(wide3_dot(lean, normal), wide_set(LEAST_DEPTH2 * range2));

    float *record = tension->stresses + FFX_SPH_STRESS * i;
    store_field(record, FFX_SPH_STRESS, own.vector, exposure);
    store_field(record + FFX_SPH_STRESS_NORMAL, FFX_SPH_STRESS, normal, strength);
    store_field(record + FFX_SPH_STRESS_LEAN, FFX_SPH_STRESS, wide3_scale(lean, strength / depth2),
                fill);
}

/* Adds a stress times `v`. The scalar of `normal` is the strength. */
FFX_INLINE wide3 add_stress(wide3 sum, wide_field normal, wide3 lean, wide3 v)
{
    return wide3_add_scaled(wide3_add_scaled(sum, v, normal.scalar), lean,
                            -wide3_dot(normal.vector, v));
}

FFX_INLINE void pull(const ffx_sph_tension_task *task, size_t i)
{
    const ffx_sph_tension *tension = task->tension;
    const float *places = tension->stresses, *normals = places + FFX_SPH_STRESS_NORMAL,
                *leans = places + FFX_SPH_STRESS_LEAN;
    const float inverse_range2 = 1 / (task->range * task->range);
    const float inverse_dent2 = 1 / (task->dent_range * task->dent_range);
    const wide_field own = load_field(places + FFX_SPH_STRESS * i, FFX_SPH_STRESS);
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide3 cohesion = {0}, stress = {0}, first = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide_field other = gather_field(places, FFX_SPH_STRESS, row);
        const wide3 offset = wide3_sub(other.vector, own.vector);
        const wide distance2 = wide3_dot(offset, offset);
        const wide nearness2 = nearness2_of(distance2, task->range);
        const wide slope =
            inverse_range2 * nearness2 - inverse_dent2 * nearness2_of(distance2, task->dent_range);
        cohesion = wide3_add_scaled(cohesion, offset, slope * (own.scalar + other.scalar));

        const wide3 weighted = wide3_scale(offset, nearness2);
        first = wide3_add(first, weighted);
        stress = add_stress(stress, gather_field(normals, FFX_SPH_STRESS, row),
                            gather_field(leans, FFX_SPH_STRESS, row).vector, weighted);
    }
    stress = add_stress(stress, load_field(normals + FFX_SPH_STRESS * i, FFX_SPH_STRESS),
                        load_field(leans + FFX_SPH_STRESS * i, FFX_SPH_STRESS).vector, first);

    const wide3 change = wide3_add_scaled(
        wide3_scale(cohesion, wide_set(4 * task->cohesion_kick * task->dented_scale)), stress,
        wide_set(4 * task->fill_scale * inverse_range2));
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
