/* The kernels that couple the pressure with colliders. They make no distance queries, so they
 * compile quickly. */
#include "bodies/impulses.clh"
#include "sph/pressure/dfsph_kernels.h"
#include "sph/pressure/jacobian_math.h"
#include "sph/solids/solids_kernels.h"
#include "sph/solids/wetted_load_math.h"
#include "sph/sph.clh"

FFX_DEVICE_KERNEL(sum_mass_ratios)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (!is_with_body(items, contact))
            continue;
        accumulator_select(&accumulator, sums, contact.collider);
        accumulator.mass +=
            mass_ratio_from(&model, items + contact.collider, contact, positions[i].xyz);
    }
    accumulator_flush_group(scratch, &accumulator, sums);
}

static inline ffx_claims
with_claims_of(const ffx_sph_model *model, ffx_claims sum, const ffx_sph_columns *liquid,
               GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
               GLOBAL const ffx_vec4 *positions, uint32_t i, ffx_foot place)
{
    for (uint32_t k = 0; k < contact_counts[i]; k++)
        sum =
            with_claim(model, sum, contacts[contact_index(liquid, i, k)], positions[i].xyz, place);
    return sum;
}

/* Adds to the linear part of loads[index]. */
static inline void add_vector(impulse_accumulator *accumulator, GLOBAL ffx_collider_load *loads,
                              uint32_t index, ffx_vec3 vector)
{
    const ffx_spatial term = spatial_of(vector, v3_all(0));
    accumulator_select(accumulator, loads, index);
    spatial_add(&accumulator->impulse, &term);
}

FFX_DEVICE_KERNEL(sum_wetted_surfaces)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator own[FFX_WETTED_LOADS + 1];
    for (int kind = 0; kind <= FFX_WETTED_LOADS; kind++)
        own[kind] = empty_accumulator();
    impulse_accumulator *moment = own + FFX_WETTED_MOMENT, *walls = own + FFX_WETTED_LOADS;
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (!is_on_collider(contact)) {
            add_vector(walls, sums + FFX_WETTED_LOADS * count, 0,
                       wall_load_of(contact, pressures[i].w));
            continue;
        }
        const ffx_vec3 point = positions[i].xyz;
        const ffx_foot foot = foot_of(contact, point);
        ffx_claims claims = with_claims_of(&model, (ffx_claims){0, 0}, &liquid, contacts,
                                           contact_counts, positions, i, foot);
        FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i)
            claims = with_claims_of(&model, claims, &liquid, contacts, contact_counts, positions,
                                    *j, foot);
        const ffx_wetting wetting = {
            pressures[i].w, interior[i], rise_to_solids[i],
            *ffx_particle_value(row_of(&liquid, state, i), liquid.pressure)};
        const ffx_contact_load load =
            contact_load_of(&model, contact, area_of(&model, contact, claims), wetting);
        accumulator_add(own + FFX_WETTED_ADDED, sums + FFX_WETTED_ADDED * count, items,
                        contact.collider, point, v3_scale(contact.normal, load.added));
        if (is_wedged(&model, contact_counts[i], wetting.pressure))
            continue;
        own[FFX_WETTED_ADDED].mass += load.area * wetting.pressure;
        accumulator_add(own + FFX_WETTED_VECTOR_AREA, sums + FFX_WETTED_VECTOR_AREA * count, items,
                        contact.collider, point, v3_scale(contact.normal, load.area));
        add_vector(moment, sums + FFX_WETTED_MOMENT * count, contact.collider,
                   v3_scale(point, load.area));
        moment->mass += load.area;
        max_atomically(negated_least + contact.collider, ffx_to_ordered_float(-wetting.pressure));
    }
    for (int kind = 0; kind <= FFX_WETTED_LOADS; kind++) {
        accumulator_flush_group(scratch, own + kind, sums + kind * count);
        sync_group();
    }
}

static inline ffx_precise vector_of(GLOBAL ffx_exact_sum *sums)
{
    return (ffx_precise){exact_sum_value(sums), exact_sum_value(sums + 1),
                         exact_sum_value(sums + 2)};
}

static inline ffx_spatial spatial_of_load(GLOBAL ffx_collider_load *load)
{
    return spatial_of(d3_rounded(vector_of(load->parts)), d3_rounded(vector_of(load->parts + 3)));
}

static inline void give_loads(GLOBAL const ffx_wetted_surface *surfaces, uint32_t count,
                              float scale, GLOBAL ffx_collider_load *loads)
{
    for (uint32_t k = 0; k < count; k++) {
        const ffx_spatial load = surfaces[k].load;
        const impulse_accumulator own = {k, spatial_scale(&load, scale), 0};
        accumulator_flush(&own, loads);
    }
}

/* One thread turns the sums into the colliders' loads. */
FFX_DEVICE_KERNEL(load_wetted_surfaces)
{
    if (!is_held(report->sides, model.gravity))
        return;
    for (uint32_t k = 0; k < count; k++) {
        GLOBAL ffx_collider_load *added = sums + FFX_WETTED_ADDED * count + k;
        GLOBAL ffx_exact_sum *moment = sums[FFX_WETTED_MOMENT * count + k].parts;
        surfaces[k].added = spatial_of_load(added);
        surfaces[k].vector_area = spatial_of_load(sums + FFX_WETTED_VECTOR_AREA * count + k);
        surfaces[k].moment = vector_of(moment);
        surfaces[k].area = exact_sum_value(moment + FFX_LOAD_MASS);
        surfaces[k].pressed = exact_sum_value(added->parts + FFX_LOAD_MASS);
        surfaces[k].least = -ffx_from_ordered_float(negated_least[k]);
    }
    const ffx_uncancelled rest = {vector_of(unpaired), vector_of(unpaired + 3)};
    find_wetted_loads(&model, items, count, surfaces, has_films ? films : NULL,
                      vector_of(sums[FFX_WETTED_LOADS * count].parts), rest);
    give_loads(surfaces, count, model.mass * liquid.dt, loads);
}

FFX_DEVICE_KERNEL(sum_unfelt)
{
    GROUP_SCRATCH(scratch, FFX_UNPAIRED_SUMS);
    const uint32_t i = thread_index();
    ffx_vec3 point = v3_all(0), acceleration = point;
    if (i < liquid.count) {
        point = positions[i].xyz;
        acceleration = v3_scale(unfelt[i].xyz, -positions[i].w / liquid.dt);
    }
    note_unpaired(scratch, unpaired, point, acceleration);
}

/* One thread shares that sum out. */
FFX_DEVICE_KERNEL(cancel_unfelt)
{
    if (!is_held(report->sides, model.gravity))
        return;
    const ffx_uncancelled rest = {vector_of(unpaired), vector_of(unpaired + 3)};
    find_later_loads(items, count, surfaces, vector_of(sums[FFX_WETTED_LOADS * count].parts), rest);
    give_loads(surfaces, count, model.mass * liquid.dt, loads);
}

FFX_DEVICE_KERNEL(apply_reaction)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    const bool idle = i >= liquid.count || (trial && solve_state->progress.stopped);
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; !idle && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (trial ? is_with_body(items, contact) : contact.collider != FFX_SPH_WALL)
            accumulator_add(
                &accumulator, loads, items, contact.collider, positions[i].xyz,
                v3_scale(contact.normal, -model.mass * positions[i].w * pressing_slope(contact)));
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}

/* A group takes one collider, and each of its six threads reads and clears one entry of the load.
 * It updates the collider's two `responses`: the whole change of velocity, and the last iteration's
 * part. For the warm start it adds to the warm stiffness instead, and zeroes the whole change. */
FFX_DEVICE_KERNEL(respond_to_loads)
{
    SHARED float parts[6];
    const uint32_t index = group_index(), part = index_in_group();
    parts[part] = exact_sum_value(loads[index].parts + part);
    exact_sum_clear(loads[index].parts + part);
    sync_group();
    if (part > 0)
        return;
    const ffx_spatial load = {{parts[0], parts[1], parts[2]}, {parts[3], parts[4], parts[5]}};
    const ffx_spatial response = ffx_collider_response(items + index, &load);
    if (is_warm_start)
        exact_sum_add(&solve_state->warm_stiffness, spatial_dot(&load, &response) / mass);
    GLOBAL ffx_spatial *whole = responses + 2 * index, *change = whole + 1;
    for (int axis = 0; axis < 3; axis++) {
        change->linear[axis] = response.linear[axis] - whole->linear[axis];
        change->angular[axis] = response.angular[axis] - whole->angular[axis];
        whole->linear[axis] = is_warm_start ? 0 : response.linear[axis];
        whole->angular[axis] = is_warm_start ? 0 : response.angular[axis];
    }
}

FFX_DEVICE_KERNEL(follow_bodies)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || solve_state->progress.stopped)
        return;
    for (uint32_t k = 0; k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (!is_with_body(items, contact) || contact.in_film)
            continue;
        const ffx_spatial row = jacobian_row(items + contact.collider, contact, positions[i].xyz);
        const ffx_spatial change = responses[2 * contact.collider + 1];
        bias[i] += spatial_dot(&row, &change);
    }
}

/* Sums how far the compression at contacts with bodies exceeds its tolerance. */
FFX_DEVICE_KERNEL(sum_error_at_bodies)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t i = thread_index();
    float excess = 0;
    for (uint32_t k = 0;
         i < liquid.count && !solve_state->progress.stopped && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (contact.collider != FFX_SPH_WALL && !contact.in_film &&
            mass_ratios[contact.collider] > 0)
            excess += max_f(rates[i], 0) * liquid.dt - model.config.divergence_tolerance;
    }
    group_reduce(scratch, &excess, &solve_state->excess_at_bodies, 1, NULL, 0);
}
