/* One pass over the pairs finds the surface, and another the forces in it. Thread i takes particle
 * order[i]. */
#include "bodies/impulses.clh"
#include "math/wide.clh"
#include "sph/stress_math.h"
#include "sph/tension_walk.clh"
#include "sph/wall_math.h"

KERNEL sort_places(uint32_t count, GLOBAL const uint32_t *order, GLOBAL const ffx_vec4 *unsorted,
                   GLOBAL ffx_vec4 *places)
{
    const uint32_t i = thread_index();
    if (i < count)
        places[i] = unsorted[order[i]];
}

static inline wide_moments moments_of(const ffx_tension_law *law, const ffx_grid_plan *plan,
                                      int dimensions, GLOBAL const uint32_t *starts,
                                      GLOBAL const ffx_vec4 *places, ffx_vec3 point)
{
    wide_moments sum = {.weights = 0, .dents = -1}; /* The walk meets the particle itself. */
    for (sphere_walk walk = sphere_walk_round(plan, dimensions, point);
         sphere_next_run(&walk, plan, starts);)
        for (uint32_t j = walk.begin; j < walk.end; j++) {
            const ffx_vec4 other = places[j];
            const ffx_vec3 offset = v3_sub(other.xyz, point);
            if (v3_dot(offset, offset) < law->range * law->range)
                add_moments(&sum, law, offset);
        }
    return sum;
}

/* It also adds the pull of solids, which needs no neighbour's stress. With colliders, look_round
 * has listed the contacts. */
KERNEL find_stress(ffx_sph_model model, ffx_tension_law law, uint32_t count, ffx_grid_plan plan,
                   GLOBAL const uint32_t *starts, GLOBAL const uint32_t *order,
                   GLOBAL const ffx_vec4 *places, uint32_t collider_count,
                   GLOBAL const ffx_collider *items, GLOBAL const ffx_sph_contact *contacts,
                   GLOBAL const uint32_t *contact_counts, GLOBAL ffx_vec4 *normals,
                   GLOBAL ffx_vec4 *leans, GLOBAL ffx_vec4 *next_velocity,
                   GLOBAL ffx_collider_load *loads)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const ffx_vec3 point = places[i].xyz;
    const wide_moments sum = moments_of(&law, &plan, model.dimensions, starts, places, point);

    ffx_sph_shore shore;
    shore.count = collider_count > 0 ? contact_counts[i] : 0;
    for (size_t k = 0; k < shore.count; k++)
        shore.contacts[k] = contacts[k * count + i];
    if (collider_count == 0) {
        ffx_sph_model coarse = model; /* Contacts reach one spacing. */
        coarse.spacing = tension_sight(&model, &law);
        add_walls(&coarse, &shore, point);
    }
    const float cover = tension_cover(&model, &law, &shore);
    const wide_stress found = stress_of(&law, &sum, cover, tension_cover_slope(&shore));
    normals[i] = (ffx_vec4){found.normal, found.strength};
    leans[i] = (ffx_vec4){found.lean, found.exposure};
    if (cover == 0)
        return;

    const ffx_tension_stress own = {found.normal, found.lean, found.strength, found.exposure,
                                    found.fill};
    ffx_vec3 velocity = next_velocity[order[i]].xyz;
    impulse_accumulator accumulator =
        empty_accumulator(); /* Only along the line of contact is it other than 0. */
    for (const ffx_sph_contact *c = shore.contacts; c < shore.contacts + shore.count; c++) {
        const ffx_vec3 change = pull_of_solid(&law, &own, c);
        velocity = v3_add(velocity, change);
        if (c->collider != FFX_SPH_WALL)
            accumulator_add(&accumulator, loads, items, c->collider, point,
                            v3_scale(change, -model.mass));
    }
    accumulator_flush(&accumulator, loads);
    next_velocity[order[i]].xyz = velocity;
}

/* Pairs do not need the fill. */
static inline wide_stress stress_from(ffx_vec4 normal, ffx_vec4 lean)
{
    return (wide_stress){normal.xyz, lean.xyz, normal.w, lean.w, 0};
}

KERNEL pull(ffx_tension_law law, int32_t dimensions, uint32_t count, ffx_grid_plan plan,
            GLOBAL const uint32_t *starts, GLOBAL const uint32_t *order,
            GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *normals,
            GLOBAL const ffx_vec4 *leans, GLOBAL ffx_vec4 *next_velocity)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const ffx_vec3 point = places[i].xyz;
    const wide_stress own = stress_from(normals[i], leans[i]);
    wide_pulls sum = {v3_all(0), v3_all(0), v3_all(0)};
    for (sphere_walk walk = sphere_walk_round(&plan, dimensions, point);
         sphere_next_run(&walk, &plan, starts);)
        for (uint32_t j = walk.begin; j < walk.end; j++) {
            const ffx_vec4 place = places[j];
            const ffx_vec3 offset = v3_sub(place.xyz, point);
            if (v3_dot(offset, offset) >= law.range * law.range)
                continue;
            const wide_stress other = stress_from(normals[j], leans[j]);
            add_pull(&sum, &law, &own, &other, offset);
        }
    GLOBAL ffx_vec4 *velocity = next_velocity + order[i];
    velocity->xyz = v3_add(velocity->xyz, total_pull(&law, &own, &sum));
}
