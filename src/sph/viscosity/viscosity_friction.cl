/* The kernels of the colliders' friction in the viscosity solve. A thread takes one particle,
 * except in move_bodies. */
#include "bodies/colliders.clh"

#include "sph/solids/wall_math.h"
#include "sph/sph.clh"
#include "sph/viscosity/rigid.clh"
#include "sph/viscosity/viscosity_kernels.h"

/* The cap on a contact's drag (its rate times the substep) on a body. The body's motion cancels
 * most of the friction, and the rounding of that grows with the drag, until a light body flies off.
 * At this drag a thousandth of the slip remains after a substep. */
#define MAX_DRAG 1024.0f

FFX_DEVICE_KERNEL(add_collider_friction)
{
    const uint32_t i = thread_index();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t slot = contact_index(&liquid, i, k);
        const uint32_t index = contacts[slot].collider;
        const float friction = index == FFX_SPH_WALL ? 0 : items[index].friction;
        const float full = drag_rate(&model, friction, contacts[slot].slope, 0) * liquid.dt;
        slips[slot].w = 0;
        if (!(full > 0))
            continue;
        const bool has_mass = ffx_collider_has_mass(items + index);
        const float drag = has_mass ? min_f(full, MAX_DRAG) : full;
        const ffx_vec3 point = positions[i].xyz;
        const ffx_vec3 slip =
            v3_sub(next_velocity[i].xyz, ffx_posed_velocity(&items[index].posed, point));
        slips[slot] = (ffx_vec4){slip, drag};
        residual[i] = (ffx_vec4){v3_add_scaled(residual[i].xyz, slip, -drag), residual[i].w + drag};
        if (!has_mass)
            continue;
        float parts[FFX_MOMENT_PARTS];
        put_moments(parts, v3_sub(point, bodies[index].pivot), drag);
        for (int part = 0; part < FFX_MOMENT_PARTS; part++)
            exact_sum_add(moment_sums[index].parts + part, parts[part]);
    }
}

/* Sums the friction's impulse on each body, about its pivot and divided by a particle's mass. */
FFX_DEVICE_KERNEL(drag_bodies)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t slot = contact_index(&liquid, i, k);
        const uint32_t index = contacts[slot].collider;
        const ffx_vec4 slip = slips[slot];
        if (slip.w == 0 || !ffx_collider_has_mass(items + index))
            continue;
        const ffx_vec3 relative_velocity =
            v3_add_scaled(v3_scale(slip.xyz, of_slips), vectors[i].xyz, of_vectors);
        const ffx_vec3 force = v3_scale(relative_velocity, slip.w);
        accumulator_flush(&accumulator, loads);
        accumulator.receiver = index;
        put_vector(accumulator.impulse.linear, force);
        put_vector(accumulator.impulse.angular,
                   v3_cross(v3_sub(positions[i].xyz, bodies[index].pivot), force));
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}

/* A group takes one body, and a thread one part of its load and of its motion. */
FFX_DEVICE_KERNEL(move_bodies)
{
    SHARED float load[FFX_SPATIAL_ENTRIES];
    const uint32_t part = index_in_group();
    GLOBAL ffx_viscous_body_record *body = bodies + group_index();
    load[part] = exact_sum_value(loads[group_index()].parts + part);
    exact_sum_clear(loads[group_index()].parts + part);
    sync_group();
    float motion = 0;
    for (int k = 0; k < FFX_SPATIAL_ENTRIES; k++)
        motion += body->response[k][part] * load[k];
    body->motion[part] = motion;
}

/* Adds the friction from the bodies' motions to `target`. Within an iteration `target` is the
 * product, so the curvature changes with it. */
FFX_DEVICE_KERNEL(follow_bodies)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t i = thread_index();
    float curvature = 0;
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t slot = contact_index(&liquid, i, k);
        if (slips[slot].w == 0)
            continue;
        GLOBAL const ffx_viscous_body_record *body = bodies + contacts[slot].collider;
        GLOBAL const float *parts = body->motion;
        const ffx_spatial32 motion = {v3(parts[0], parts[1], parts[2]),
                                      v3(parts[3], parts[4], parts[5])};
        const ffx_vec3 friction =
            v3_scale(spatial32_velocity_at(motion, v3_sub(positions[i].xyz, body->pivot)),
                     sign * slips[slot].w);
        target[i].xyz = v3_add(target[i].xyz, friction);
        curvature += iteration == FFX_NO_ITERATION ? 0 : v3_dot(direction[i].xyz, friction);
    }
    group_reduce(scratch, &curvature, solve_state->sums[iteration % 2] + FFX_SUM_CURVATURE, 1, NULL,
                 0);
}

/* Gives colliders without mass their reaction. The host does so for bodies. */
FFX_DEVICE_KERNEL(push_colliders)
{
    ACCUMULATOR_SCRATCH(scratch);
    const uint32_t i = thread_index();
    impulse_accumulator accumulator = empty_accumulator();
    for (uint32_t k = 0; i < liquid.count && k < contact_counts[i]; k++) {
        const size_t slot = contact_index(&liquid, i, k);
        const uint32_t index = contacts[slot].collider;
        const ffx_vec4 slip = slips[slot];
        if (slip.w > 0 && !ffx_collider_has_mass(items + index))
            accumulator_add(&accumulator, loads, items, index, positions[i].xyz,
                            v3_scale(v3_add(slip.xyz, change[i].xyz), model.mass * slip.w));
    }
    accumulator_flush_group(scratch, &accumulator, loads);
}
