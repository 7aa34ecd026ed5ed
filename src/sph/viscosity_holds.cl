/* Colliders in the viscosity solve. A thread takes one particle, but in move_bodies. */
#include "sph/viscosity.clh"

#include "bodies/colliders.clh"
#include "sph/sph.clh"
#include "sph/wall_math.h"

/* On a body with mass. Its motion cancels most of the friction, and the rounding of that grows with
 * the grip, until a light body flies off. Here it is as large as the slip that the grip leaves. */
#define MOST_GRIP 4096.0f

KERNEL grip_colliders(ffx_sph_model model, ffx_liquid liquid, GLOBAL const ffx_collider *items,
                      GLOBAL const ffx_yielding *bodies, GLOBAL const ffx_sph_contact *contacts,
                      GLOBAL const uint32_t *contact_counts, GLOBAL const ffx_vec4 *places,
                      GLOBAL const ffx_vec4 *next_velocity, GLOBAL ffx_vec4 *slips,
                      GLOBAL ffx_vec4 *residual, GLOBAL ffx_spread_sums *spreads)
{
    const uint32_t i = thread_index();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t place = contact_place(&liquid, i, k);
        const uint32_t index = contacts[place].collider;
        const float friction = index == FFX_SPH_WALL ? 0 : items[index].friction;
        const float full = grip_of(&model, friction, contacts[place].slope, 0) * liquid.dt;
        slips[place].w = 0;
        if (!(full > 0))
            continue;
        const bool yields = ffx_collider_has_mass(items + index);
        const float grip = yields ? min_f(full, MOST_GRIP) : full;
        const ffx_vec3 point = places[i].xyz;
        const ffx_vec3 slip =
            v3_sub(next_velocity[i].xyz, ffx_posed_velocity(&items[index].posed, point));
        slips[place] = (ffx_vec4){slip, grip};
        residual[i] = (ffx_vec4){v3_add_scaled(residual[i].xyz, slip, -grip), residual[i].w + grip};
        if (!yields)
            continue;
        float parts[FFX_SPREAD_PARTS];
        put_spread(parts, v3_sub(point, bodies[index].pivot), grip);
        for (int part = 0; part < FFX_SPREAD_PARTS; part++)
            exact_sum_add(spreads[index].parts + part, parts[part]);
    }
}

/* The loads are about the pivots, in particles' masses. */
KERNEL drag_bodies(ffx_liquid liquid, float of_slips, float of_vectors,
                   GLOBAL const ffx_collider *items, GLOBAL const ffx_yielding *bodies,
                   GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
                   GLOBAL const ffx_vec4 *slips, GLOBAL const ffx_vec4 *places,
                   GLOBAL const ffx_vec4 *vectors, GLOBAL ffx_collider_load *loads)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t place = contact_place(&liquid, i, k);
        const uint32_t index = contacts[place].collider;
        const ffx_vec4 slip = slips[place];
        if (slip.w == 0 || !ffx_collider_has_mass(items + index))
            continue;
        const ffx_vec3 lead =
            v3_add_scaled(v3_scale(slip.xyz, of_slips), vectors[i].xyz, of_vectors);
        const ffx_vec3 force = v3_scale(lead, slip.w);
        accumulator_flush(&accumulator, loads);
        accumulator.receiver = index;
        put_vector(accumulator.impulse.linear, force);
        put_vector(accumulator.impulse.angular,
                   v3_cross(v3_sub(places[i].xyz, bodies[index].pivot), force));
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}

/* A group takes one body, and a thread one part of its load and of its motion. */
KERNEL move_bodies(GLOBAL ffx_collider_load *loads, GLOBAL ffx_yielding *bodies)
{
    SHARED float load[FFX_SCREW_PARTS];
    const uint32_t part = index_in_group();
    GLOBAL ffx_yielding *body = bodies + group_index();
    load[part] = exact_sum_value(loads[group_index()].parts + part);
    exact_sum_clear(loads[group_index()].parts + part);
    sync_group();
    float motion = 0;
    for (int k = 0; k < FFX_SCREW_PARTS; k++)
        motion += body->yield[k][part] * load[k];
    body->motion[part] = motion;
}

/* In a round, `target` is the product, and the curvature changes with it. */
KERNEL follow_bodies(ffx_liquid liquid, float sign, uint32_t round,
                     GLOBAL const ffx_yielding *bodies, GLOBAL const ffx_sph_contact *contacts,
                     GLOBAL const uint32_t *contact_counts, GLOBAL const ffx_vec4 *slips,
                     GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *direction,
                     GLOBAL ffx_vec4 *target, GLOBAL ffx_viscous_board *board)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t i = thread_index();
    float curvature = 0;
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t place = contact_place(&liquid, i, k);
        if (slips[place].w == 0)
            continue;
        GLOBAL const ffx_yielding *body = bodies + contacts[place].collider;
        GLOBAL const float *parts = body->motion;
        const ffx_rigid motion = {v3(parts[0], parts[1], parts[2]),
                                  v3(parts[3], parts[4], parts[5])};
        const ffx_vec3 friction = v3_scale(
            rigid_velocity(motion, v3_sub(places[i].xyz, body->pivot)), sign * slips[place].w);
        target[i].xyz = v3_add(target[i].xyz, friction);
        curvature += round == FFX_NO_ROUND ? 0 : v3_dot(direction[i].xyz, friction);
    }
    group_report(scratch, &curvature, board->sums[round % 2] + FFX_SUM_CURVATURE, 1, NULL, 0);
}

/* Those without mass. */
KERNEL push_colliders(float mass, ffx_liquid liquid, GLOBAL const ffx_collider *items,
                      GLOBAL const ffx_sph_contact *contacts, GLOBAL const uint32_t *contact_counts,
                      GLOBAL const ffx_vec4 *slips, GLOBAL const ffx_vec4 *places,
                      GLOBAL const ffx_vec4 *change, GLOBAL ffx_collider_load *loads)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t place = contact_place(&liquid, i, k);
        const uint32_t index = contacts[place].collider;
        const ffx_vec4 slip = slips[place];
        if (slip.w > 0 && !ffx_collider_has_mass(items + index))
            accumulator_add(&accumulator, loads, items, index, places[i].xyz,
                            v3_scale(v3_add(slip.xyz, change[i].xyz), mass * slip.w));
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}
