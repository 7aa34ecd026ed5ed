/* SPH's kernels that query colliders. A thread takes one particle. */
#include "bodies/colliders.clh"

#include "sph/pressure/dfsph_kernels.h"
#include "sph/pressure/jacobian_math.h"
#include "sph/solids/collider_math.h"
#include "sph/solids/contacts.clh"
#include "sph/solids/solids_kernels.h"

typedef ffx_colliders thin_walls;
#define walls_separate ffx_colliders_occlude
#include "sph/solids/occlusion.clh"

/* Comes first in a substep. After a search, earlier_free_distance is still in the order before the
 * sort. */
FFX_DEVICE_KERNEL(find_solid_contacts)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_colliders colliders = {items, count};
    const uint32_t earlier = searched ? order[i] : i;
    const float left = earlier < known ? earlier_free_distance[earlier] : 0;
    ffx_sph_contact_list list;
    const ffx_vec3 point =
        begin_contact_list(&model, &liquid, state, i, positions, velocities, &list);
    free_distance[i] =
        left < contact_range(&model) ? add_colliders(&model, &colliders, &list, point) : left;
    store_contact_list(&model, &liquid, &list, positions, contacts, contact_counts, solid_densities,
                       report);
    if (!searched)
        return;
    const ffx_sph_contact *thin = thin_contact(&model, &colliders, &list, point);
    planes[i] = thin ? (ffx_vec4){thin->normal, thin->distance} : (ffx_vec4){v3_all(0), 0};
    occluded[i] = 0;
}

FFX_DEVICE_KERNEL(remove_occluded_pairs)
{
    const ffx_colliders colliders = {items, count};
    const occlusion_buffers all = {state,     lists,  neighbour_counts, occluded,
                                   positions, planes, pass > 0};
    if (thread_index() < liquid.count)
        remove_occluded_from_list(&liquid, all, &colliders, thread_index());
}

FFX_DEVICE_KERNEL(apply_solid_friction)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    if (i < liquid.count && contact_counts[i] > 0) {
        const ffx_colliders colliders = {items, count};
        const ffx_particle_row row = row_of(&liquid, state, i);
        const ffx_vec3 point = ffx_particle_vector(row, FFX_POSITION_COLUMN);
        const ffx_vec3 velocity = ffx_particle_vector(row, FFX_VELOCITY_COLUMN);
        const float pressure = pressures[i].w;
        ffx_vec3 next = next_velocity[i].xyz;
        for (uint32_t k = 0; k < contact_counts[i]; k++) {
            const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
            const uint32_t index = contact.collider;
            if (contact.slope == 0)
                continue;
            const ffx_vec3 relative_velocity =
                v3_sub(velocity_of_solid(&colliders, index, point), velocity);
            const ffx_vec3 change = wall_friction_change(
                &model, contact, friction_at(&model, &colliders, index),
                index == FFX_SPH_WALL ? 0 : mass_ratios[index], relative_velocity, liquid.dt);
            next = v3_add(next, change);
            const ffx_vec3 gain =
                v3_add_scaled(change, contact.normal, pressure * contact.slope * liquid.dt);
            if (index != FFX_SPH_WALL && !contact.in_film)
                accumulator_add(&accumulator, loads, items, index, point,
                                v3_scale(gain, -model.mass));
        }
        next_velocity[i].xyz = next;
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}

FFX_DEVICE_KERNEL(add_collider_motion)
{
    const uint32_t i = thread_index();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (contact.collider == FFX_SPH_WALL)
            continue;
        const ffx_vec3 velocity =
            ffx_posed_velocity(&items[contact.collider].posed, positions[i].xyz);
        bias[i] += contact.slope * v3_dot(contact.normal, velocity);
        alpha[i] =
            alpha_at_body(&model, alpha[i], pressing_slope(contact), mass_ratios[contact.collider]);
    }
}

/* Projects particles out of colliders. One kernel serves before the step, after advection and after
 * CCD, since it is slow to compile. `move` bounds how far the colliders moved. */
FFX_DEVICE_KERNEL(confine)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count ||
        !(ffx_from_ordered_float(report->motion[0]) <= max_speed * max_speed) ||
        (pass == FFX_AFTER_CCD && *ccd_corrections == 0))
        return;
    const ffx_colliders colliders = {items, count};
    const ffx_particle_row row = row_of(&liquid, state, i);
    const bool swept = pass != FFX_BEFORE_STEP;
    const ffx_vec3 from = ffx_particle_vector(row, FFX_POSITION_COLUMN);
    const ffx_vec3 wanted = swept ? next_position[i].xyz : from;
    const float left = swept ? free_distance[i] - (move + v3_distance(from, wanted))
                             : free_distance_bound(&colliders, from);
    free_distance[i] = left;
    if (swept ? left >= model.clearance : !starts_too_near(&model, &colliders, from, left))
        return;

    const ffx_confinement rules = {model.interior, model.clearance, swept};
    ffx_vec3 position = wanted;
    ffx_vec3 velocity =
        swept ? next_velocity[i].xyz : ffx_particle_vector(row, FFX_VELOCITY_COLUMN);
    ffx_hits hits;
    ffx_colliders_confine(&colliders, &rules, from, &position, &velocity, &hits);
    const float shift = v3_distance(wanted, position);
    if (counts_as_new(&model, shift))
        *ffx_particle_value(row, liquid.target_density) = 0;
    if (!swept) {
        ffx_particle_set_vector(row, FFX_POSITION_COLUMN, position);
        ffx_particle_set_vector(row, FFX_VELOCITY_COLUMN, velocity);
        free_distance[i] = 0;
        return;
    }

    /* Few particles get past the pressure, so each adds its own reaction, with no group sum. */
    next_position[i].xyz = position;
    next_velocity[i].xyz = velocity;
    if (shift > 0)
        max_atomically(report->shifts + pass, ffx_to_ordered_float(shift));
    for (uint32_t k = 0; k < contact_counts[i]; k++)
        if (contacts[contact_index(&liquid, i, k)].in_film)
            return;
    impulse_accumulator accumulator = empty_accumulator();
    for (const ffx_hit *hit = hits.items; hit < hits.items + hits.count; hit++) {
        accumulator_add(&accumulator, loads, items, hit->collider, hit->point,
                        v3_scale(hit->velocity_change, -model.mass));
        accumulator.mass += model.mass;
    }
    accumulator_flush(&accumulator, loads);
}
