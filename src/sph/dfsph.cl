/* The passes of sph/dfsph_simd.c. A GPU works out a slope sooner than it could load it, so none is
 * kept. Once a solve has stopped, the iterations that are still in the queue do nothing. */
#include "sph/sph.clh"

#include "sph/dfsph_math.h"

KERNEL measure(ffx_sph_model model, ffx_liquid liquid, GLOBAL float *state,
               GLOBAL const uint32_t *lists, GLOBAL const uint32_t *degrees,
               GLOBAL const ffx_vec4 *places, GLOBAL const ffx_vec4 *motions,
               GLOBAL const ffx_vec4 *covers, GLOBAL ffx_vec4 *next_velocity, GLOBAL float *bias,
               GLOBAL float *compliance, GLOBAL float *warm, GLOBAL float *gauge,
               GLOBAL ffx_dfsph_board *board, GLOBAL ffx_sph_report *report)
{
    GROUP_SCRATCH(scratch, 1);
    const uint32_t i = thread_index();
    float warm_stiffness = 0;
    if (i < liquid.count) {
        const float inverse_support = 1 / model.support;
        const pair_law law = pair_law_of(&model);
        const ffx_vec4 own = places[i];
        const ffx_vec3 velocity = motions[i].xyz;
        wide_survey sums = {.weights = 1};
        FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
            const ffx_vec4 other = places[*j], motion = motions[*j];
            survey_pair(&sums, law, pair_at(v3_sub(own.xyz, other.xyz), inverse_support, true),
                        v3_sub(motion.xyz, velocity), own.w + other.w);
        }
        const wide_solids solids = solids_of(covers[i]);
        const ffx_vec3 force = v3_add(sums.force, sums.pressed);
        next_velocity[i] =
            (ffx_vec4){accelerated(&model, solids, velocity, force, own.w, liquid.dt), 0};

        const float density = model.density_scale * sums.weights + solids.cover;
        const float unloaded =
            record_density(&model, &liquid, row_of(&liquid, state, i), solids, density);
        const wide_footing footing = footing_of(&model, &sums, solids, own.w);
        bias[i] = -room_rate(&model, density - unloaded, liquid.dt);
        compliance[i] = footing.compliance;
        warm[i] = own.w;
        gauge[i] = gauge_of(&model, solids, sums.virial);
        warm_stiffness = footing.warm_stiffness;
        note_crowding(report, unloaded);
    }
    group_report(scratch, &warm_stiffness, &board->warm_stiffness, 1, report->peaks, 0);
}

KERNEL begin_divergence(ffx_liquid liquid, GLOBAL const ffx_vec4 *next_velocity,
                        GLOBAL ffx_vec4 *places, GLOBAL ffx_vec4 *motions)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count)
        return;
    places[i].w = 0;
    motions[i] = next_velocity[i];
}

static inline float least_impulse(const ffx_liquid *liquid, ffx_dfsph_rules rules, float warm)
{
    return rules.of_density ? 0 : warm * -liquid->dt;
}

KERNEL relax(ffx_liquid liquid, ffx_dfsph_rules rules, GLOBAL const ffx_dfsph_board *board,
             GLOBAL const float *warm, GLOBAL const float *compliance, GLOBAL const float *rate,
             GLOBAL float *previous, GLOBAL ffx_vec4 *places)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || board->solve.stopped)
        return;
    const float impulse = places[i].w + board->solve.swell * warm[i];
    places[i].w = chebyshev_step((int)(board->solve.iterations % FFX_DFSPH_MAX_DEGREE), impulse,
                                 previous[i], compliance[i], rate[i],
                                 least_impulse(&liquid, rules, warm[i]), rules.max_impulse);
    previous[i] = impulse;
}

KERNEL push(ffx_sph_model model, ffx_liquid liquid, ffx_dfsph_rules rules,
            GLOBAL const ffx_dfsph_board *board, GLOBAL const uint32_t *lists,
            GLOBAL const uint32_t *degrees, GLOBAL const ffx_vec4 *places,
            GLOBAL const ffx_vec4 *covers, GLOBAL const ffx_vec4 *next_velocity,
            GLOBAL ffx_vec4 *motions)
{
    const uint32_t i = thread_index();
    if (i >= liquid.count || board->solve.stopped)
        return;
    const float inverse_support = 1 / model.support;
    const ffx_vec4 own = places[i];
    ffx_vec3 sum = v3_all(0);
    FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
        const ffx_vec4 other = places[*j];
        const wide_pair pair = pair_at(v3_sub(own.xyz, other.xyz), inverse_support, true);
        sum = v3_add_scaled(sum, pair.offset, (own.w + other.w) * pair.slope);
    }
    const ffx_vec3 motion =
        v3_add_scaled(v3_scale(covers[i].xyz, own.w), sum, model.gradient_scale);
    motions[i] = (ffx_vec4){rules.of_density ? motion : v3_add(motion, next_velocity[i].xyz), 0};
}

/* `impulse` counts from the least. */
static inline void weigh_rate(float *sums, ffx_dfsph_rules rules, float error, float rate,
                              float impulse, float warm)
{
    sums[FFX_SUM_ERROR] = error;
    sums[FFX_SUM_REMOVABLE] = is_removable(impulse, rules.max_impulse) ? error : 0;
    sums[FFX_SUM_ALONG_WARM] = rate * warm;
}

KERNEL squeeze(ffx_sph_model model, ffx_liquid liquid, ffx_dfsph_rules rules,
               GLOBAL ffx_dfsph_board *board, GLOBAL const uint32_t *lists,
               GLOBAL const uint32_t *degrees, GLOBAL const ffx_vec4 *places,
               GLOBAL const ffx_vec4 *motions, GLOBAL const ffx_vec4 *covers,
               GLOBAL const float *bias, GLOBAL const float *compliance, GLOBAL const float *warm,
               GLOBAL float *rates)
{
    GROUP_SCRATCH(scratch, FFX_RESIDUAL_SUMS);
    const uint32_t i = thread_index();
    float sums[FFX_RESIDUAL_SUMS] = {0, 0, 0};
    if (i < liquid.count && !board->solve.stopped && !board->solve.content) {
        const float inverse_support = 1 / model.support;
        const ffx_vec4 own = places[i];
        const ffx_vec3 motion = motions[i].xyz;
        float sum = 0;
        FOR_NEIGHBOURS (j, &liquid, lists, degrees, i) {
            const ffx_vec4 place = places[*j], other = motions[*j];
            const wide_pair pair = pair_at(v3_sub(own.xyz, place.xyz), inverse_support, true);
            sum += v3_dot(pair.offset, v3_sub(other.xyz, motion)) * pair.slope;
        }
        const float rate = sum * model.gradient_scale - v3_dot(covers[i].xyz, motion) + bias[i];
        const float impulse = own.w - least_impulse(&liquid, rules, warm[i]);
        const float error = rules.of_density
                                ? max_f(rate, 0)
                                : divergence_error(rate, impulse, compliance[i], liquid.dt);
        rates[i] = rate;
        weigh_rate(sums, rules, error, rate, impulse, warm[i]);
    }
    group_report(scratch, sums, board->residual, FFX_RESIDUAL_SUMS, NULL, 0);
}

KERNEL begin_density(ffx_sph_model model, ffx_liquid liquid, ffx_dfsph_rules rules,
                     GLOBAL ffx_dfsph_board *board, GLOBAL float *state, GLOBAL ffx_vec4 *places,
                     GLOBAL const ffx_vec4 *motions, GLOBAL ffx_vec4 *next_velocity,
                     GLOBAL const float *warm, GLOBAL const float *gauge, GLOBAL float *bias,
                     GLOBAL float *rates)
{
    GROUP_SCRATCH(scratch, FFX_RESIDUAL_SUMS);
    const uint32_t i = thread_index();
    float sums[FFX_RESIDUAL_SUMS] = {0, 0, 0};
    if (i < liquid.count) {
        const ffx_row row = row_of(&liquid, state, i);
        const float pressure = max_f(warm[i] + places[i].w / liquid.dt, 0);
        *ffx_row_at(row, liquid.memory) = pressure;
        *ffx_row_at(row, liquid.pressure) = pressure * gauge[i];
        next_velocity[i] = motions[i];
        places[i].w = 0;

        const float now = *ffx_row_at(row, liquid.density) / model.rest_density -
                          *ffx_row_at(row, liquid.unloaded);
        const float then = compression_after(&model, now, rates[i], liquid.dt);
        bias[i] = rates[i] = then;
        weigh_rate(sums, rules, max_f(then, 0), then, 0, warm[i]);
    }
    group_report(scratch, sums, board->residual, FFX_RESIDUAL_SUMS, NULL, 0);
}

/* One thread reads the residual, and decides for the rest. `opening` is for the one before the
 * first iteration. */
KERNEL judge(ffx_liquid liquid, ffx_dfsph_rules rules, uint32_t opening,
             GLOBAL ffx_dfsph_board *board)
{
    ffx_dfsph_solve solve = board->solve;
    if (solve.stopped)
        return;
    if (!solve.content) {
        solve.error = exact_sum_value(board->residual + FFX_SUM_ERROR) / (float)liquid.count;
        solve.removable =
            exact_sum_value(board->residual + FFX_SUM_REMOVABLE) / (float)liquid.count;
    }
    bool enough = !(solve.removable > rules.aim);
    if (rules.with_bodies) {
        enough &= !(exact_sum_value(&board->excess_at_bodies) > 0);
        exact_sum_clear(&board->excess_at_bodies);
    }
    if (opening) {
        const float swell = best_swell(exact_sum_value(board->residual + FFX_SUM_ALONG_WARM),
                                       exact_sum_value(&board->warm_stiffness));
        solve.swell = rules.of_density ? clamp_f(swell, 0, rules.max_swell) : swell;
        solve.content = rules.of_density && enough;
    } else {
        solve.swell = 0;
        solve.iterations++;
        solve.stopped = solve.iterations >= rules.max_iterations ||
                        (enough && solve.iterations >= rules.min_iterations);
    }
    board->solve = solve;
    for (int sum = 0; sum < FFX_RESIDUAL_SUMS; sum++)
        exact_sum_clear(board->residual + sum);
}
