/* Surface tension between particles on the CPU. One pass over the pairs finds the stress, and
 * another the forces from it. */
#include "sph/tension/tension.h"

#include "sph/records.h"
#include "sph/tension/stress_math.h"

FFX_INLINE void find_stress_at(const ffx_sph_job *job, size_t i)
{
    const ffx_sph_tension *tension = &job->sph->tension;
    const wide_record own = load_records(tension->positions + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide_moments sum = {.weights = wide_set(1)};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
        add_moments(&sum, &tension->constants,
                    wide3_sub(gather_records(tension->positions, 4, row).vector, own.vector));
    const wide_stress stress = stress_of(&tension->constants, &sum, own.scalar,
                                         load_records(tension->slopes + 4 * i, 4).vector);

    float *record = tension->stresses + FFX_SPH_STRESS * i;
    store_records(record, FFX_SPH_STRESS, own.vector, stress.exposure);
    store_records(record + FFX_SPH_STRESS_NORMAL, FFX_SPH_STRESS, stress.normal, stress.strength);
    store_records(record + FFX_SPH_STRESS_SKEW, FFX_SPH_STRESS, stress.skew, stress.colour);
}

FFX_INLINE wide_stress stress_from(wide_record position, wide_record normal, wide_record skew)
{
    return (wide_stress){normal.vector, skew.vector, normal.scalar, position.scalar, skew.scalar};
}

FFX_INLINE void apply_tension_at(const ffx_sph_job *job, size_t i)
{
    const ffx_sph_tension *tension = &job->sph->tension;
    const float *positions = tension->stresses, *normals = positions + FFX_SPH_STRESS_NORMAL,
                *skews = positions + FFX_SPH_STRESS_SKEW;
    const wide_record here = load_records(positions + FFX_SPH_STRESS * i, FFX_SPH_STRESS);
    const wide_stress own =
        stress_from(here, load_records(normals + FFX_SPH_STRESS * i, FFX_SPH_STRESS),
                    load_records(skews + FFX_SPH_STRESS * i, FFX_SPH_STRESS));
    const ffx_neighbour_list list = ffx_neighbours_of(&tension->neighbours, i);
    wide_tension_sums sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide_record there = gather_records(positions, FFX_SPH_STRESS, row);
        const wide_stress other = stress_from(there, gather_records(normals, FFX_SPH_STRESS, row),
                                              gather_records(skews, FFX_SPH_STRESS, row));
        add_tension_pair(&sum, &tension->constants, &own, &other,
                         wide3_sub(there.vector, here.vector));
    }

    const wide3 change = tension_change(&tension->constants, &own, &sum);
    float *const *velocity = job->liquid->next_velocity;
    for (size_t lane = 0; lane < FFX_LANES && i + lane < tension->cells.count; lane++) {
        const uint32_t particle = tension->cells.sort.order[i + lane];
        velocity[0][particle] += change.x[lane];
        velocity[1][particle] += change.y[lane];
        velocity[2][particle] += change.z[lane];
    }
}

static void find_stresses(const void *job, ffx_range range)
{
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        find_stress_at(job, i);
}

static void apply_tension(const void *job, ffx_range range)
{
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        apply_tension_at(job, i);
}

void FFX_SIMD_FUNCTION(ffx_sph_apply_pair_tension)(const ffx_sph_job *job)
{
    const size_t count = job->set->count;
    ffx_sph_for_particles(job, count, find_stresses);
    ffx_sph_pad_records(job->sph->tension.stresses, FFX_SPH_STRESS, count, FFX_SPH_FAR);
    ffx_sph_for_particles(job, count, apply_tension);
}
