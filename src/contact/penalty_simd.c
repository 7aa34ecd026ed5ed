/* One contact substep of the penalty forces, on the CPU. */
#include "contact/penalty.h"

#include "math/wide.h"

#define PENALTY_REAL wide
#include "contact/penalty_force_math.h"

#include "contact/penalty_substep_math.h"

FFX_INLINE wide3 at_contact(const ffx_penalty *penalty, size_t k, const ffx_vec3 *on_vertices)
{
    wide3 corners[3];
    FFX_UNROLL
    for (int c = 0; c < 3; c++) {
        wide fields[4];
        wide_gather4((const float *)on_vertices, 3, penalty->vertex[c] + k, fields);
        corners[c] = (wide3){fields[0], fields[1], fields[2]};
    }
    return blend_corners(corners, wide_load(penalty->weight[1] + k),
                         wide_load(penalty->weight[2] + k));
}

FFX_INLINE wide_contact load_contact(const ffx_penalty *penalty, size_t k)
{
    return (wide_contact){.normal = wide3_load(penalty->normal, k),
                          .origin = wide3_load(penalty->origin, k),
                          .velocity = wide3_load(penalty->velocity, k),
                          .change = wide3_load(penalty->change, k),
                          .gap = wide_load(penalty->gap + k),
                          .shift = wide_load(penalty->shift + k),
                          .load = wide_load(penalty->load + k),
                          .load_stiffness = wide_load(penalty->load_stiffness + k),
                          .preload = wide_load(penalty->preload + k),
                          .force = wide_load(penalty->force + k),
                          .mobility = wide_load(penalty->mobility + k)};
}

/* Adds the reactions to the vertices' sums, by the weights. That keeps force, torque and power. */
FFX_INLINE void load_vertices(const ffx_penalty *penalty, size_t k, float *sums, wide3 force)
{
    float records[4 * FFX_LANES];
    wide_store4(records, 4, force.x, force.y, force.z, wide_set(0));
    for (unsigned lanes = wide_bits(wide3_dot(force, force) > 0); lanes; lanes &= lanes - 1) {
        const size_t lane = (size_t)__builtin_ctz(lanes);
        FFX_UNROLL
        for (int c = 0; c < 3; c++) {
            float *sum = sums + 4 * (size_t)penalty->vertex[c][k + lane];
            quad_store(sum, quad_load(sum) -
                                penalty->weight[c][k + lane] * quad_load(records + 4 * lane));
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_penalty_substep)(ffx_penalty *penalty, const ffx_boundary *boundary,
                                            ffx_contact_substep substep, ffx_range contacts,
                                            float *sums)
{
    for (size_t k = contacts.begin; k < contacts.end; k += FFX_LANES) {
        wide_contact contact = load_contact(penalty, k);
        const wide3 acceleration = step_contact(penalty->units, substep, &contact,
                                                at_contact(penalty, k, boundary->position),
                                                at_contact(penalty, k, boundary->velocity));
        wide_store(penalty->force + k, contact.force);
        wide3_store(penalty->change, k, contact.change);
        load_vertices(penalty, k, sums,
                      wide3_scale(acceleration, wide_keep(wide_before(k, penalty->count),
                                                          wide_set(penalty->units.mass))));
    }
}
