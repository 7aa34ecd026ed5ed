/* What SPH's pressure does to colliders, and those with mass do to it. It needs no queries. */
#include "bodies/impulses.clh"
#include "sph/lever_math.h"
#include "sph/sph.clh"

static inline bool is_on_body(GLOBAL const ffx_collider *items, ffx_sph_contact contact)
{
    return contact.collider != FFX_SPH_WALL && ffx_collider_has_mass(items + contact.collider);
}

KERNEL sum_mass_ratios(ffx_sph_model model, ffx_liquid liquid, GLOBAL const ffx_collider *items,
                       GLOBAL const ffx_sph_contact *contacts,
                       GLOBAL const uint32_t *contact_counts, GLOBAL const ffx_vec4 *places,
                       GLOBAL ffx_collider_load *sums)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_place(&liquid, i, k)];
        if (!is_on_body(items, contact))
            continue;
        accumulator_select(&accumulator, sums, contact.collider);
        accumulator.mass +=
            mass_ratio_from(&model, items + contact.collider, contact, places[i].xyz);
    }
    accumulator_flush_group(scratch, &accumulator, sums);
}

KERNEL press(ffx_liquid liquid, float mass, uint32_t trial, GLOBAL const ffx_dfsph_board *board,
             GLOBAL const ffx_collider *items, GLOBAL const ffx_sph_contact *contacts,
             GLOBAL const uint32_t *contact_counts, GLOBAL const ffx_vec4 *places,
             GLOBAL ffx_collider_load *loads)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    const bool idle = i >= liquid.count || (trial && board->solve.stopped);
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; !idle && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_place(&liquid, i, k)];
        if (trial ? is_on_body(items, contact) : contact.collider != FFX_SPH_WALL)
            accumulator_add(&accumulator, loads, items, contact.collider, places[i].xyz,
                            v3_scale(contact.normal, -mass * places[i].w * contact.slope));
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}

/* A group takes one collider, and its six threads spend the parts of its load. Bodies give way to
 * the `warm` pressure too, which adds to its stiffness, but the solve starts from none. */
KERNEL answer_loads(float mass, uint32_t warm, GLOBAL ffx_dfsph_board *board,
                    GLOBAL const ffx_collider *items, GLOBAL ffx_collider_load *loads,
                    GLOBAL ffx_twist *twists)
{
    SHARED float parts[6];
    const uint32_t index = group_index(), part = index_in_group();
    parts[part] = exact_sum_value(loads[index].parts + part);
    exact_sum_clear(loads[index].parts + part);
    sync_group();
    if (part > 0)
        return;
    const ffx_impulse load = {{parts[0], parts[1], parts[2]}, {parts[3], parts[4], parts[5]}};
    const ffx_twist twist = ffx_collider_response(items + index, &load);
    if (warm)
        exact_sum_add(&board->warm_stiffness, work_of(&load, &twist) / mass);
    GLOBAL ffx_twist *whole = twists + 2 * index, *change = whole + 1;
    for (int axis = 0; axis < 3; axis++) {
        change->linear[axis] = twist.linear[axis] - whole->linear[axis];
        change->angular[axis] = twist.angular[axis] - whole->angular[axis];
        whole->linear[axis] = warm ? 0 : twist.linear[axis];
        whole->angular[axis] = warm ? 0 : twist.angular[axis];
    }
}

KERNEL follow_bodies(ffx_liquid liquid, GLOBAL const ffx_dfsph_board *board,
                     GLOBAL const ffx_collider *items, GLOBAL const ffx_twist *twists,
                     GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
                     GLOBAL const ffx_vec4 *places, GLOBAL float *bias)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || board->solve.stopped)
        return;
    for (uint32_t k = 0; k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_place(&liquid, i, k)];
        if (!is_on_body(items, contact))
            continue;
        const ffx_impulse lever = lever_of(items + contact.collider, contact, places[i].xyz);
        const ffx_twist change = twists[2 * contact.collider + 1];
        bias[i] += work_of(&lever, &change);
    }
}

/* The mean compression of a large pool would hide that at bodies. */
KERNEL weigh_levers(ffx_liquid liquid, float tolerance, GLOBAL const float *mass_ratios,
                    GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
                    GLOBAL const float *rates, GLOBAL ffx_dfsph_board *board)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t i = thread_index();
    float excess = 0;
    for (uint32_t k = 0; i < liquid.count && !board->solve.stopped && k < contact_counts[i]; k++) {
        const uint32_t index = contacts[contact_place(&liquid, i, k)].collider;
        if (index != FFX_SPH_WALL && mass_ratios[index] > 0)
            excess += max_f(rates[i], 0) * liquid.dt - tolerance;
    }
    group_report(scratch, &excess, &board->excess_at_bodies, 1, NULL, 0);
}
