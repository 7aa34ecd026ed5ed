/* The passes of sph/contacts.c and sph/solids.c that query colliders. A thread takes one particle.
 */
#include "bodies/colliders.clh"

#include "coupling/coupling_records.h"
#include "sph/collider_math.h"
#include "sph/contacts.clh"
#include "sph/lever_math.h"

typedef ffx_colliders thin_walls;
#define walls_part ffx_colliders_separate
#include "sph/screen.clh"

/* It comes first in a substep. After a search, the earlier freedom is in the earlier order. */
KERNEL meet_solids(ffx_sph_model model, ffx_liquid liquid, uint32_t searched,
                   GLOBAL ffx_collider *items, uint32_t count, GLOBAL float *state,
                   GLOBAL const uint64_t *ids, GLOBAL const uint32_t *order, uint32_t known,
                   GLOBAL const float *earlier_freedom, GLOBAL float *freedom,
                   GLOBAL ffx_vec4 *places, GLOBAL ffx_vec4 *motions,
                   GLOBAL ffx_sph_contact *contacts, GLOBAL uint32_t *contact_counts,
                   GLOBAL ffx_vec4 *covers, GLOBAL ffx_vec4 *screens, GLOBAL uint32_t *hidden)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_colliders colliders = {items, count};
    const uint32_t earlier = searched ? order[i] : i;
    const float left = earlier < known ? earlier_freedom[earlier] : 0;
    ffx_sph_shore shore;
    const ffx_vec3 point = open_shore(&model, &liquid, state, i, places, motions, &shore);
    freedom[i] =
        left < touching_reach(&model) ? add_colliders(&model, &colliders, &shore, point) : left;
    store_shore(&model, &liquid, state, ids, &shore, contacts, contact_counts, covers);
    if (!searched)
        return;
    const ffx_sph_contact *thin = thin_contact(&model, &colliders, &shore, point);
    screens[i] = thin ? (ffx_vec4){thin->normal, thin->distance} : (ffx_vec4){v3_all(0), 0};
    hidden[i] = 0;
}

KERNEL strike_pairs(ffx_liquid liquid, uint32_t turn, GLOBAL ffx_collider *items, uint32_t count,
                    GLOBAL float *state, GLOBAL uint32_t *lists, GLOBAL uint32_t *degrees,
                    GLOBAL uint32_t *hidden, GLOBAL const ffx_vec4 *places,
                    GLOBAL const ffx_vec4 *screens)
{
    const ffx_colliders colliders = {items, count};
    const screening all = {state, lists, degrees, hidden, places, screens, turn > 0};
    if (thread_index() < liquid.count)
        screen_list(&liquid, all, &colliders, thread_index());
}

KERNEL rub_solids(ffx_sph_model model, ffx_liquid liquid, GLOBAL ffx_collider *items,
                  uint32_t count, GLOBAL const float *mass_ratios, GLOBAL float *state,
                  GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
                  GLOBAL const ffx_vec4 *pressures, GLOBAL ffx_vec4 *next_velocity,
                  GLOBAL ffx_collider_load *loads)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    if (i < liquid.count && contact_counts[i] > 0) {
        const ffx_colliders colliders = {items, count};
        const ffx_row row = row_of(&liquid, state, i);
        const ffx_vec3 point = ffx_row_vector(row, FFX_POSITION_COLUMN);
        const ffx_vec3 velocity = ffx_row_vector(row, FFX_VELOCITY_COLUMN);
        const float pressure = pressures[i].w;
        ffx_vec3 next = next_velocity[i].xyz;
        float slip = 0;
        for (uint32_t k = 0; k < contact_counts[i]; k++) {
            const ffx_sph_contact contact = contacts[contact_place(&liquid, i, k)];
            const uint32_t index = contact.collider;
            if (contact.slope == 0)
                continue;
            const ffx_vec3 lag = v3_sub(velocity_of_solid(&colliders, index, point), velocity);
            const ffx_vec3 change =
                rubbing(&model, contact, friction_at(&model, &colliders, index),
                        index == FFX_SPH_WALL ? 0 : mass_ratios[index], lag, liquid.dt);
            next = v3_add(next, change);
            slip = max_f(v3_length(v3_cross(lag, contact.normal)), slip);
            const ffx_vec3 gain =
                v3_add_scaled(change, contact.normal, pressure * contact.slope * liquid.dt);
            if (index != FFX_SPH_WALL)
                accumulator_add(&accumulator, loads, items, index, point,
                                v3_scale(gain, -model.mass));
        }
        next_velocity[i].xyz = next;
        GLOBAL float *wear = ffx_row_at(row, liquid.wear);
        *wear = worn(&model, *wear, slip, pressure, liquid.dt);
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}

KERNEL lean_on_colliders(ffx_sph_model model, ffx_liquid liquid, GLOBAL const ffx_collider *items,
                         GLOBAL const float *mass_ratios, GLOBAL const ffx_sph_contact *contacts,
                         GLOBAL const uint32_t *contact_counts, GLOBAL const ffx_vec4 *places,
                         GLOBAL float *bias, GLOBAL float *compliance)
{
    const uint32_t i = thread_index();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_place(&liquid, i, k)];
        if (contact.collider == FFX_SPH_WALL)
            continue;
        const ffx_vec3 velocity = ffx_posed_velocity(&items[contact.collider].posed, places[i].xyz);
        bias[i] += contact.slope * v3_dot(contact.normal, velocity);
        compliance[i] = compliance_on_lever(&model, compliance[i], contact.slope,
                                            mass_ratios[contact.collider]);
    }
}

/* One kernel serves all three turns, since it is slow to compile. `move` bounds the colliders'. */
KERNEL confine(ffx_sph_model model, ffx_liquid liquid, uint32_t turn, float move, float max_speed,
               GLOBAL ffx_collider *items, uint32_t count, GLOBAL float *state,
               GLOBAL ffx_vec4 *next_position, GLOBAL ffx_vec4 *next_velocity,
               GLOBAL float *freedom, GLOBAL ffx_collider_load *loads,
               GLOBAL const ffx_coupling_report *coupling, GLOBAL ffx_sph_report *report)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || !(ffx_peak_value(report->drift[0]) <= max_speed * max_speed) ||
        (turn == FFX_AFTER_CLOTH && coupling->corrections == 0))
        return;
    const ffx_colliders colliders = {items, count};
    const ffx_row row = row_of(&liquid, state, i);
    const bool swept = turn != FFX_BEFORE_STEP;
    const ffx_vec3 from = ffx_row_vector(row, FFX_POSITION_COLUMN);
    const ffx_vec3 wanted = swept ? next_position[i].xyz : from;
    const float left =
        swept ? freedom[i] - (move + v3_distance(from, wanted)) : rough_freedom(&colliders, from);
    freedom[i] = left;
    if (swept ? left >= model.clearance : !starts_too_near(&model, &colliders, from, left))
        return;

    const ffx_confinement rules = {model.room, model.clearance, swept};
    ffx_vec3 position = wanted;
    ffx_vec3 velocity = swept ? next_velocity[i].xyz : ffx_row_vector(row, FFX_VELOCITY_COLUMN);
    ffx_hits hits;
    ffx_colliders_confine(&colliders, &rules, from, &position, &velocity, &hits);
    const float shift = v3_distance(wanted, position);
    if (counts_as_new(&model, shift))
        *ffx_row_at(row, liquid.unloaded) = 0;
    if (!swept) {
        ffx_row_set_vector(row, FFX_POSITION_COLUMN, position);
        ffx_row_set_vector(row, FFX_VELOCITY_COLUMN, velocity);
        freedom[i] = 0;
        return;
    }

    /* Pressure keeps all but a few particles from coming this far, so each reports for itself. */
    next_position[i].xyz = position;
    next_velocity[i].xyz = velocity;
    if (shift > 0)
        max_atomically(report->shifts + turn, ffx_peak_of(shift));
    impulse_accumulator accumulator = empty_accumulator();
    for (const ffx_hit *hit = hits.items; hit < hits.items + hits.count; hit++) {
        accumulator_add(&accumulator, loads, items, hit->collider, hit->point,
                        v3_scale(hit->velocity_change, -model.mass));
        accumulator.mass += model.mass;
    }
    accumulator_flush(&accumulator, loads);
}
