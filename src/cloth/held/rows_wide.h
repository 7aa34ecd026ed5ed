/* Solves held contacts, a vector at a time. Only *_simd.c files include this. */
#ifndef FFX_CLOTH_HELD_ROWS_WIDE_H
#define FFX_CLOTH_HELD_ROWS_WIDE_H

#include "cloth/dynamics/packed_wide.h"
#include "cloth/held/hold_math.h"

/* The change of the relative velocity for the lanes from `lane` on, in a substep that starts `time`
 * seconds into the run. Their vertices have `velocity`, and have moved by `displacement`. */
FFX_INLINE wide3 hold_lanes(const ffx_held_lanes *lanes, size_t lane, wide3 velocity,
                            wide3 displacement, float time, float rate)
{
    const wide3 normal = load_axes(lanes->normal[0] + lane);
    const wide3 own = load_axes(lanes->velocity[0] + lane);
    const wide3 way = wide3_add_scaled(displacement, own, wide_set(-time));
    const wide_held_contact contact = {normal,
                                       wide3_sub(velocity, own),
                                       wide_load(lanes->separation + lane) + wide3_dot(normal, way),
                                       wide_load(lanes->friction + lane),
                                       wide_load(lanes->share + lane),
                                       wide_load(lanes->push + lane)};
    return ffx_held_velocity_change(&contact, rate);
}

FFX_INLINE void add_change(ffx_held_lanes *lanes, size_t lane, wide3 change)
{
    store_columns(lanes->change[0] + lane, wide3_add(load_axes(lanes->change[0] + lane), change));
}

/* Solves the rows of a range of packed vertices. */
FFX_INLINE void hold_rows(const ffx_substep_job *job, ffx_range range, bool interleaved)
{
    const ffx_held_rows rows = *job->rows;
    const ffx_packed_vertices packed = job->cloth->packed;
    const float time = job->plan.length * (float)job->substep, rate = 1 / job->plan.length;
    for (size_t p = range.begin; p < range.end && rows.count > 0; p += FFX_LANES) {
        const uint32_t *start = rows.start + p / FFX_GROUP;
        if (start[0] == start[1])
            continue;
        const wide3 displacement = load_packed(packed.displacement, p, interleaved).xyz;
        wide3 velocity = load_packed(packed.velocity, p, interleaved).xyz;
        for (ffx_held_lanes *row = rows.items + start[0]; row < rows.items + start[1]; row++) {
            const wide3 change = hold_lanes(row, p % FFX_GROUP, velocity, displacement, time, rate);
            add_change(row, p % FFX_GROUP, change);
            velocity = wide3_add(velocity, change);
        }
        store_packed(packed.velocity, p, interleaved, velocity, wide_set(0));
    }
}

#endif
