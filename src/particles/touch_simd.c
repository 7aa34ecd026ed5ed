/* One short substep of the contacts' forces. */
#include "particles/touch.h"

#include "core/wide.h"

#define TOUCH_REAL wide
#include "particles/touch_law.h"

#include "particles/press_law.h"

FFX_INLINE wide3 at_foot(const ffx_touch *touch, size_t k, const ffx_vec3 *on_vertices)
{
    wide3 corners[3];
    FFX_UNROLL
    for (int c = 0; c < 3; c++) {
        wide fields[4];
        wide_gather4((const float *)on_vertices, 3, touch->vertex[c] + k, fields);
        corners[c] = (wide3){fields[0], fields[1], fields[2]};
    }
    return blend_corners(corners, wide_load(touch->weight[1] + k), wide_load(touch->weight[2] + k));
}

FFX_INLINE wide_contact load_contact(const ffx_touch *touch, size_t k)
{
    return (wide_contact){.normal = wide3_load(touch->normal, k),
                          .origin = wide3_load(touch->origin, k),
                          .velocity = wide3_load(touch->velocity, k),
                          .change = wide3_load(touch->change, k),
                          .gap = wide_load(touch->gap + k),
                          .shift = wide_load(touch->shift + k),
                          .load = wide_load(touch->load + k),
                          .load_stiffness = wide_load(touch->load_stiffness + k),
                          .preload = wide_load(touch->preload + k),
                          .force = wide_load(touch->force + k),
                          .mobility = wide_load(touch->mobility + k)};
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
        wide_contact contact = load_contact(touch, k);
        const wide3 push =
            press_contact(touch->units, substep, &contact, at_foot(touch, k, boundary->position),
                          at_foot(touch, k, boundary->velocity));
        wide_store(touch->force + k, contact.force);
        wide3_store(touch->change, k, contact.change);
        load_vertices(touch, k, sums,
                      wide3_scale(push, wide_keep(wide_before(k, touch->count),
                                                  wide_set(touch->units.mass))));
    }
}
