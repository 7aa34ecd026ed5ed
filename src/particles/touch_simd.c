/* One short substep of the contacts' forces. */
#include "particles/touch.h"

#include "core/wide.h"

#define TOUCH_REAL wide
#include "particles/touch_law.h"

FFX_INLINE wide3 at_foot(const ffx_touch *touch, size_t k, const ffx_vec3 *on_vertices)
{
    wide3 corners[3];
    FFX_UNROLL
    for (int c = 0; c < 3; c++) {
        wide fields[4];
        wide_gather4((const float *)on_vertices, 3, touch->vertex[c] + k, fields);
        corners[c] = (wide3){fields[0], fields[1], fields[2]};
    }
    const wide3 offset = wide3_add_scaled(
        wide3_scale(wide3_sub(corners[1], corners[0]), wide_load(touch->weight[1] + k)),
        wide3_sub(corners[2], corners[0]), wide_load(touch->weight[2] + k));
    return wide3_add(corners[0], offset);
}

/* One Jacobi step of backward Euler from the last force, so damping is stable on light cloth. */
FFX_INLINE wide next_force(const ffx_touch *touch, size_t k, wide gap, wide approach, float length)
{
    const float unit = TOUCH_DEPTH * touch->spacing;
    const float lead = TOUCH_LEAD * sqrtf(touch->spacing / touch->weight_unit);
    const wide mobility = wide_load(touch->mobility + k);
    const wide stiffest = 0.5f / (length * length * mobility);
    const wide overlap = wide_positive_part(TOUCH_GAP * touch->spacing - gap);
    const wide depth = wide_min(overlap * (1 / unit), wide_set(TOUCH_GAP / TOUCH_DEPTH));
    const wide spring = wide_min(touch->weight_unit * touch_force(depth), stiffest * overlap);

    const wide load_stiffness = wide_min(wide_load(touch->load_stiffness + k), stiffest);
    const wide load = wide_positive_part(wide_load(touch->load + k) +
                                         load_stiffness * (wide_load(touch->gap + k) - gap));
    const wide stiffness =
        wide_min(wide_keep(overlap > 0, touch->weight_unit / unit * touch_stiffness(depth)) +
                     wide_keep(load > 0, load_stiffness),
                 stiffest);

    const wide force = wide_load(touch->force + k);
    const wide wanted = spring + load + stiffness * lead * approach;
    return wide_positive_part(force + (wanted - force) /
                                          (1 + length * (length + lead) * mobility * stiffness));
}

/* Sharing by the weights keeps force, torque and power. */
FFX_INLINE void load_vertices(const ffx_touch *touch, size_t k, float *sums, wide3 force)
{
    float records[4 * FFX_LANES];
    wide_store4(records, 4, force.x, force.y, force.z, wide_set(0));
    for (unsigned lanes = wide_bits(wide3_dot(force, force) > 0); lanes; lanes &= lanes - 1) {
        const size_t lane = (size_t)__builtin_ctz(lanes);
        FFX_UNROLL
        for (int c = 0; c < 3; c++) {
            float *sum = sums + 4 * (size_t)touch->vertex[c][k + lane];
            quad_store(sum,
                       quad_load(sum) - touch->weight[c][k + lane] * quad_load(records + 4 * lane));
        }
    }
}

void FFX_KERNEL(ffx_touch_press)(ffx_touch *touch, const ffx_boundary *boundary,
                                 ffx_contact_substep substep, ffx_range contacts, float *sums)
{
    for (size_t k = contacts.begin; k < contacts.end; k += FFX_LANES) {
        const wide3 normal = wide3_load(touch->normal, k), change = wide3_load(touch->change, k);
        const wide3 velocity = wide3_add(wide3_load(touch->velocity, k), change);
        /* This path ends where the liquid's own drift will put the particle. */
        const wide3 offset = wide3_add_scaled(
            wide3_sub(wide3_load(touch->origin, k), at_foot(touch, k, boundary->position)),
            velocity, wide_set(substep.elapsed));
        const wide gap = wide3_dot(offset, normal) +
                         wide_load(touch->shift + k) * (substep.elapsed / substep.whole);
        const wide3 lag = wide3_sub(at_foot(touch, k, boundary->velocity), velocity);
        const wide approach = wide3_dot(lag, normal);

        const wide force = next_force(touch, k, gap, approach, substep.length);
        wide_store(touch->force + k, force);

        /* Friction fades out by one spacing, and never takes more than half of the slip at once. */
        const wide grip = wide_min(substep.grip * wide_clamp(2 - gap * (2 / touch->spacing), 0, 1),
                                   0.5f / (substep.length * wide_load(touch->mobility + k)));
        const wide3 push =
            wide3_add_scaled(wide3_scale(lag, grip), normal, force - grip * approach);
        wide3_store(touch->change, k,
                    wide3_add_scaled(change,
                                     wide3_add_scaled(push, normal, -wide_load(touch->preload + k)),
                                     wide_set(substep.length)));
        load_vertices(
            touch, k, sums,
            wide3_scale(push, wide_keep(wide_before(k, touch->count), wide_set(touch->mass))));
    }
}
