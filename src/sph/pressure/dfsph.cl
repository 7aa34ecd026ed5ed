/* DFSPH's kernels; ffx_dfsph_passes says what each does. A GPU computes the smoothing kernel's
 * slope faster than it could load it, so none is stored. Once a solve has stopped, the iterations
 * that are still in the queue do nothing. */
#include "sph/sph.clh"

#include "sph/pressure/dfsph_kernels.h"
#include "sph/pressure/dfsph_math.h"

static inline wide_pair rounded_pair_at(ffx_vec3 offset, float inverse_support)
{
    wide_pair pair = pair_at(offset, inverse_support, true);
    pair.slope = rint(pair.slope * (1 / SLOPE_UNIT)) * SLOPE_UNIT;
    return pair;
}

FFX_DEVICE_KERNEL(predict)
{
    GROUP_SCRATCH(scratch, FFX_UNPAIRED_SUMS);
    const uint32_t i = thread_index();
    float warm_stiffness = 0;
    ffx_vec3 point = v3_all(0), unpaired = point;
    if (i < liquid.count) {
        const float inverse_support = 1 / model.support;
        const bool held = is_held(report->sides, model.gravity);
        const friction_constants constants = friction_constants_of(&model, held);
        const ffx_vec4 own = positions[i];
        const ffx_vec3 velocity = velocities[i].xyz;
        wide_pair_sums sums = {.weights = 1};
        FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
            const ffx_vec4 other = positions[*j], other_velocity = velocities[*j];
            const wide_pair pair = rounded_pair_at(v3_sub(own.xyz, other.xyz), inverse_support);
            add_density_terms(&sums, pair, other.w - own.w);
            add_to_gradient_sums(&sums.gradient, pair, other.w - own.w);
            add_velocity_terms(&sums, constants, pair, v3_sub(other_velocity.xyz, velocity), own.w,
                               other.w - own.w);
        }
        const wide_solids solids = solids_of(solid_densities[i]);
        const ffx_particle_row row = row_of(&liquid, state, i);
        const wide_prediction found =
            prediction_of(&model, &sums, solids, velocity, own.w, held, liquid.dt);
        next_velocity[i] = (ffx_vec4){found.velocity, 0};

        const float target_density = record_density(&model, &liquid, row, solids, found.density,
                                                    overload_at(&model, own.xyz, own.w));
        bias[i] = found.missed_rate - allowed_rate(&model, found.density - target_density,
                                                   found.gradient.interior, liquid.dt);
        alpha[i] = found.alpha;
        ordering[i] = (ffx_vec4){found.ordering, 0};
        unfelt[i] = (ffx_vec4){found.unfelt, 0};
        interior[i] = found.gradient.interior;
        rise_to_solids[i] = found.gradient.rise_to_solids;
        warm_pressure[i] = found.gradient.pressure;
        pressure_scale[i] = found.pressure_scale;
        warm_stiffness = found.warm_stiffness;
        point = own.xyz;
        unpaired = found.gradient.unpaired;
        note_coincidence(report, target_density);
    }
    group_reduce(scratch, &warm_stiffness, &solve_state->warm_stiffness, 1, report->maxima, 0);
    sync_group();
    note_unpaired(scratch, unpaired_sums, point, unpaired);
}

FFX_DEVICE_KERNEL(begin_divergence)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    positions[i].w = 0;
    velocities[i] = next_velocity[i];
}

FFX_DEVICE_KERNEL(update_impulses)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || solve_state->progress.stopped)
        return;
    const float impulse = positions[i].w + solve_state->progress.warm_scale * warm_pressure[i];
    const float least =
        least_impulse_of(&model, rules.of_density, interior[i], warm_pressure[i], liquid.dt);
    positions[i].w = chebyshev_step((int)(solve_state->progress.iterations % FFX_DFSPH_MAX_DEGREE),
                                    impulse, previous_impulse[i], alpha[i], rate[i], least,
                                    impulse_range(rules.of_density, least, rules.max_impulse));
    previous_impulse[i] = impulse;
}

FFX_DEVICE_KERNEL(apply_pressure_gradient)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || solve_state->progress.stopped)
        return;
    const float inverse_support = 1 / model.support;
    const ffx_vec4 own = positions[i];
    ffx_vec3 sum = v3_all(0);
    FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
        const ffx_vec4 other = positions[*j];
        const wide_pair pair = rounded_pair_at(v3_sub(own.xyz, other.xyz), inverse_support);
        sum = v3_add_scaled(sum, pair.offset, (own.w + other.w) * pair.slope);
    }
    const ffx_vec3 pushed =
        v3_add_scaled(v3_scale(solid_densities[i].xyz, own.w), sum, model.gradient_scale);
    const ffx_vec3 unchanged = rules.of_density ? ordering[i].xyz : next_velocity[i].xyz;
    velocities[i] = (ffx_vec4){alpha[i] > 0 ? v3_add(unchanged, pushed) : unchanged, 0};
}

/* A particle's terms of the residual. `impulse` counts from least_impulse_of. */
static inline void set_residual_terms(float *sums, ffx_dfsph_rules rules, float error, float rate,
                                      float impulse, float least, float warm_pressure)
{
    sums[FFX_SUM_ERROR] = error;
    sums[FFX_SUM_REMOVABLE] =
        is_removable(impulse, impulse_range(rules.of_density, least, rules.max_impulse)) ? error
                                                                                         : 0;
    sums[FFX_SUM_ALONG_WARM] = rate * warm_pressure;
}

FFX_DEVICE_KERNEL(compute_divergence)
{
    GROUP_SCRATCH(scratch, FFX_RESIDUAL_SUMS);
    const uint32_t i = thread_index();
    float sums[FFX_RESIDUAL_SUMS] = {0, 0, 0};
    if (i < liquid.count && !solve_state->progress.stopped) {
        const float inverse_support = 1 / model.support;
        const ffx_vec4 own = positions[i];
        const ffx_vec3 velocity = velocities[i].xyz;
        float sum = 0, rise = 0, slopes = 0;
        FOR_NEIGHBOURS (j, &liquid, lists, neighbour_counts, i) {
            const ffx_vec4 position = positions[*j], other = velocities[*j];
            const wide_pair pair = rounded_pair_at(v3_sub(own.xyz, position.xyz), inverse_support);
            sum += v3_dot(pair.offset, v3_sub(other.xyz, velocity)) * pair.slope;
            rise += (position.w - own.w) * pair.slope;
            slopes += pair.slope;
        }
        if (!rules.of_density)
            *ffx_particle_value(row_of(&liquid, state, i), liquid.previous_pressure) =
                next_pressure(&model, warm_pressure[i], own.w, interior[i], rise, slopes,
                              liquid.dt);
        const float rate =
            sum * model.gradient_scale - v3_dot(solid_densities[i].xyz, velocity) + bias[i];
        const float least = least_impulse_of(&model, rules.of_density, interior[i],
                                             warm_pressure[i], liquid.dt),
                    impulse = own.w - least;
        const float error = rules.of_density ? max_f(rate, 0)
                                             : divergence_error(rate, impulse, alpha[i], liquid.dt);
        rates[i] = rate;
        set_residual_terms(sums, rules, error, rate, impulse, least, warm_pressure[i]);
    }
    group_reduce(scratch, sums, solve_state->residual, FFX_RESIDUAL_SUMS, NULL, 0);
}

FFX_DEVICE_KERNEL(begin_density)
{
    GROUP_SCRATCH(scratch, FFX_RESIDUAL_SUMS);
    const uint32_t i = thread_index();
    float sums[FFX_RESIDUAL_SUMS] = {0, 0, 0};
    if (i < liquid.count) {
        const ffx_particle_row row = row_of(&liquid, state, i);
        const float pressure = *ffx_particle_value(row, liquid.previous_pressure);
        *ffx_particle_value(row, liquid.pressure) = pressure * pressure_scale[i];
        next_velocity[i].xyz = solved_velocity(velocities[i].xyz, unfelt[i].xyz, positions[i].w);
        positions[i].w = 0;

        const float compression = *ffx_particle_value(row, liquid.density) / model.rest_density -
                                  *ffx_particle_value(row, liquid.target_density);
        const float predicted =
            compression_after(&model, compression, interior[i], rates[i], liquid.dt);
        bias[i] = rates[i] = predicted;
        const float least =
            least_impulse_of(&model, rules.of_density, interior[i], warm_pressure[i], liquid.dt);
        set_residual_terms(sums, rules, max_f(predicted, 0), predicted, -least, least,
                           warm_pressure[i]);
    }
    group_reduce(scratch, sums, solve_state->residual, FFX_RESIDUAL_SUMS, NULL, 0);
}

/* One thread applies the stopping rule to the residual, and clears that for the next iteration. */
FFX_DEVICE_KERNEL(test_convergence)
{
    if (solve_state->progress.stopped)
        return;
    GLOBAL ffx_exact_sum *sums = solve_state->residual;
    ffx_dfsph_residual residual = {
        .error = exact_sum_value(sums + FFX_SUM_ERROR) / (float)count,
        .removable = exact_sum_value(sums + FFX_SUM_REMOVABLE) / (float)count,
    };
    if (initial) {
        residual.along_warm = exact_sum_value(sums + FFX_SUM_ALONG_WARM);
        residual.warm_stiffness = exact_sum_value(&solve_state->warm_stiffness);
    }
    if (rules.with_bodies) {
        residual.compressed_at_bodies = exact_sum_value(&solve_state->excess_at_bodies) > 0;
        exact_sum_clear(&solve_state->excess_at_bodies);
    }
    solve_state->progress = next_progress(rules, solve_state->progress, residual, initial);
    for (int sum = 0; sum < FFX_RESIDUAL_SUMS; sum++)
        exact_sum_clear(sums + sum);
}
