/* The kernels of the implicit viscosity solve. A thread takes one particle. */
#include "sph/viscosity/rigid.clh"

#include "sph/solids/wall_math.h"
#include "sph/sph.clh"
#include "sph/viscosity/solve_math.h"
#include "sph/viscosity/viscosity_kernels.h"
#include "sph/viscosity/viscosity_math.h"

/* Sets the residual to the friction of walls and nozzles, `velocities` to the velocity and the
 * suction, and the direction to the last change. */
FFX_DEVICE_KERNEL(add_wall_friction)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const ffx_particle_row row = row_of(&liquid, state, i);
    velocities[i] = (ffx_vec4){ffx_particle_vector(row, FFX_VELOCITY_COLUMN),
                               *ffx_particle_value(row, column + 3)};
    direction[i] = (ffx_vec4){finite_or_zero(ffx_particle_vector(row, column)), 0};

    float drag = 0;
    for (uint32_t k = 0; k < contact_counts[i]; k++) {
        const ffx_sph_contact contact = contacts[contact_index(&liquid, i, k)];
        if (contact.collider == FFX_SPH_WALL)
            drag += max_f(
                drag_rate(&model, model.config.wall_friction, contact.slope, 0) * liquid.dt, 0);
    }
    const ffx_vec3 velocity = next_velocity[i].xyz;
    ffx_vec3 friction = v3_scale(velocity, -drag);
    if (nozzle != FFX_NO_COLUMN && *ffx_particle_value(row, nozzle + 3) > 0) {
        drag += nozzle_drag;
        friction = v3_add_scaled(friction, v3_sub(ffx_particle_vector(row, nozzle), velocity),
                                 nozzle_drag);
    }
    residual[i] = (ffx_vec4){friction, drag};
}

/* Adds the pair forces to the residual, and clears the change. */
FFX_DEVICE_KERNEL(add_pair_forces)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const viscous_constants constants = viscous_constants_of(&model, liquid.dt);
    const ffx_vec3 point = positions[i].xyz, velocity = next_velocity[i].xyz;
    const ffx_vec4 own = velocities[i];
    ffx_vec3 sum = v3_all(0);
    FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
        const ffx_vec4 position = positions[*j], other = velocities[*j], next = next_velocity[*j];
        const ffx_vec3 offset = v3_sub(point, position.xyz);
        sum = add_resistance(sum, constants, ROTATION, offset, v3_sub(other.xyz, own.xyz), 0);
        sum = add_resistance(sum, constants, STRETCH_AND_SUCTION, offset,
                             v3_sub(next.xyz, velocity), own.w + other.w);
    }
    residual[i].xyz = v3_add_scaled(residual[i].xyz, sum, constants.scale_to_velocity);
    change[i] = (ffx_vec4){v3_all(0), 0};
}

/* Every thread of a group calls this together. It gives them all the values of two exact sums. */
static inline void share_totals(TO_SHARED float *totals, GLOBAL const ffx_exact_sum *sums)
{
    if (index_in_group() < 2)
        totals[index_in_group()] = exact_sum_value(sums + index_in_group());
    sync_group();
}

/* Records whether this iteration runs, which every thread has decided alike from the last
 * iteration's sums. One thread calls it. */
static inline void begin_iteration(GLOBAL ffx_viscous_state *solve_state, uint32_t iteration,
                                   bool stop, bool converged, float residual2)
{
    solve_state->outcome.progress.stopped = stop;
    solve_state->outcome.progress.converged = converged;
    solve_state->begun = iteration + !stop;
    solve_state->residual2[iteration % 2] = residual2;
}

/* Stops the solve, or else updates the direction and its product with the matrix, in which
 * colliders are held still. */
FFX_DEVICE_KERNEL(multiply)
{
    GROUP_SCRATCH(scratch, 2);
    SHARED float left[2];
    const uint32_t i = thread_index(), own = iteration % 2, other = 1 - own;
    share_totals(left, solve_state->sums[other] + FFX_SUM_RESIDUAL2);
    const bool running = solve_state->outcome.progress.iterations == iteration;
    const bool converged =
        viscosity_has_converged(&model, liquid.dt, liquid.count, left[0], left[1]);
    const bool stop = viscosity_should_stop(&model, iteration, converged);
    if (running && i == 0) {
        begin_iteration(solve_state, iteration, stop, converged, left[0]);
        exact_sum_clear(solve_state->sums[own] + FFX_SUM_RESIDUAL2);
        exact_sum_clear(solve_state->sums[own] + FFX_SUM_CHANGE2);
    }

    float sums[2] = {0, 0};
    if (running && !stop && i < liquid.count) {
        GLOBAL const ffx_vec4 *source = iteration == 0 ? direction : residual;
        const viscous_constants constants = viscous_constants_of(&model, liquid.dt);
        const ffx_vec4 own_residual = residual[i];
        const ffx_vec3 point = positions[i].xyz;
        ffx_vec3 own_direction = source[i].xyz, sum = v3_all(0);
        FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
            const ffx_vec4 position = positions[*j], other_direction = source[*j];
            sum = add_resistance(sum, constants, STRETCH, v3_sub(point, position.xyz),
                                 v3_sub(other_direction.xyz, own_direction), 0);
        }
        ffx_vec3 own_product = v3_add_scaled(v3_scale(own_direction, 1 + own_residual.w), sum,
                                             -constants.scale_to_velocity);
        if (iteration > 1) {
            const float beta = left[0] / solve_state->residual2[other];
            own_direction = v3_add_scaled(own_direction, direction[i].xyz, beta);
            own_product = v3_add_scaled(own_product, product[i].xyz, beta);
        }
        if (iteration > 0)
            direction[i] = (ffx_vec4){own_direction, 0};
        product[i] = (ffx_vec4){own_product, 0};
        sums[0] = v3_dot(own_direction, own_product);
        sums[1] = v3_dot(own_direction, own_residual.xyz);
    }
    group_reduce(scratch, sums, solve_state->sums[own] + FFX_SUM_CURVATURE, 2, NULL, 0);
}

FFX_DEVICE_KERNEL(advance)
{
    GROUP_SCRATCH(scratch, 2);
    SHARED float products[2];
    const uint32_t i = thread_index(), own = iteration % 2, other = 1 - own;
    share_totals(products, solve_state->sums[own] + FFX_SUM_CURVATURE);
    const bool running = solve_state->begun > iteration;
    if (running && i == 0) {
        solve_state->outcome.progress.iterations = iteration + 1;
        exact_sum_clear(solve_state->sums[other] + FFX_SUM_CURVATURE);
        exact_sum_clear(solve_state->sums[other] + FFX_SUM_DESCENT);
    }

    float squares[2] = {0, 0};
    if (running && i < count) {
        const float step_length = best_step_length(products[1], products[0]);
        const ffx_vec3 left = v3_add_scaled(residual[i].xyz, product[i].xyz, -step_length);
        const ffx_vec3 changed = v3_add_scaled(change[i].xyz, direction[i].xyz, step_length);
        residual[i].xyz = left;
        change[i] = (ffx_vec4){changed, 0};
        squares[0] = v3_dot(left, left);
        squares[1] = v3_dot(changed, changed);
    }
    group_reduce(scratch, squares, solve_state->sums[own] + FFX_SUM_RESIDUAL2, 2, NULL, 0);
}

FFX_DEVICE_KERNEL(sum_momentum)
{
    GROUP_SCRATCH(scratch, FFX_MOMENT_PARTS + FFX_SPATIAL_ENTRIES);
    const uint32_t i = thread_index();
    const bool included = i < count && solve_state->outcome.progress.stopped;
    const ffx_vec3 arm = included ? v3_sub(positions[i].xyz, positions[0].xyz) : v3_all(0);
    float parts[FFX_MOMENT_PARTS + FFX_SPATIAL_ENTRIES];
    put_moments(parts, arm, included ? 1 + residual[i].w : 0);
    put_load(parts + FFX_MOMENT_PARTS, arm, included ? residual[i].xyz : v3_all(0));
    group_reduce(scratch, parts, solve_state->outcome.momentum_sums,
                 FFX_MOMENT_PARTS + FFX_SPATIAL_ENTRIES, NULL, 0);
}

FFX_DEVICE_KERNEL(add_rigid_motion)
{
    const uint32_t i = thread_index();
    if (i < count)
        change[i].xyz =
            v3_add(change[i].xyz,
                   spatial32_velocity_at(motion, v3_sub(positions[i].xyz, positions[0].xyz)));
}

/* Adds the change to next_velocity. It also keeps the change in the attribute at `column`, to
 * warm-start the next solve. */
FFX_DEVICE_KERNEL(apply_change)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    ffx_particle_set_vector(row_of(&liquid, state, i), column, change[i].xyz);
    next_velocity[i].xyz = v3_add(next_velocity[i].xyz, change[i].xyz);
}

FFX_DEVICE_KERNEL(update_suction)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    const viscous_constants constants = viscous_constants_of(&model, liquid.dt);
    const ffx_vec3 point = positions[i].xyz, velocity = next_velocity[i].xyz;
    float divergence = 0;
    FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
        const ffx_vec4 position = positions[*j], other = next_velocity[*j];
        divergence +=
            divergence_of(constants, v3_sub(point, position.xyz), v3_sub(velocity, other.xyz));
    }
    const ffx_particle_row row = row_of(&liquid, state, i);
    GLOBAL float *suction = ffx_particle_value(row, column + 3);
    *suction =
        next_suction(&model, *suction, divergence, *ffx_particle_value(row, liquid.pressure));
}

FFX_DEVICE_KERNEL(advance_nozzles)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    GLOBAL float *seconds = ffx_particle_value(row_of(&liquid, state, i), nozzle + 3);
    *seconds = max_f(*seconds - liquid.dt, 0);
}
