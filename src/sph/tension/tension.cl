/* The kernels of surface tension. One pass over the pairs finds the stress, and another the forces
 * from it. Thread i takes particle order[i]. */
#include "bodies/impulses.clh"
#include "math/wide.clh"
#include "sph/solids/wall_math.h"
#include "sph/tension/sphere_walk.clh"
#include "sph/tension/stress_math.h"
#include "sph/tension/tension_kernels.h"

FFX_DEVICE_KERNEL(sort_positions)
{
    const uint32_t i = thread_index();
    if (i < count)
        positions[i] = unsorted[order[i]];
}

static inline wide_moments moments_of(const ffx_tension_constants *constants,
                                      const ffx_grid_plan *plan, int dimensions,
                                      GLOBAL const uint32_t *starts,
                                      GLOBAL const ffx_vec4 *positions, ffx_vec3 point)
{
    wide_moments sum = {.weights = 0, .dents = -1}; /* The walk meets the particle itself. */
    for (sphere_walk walk = sphere_walk_round(plan, dimensions, point);
         sphere_next_run(&walk, plan, starts);)
        for (uint32_t j = walk.begin; j < walk.end; j++) {
            const ffx_vec4 other = positions[j];
            const ffx_vec3 offset = v3_sub(other.xyz, point);
            if (v3_dot(offset, offset) < constants->range * constants->range)
                add_moments(&sum, constants, offset);
        }
    return sum;
}

/* Sets each particle's stress. It also adds the tension from solids, which needs no neighbour's
 * stress. With colliders, find_solids has listed the contacts. */
FFX_DEVICE_KERNEL(find_stress)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const ffx_vec3 point = positions[i].xyz;
    const wide_moments sum =
        moments_of(&constants, &plan, model.dimensions, starts, positions, point);

    ffx_sph_contact_list list;
    list.count = collider_count > 0 ? contact_counts[i] : 0;
    for (size_t k = 0; k < list.count; k++)
        list.contacts[k] = contacts[k * count + i];
    if (collider_count == 0) {
        ffx_sph_model coarse = model; /* add_walls takes its range from the spacing. */
        coarse.spacing = tension_solid_range(&model, &constants);
        add_walls(&coarse, &list, point);
    }
    const float solid_fraction = tension_solid_fraction(&model, &constants, &list);
    const wide_stress found =
        stress_of(&constants, &sum, solid_fraction, tension_solid_slope(&list));
    normals[i] = (ffx_vec4){found.normal, found.strength};
    skews[i] = (ffx_vec4){found.skew, found.exposure};
    if (solid_fraction == 0)
        return;

    const ffx_tension_stress own = {found.normal, found.skew, found.strength, found.exposure,
                                    found.colour};
    ffx_vec3 velocity = next_velocity[order[i]].xyz;
    /* Only particles at the contact line have a reaction, so each adds its own, without a sum over
     * the group. */
    impulse_accumulator accumulator = empty_accumulator();
    for (const ffx_sph_contact *c = list.contacts; c < list.contacts + list.count; c++) {
        const ffx_vec3 change = tension_from_solid(&constants, &own, c);
        velocity = v3_add(velocity, change);
        if (c->collider != FFX_SPH_WALL)
            accumulator_add(&accumulator, loads, items, c->collider, point,
                            v3_scale(change, -model.mass));
    }
    accumulator_flush(&accumulator, loads);
    next_velocity[order[i]].xyz = velocity;
}

/* Pairs do not need the colour. */
static inline wide_stress stress_from(ffx_vec4 normal, ffx_vec4 skew)
{
    return (wide_stress){normal.xyz, skew.xyz, normal.w, skew.w, 0};
}

FFX_DEVICE_KERNEL(apply_tension)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const ffx_vec3 point = positions[i].xyz;
    const wide_stress own = stress_from(normals[i], skews[i]);
    wide_tension_sums sum = {v3_all(0), v3_all(0), v3_all(0)};
    for (sphere_walk walk = sphere_walk_round(&plan, dimensions, point);
         sphere_next_run(&walk, &plan, starts);)
        for (uint32_t j = walk.begin; j < walk.end; j++) {
            const ffx_vec4 position = positions[j];
            const ffx_vec3 offset = v3_sub(position.xyz, point);
            if (v3_dot(offset, offset) >= constants.range * constants.range)
                continue;
            const wide_stress other = stress_from(normals[j], skews[j]);
            add_tension_pair(&sum, &constants, &own, &other, offset);
        }
    GLOBAL ffx_vec4 *velocity = next_velocity + order[i];
    velocity->xyz = v3_add(velocity->xyz, tension_change(&constants, &own, &sum));
}
