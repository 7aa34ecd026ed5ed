/* DFSPH on a device. Iterations are enqueued in batches, and the device decides where they end. */
#include "core/memory.h"
#include "sph/sph_device.h"

ffx_status ffx_gpu_dfsph_predict(ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_dfsph *dfsph = &solver->dfsph;
    ffx_buffer *const columns[] = {&dfsph->bias, &dfsph->compliance, &dfsph->previous,
                                   &dfsph->warm, &dfsph->gauge,      &dfsph->rate};
    for (size_t k = 0; k < FFX_COUNT_OF(columns); k++)
        FFX_TRY(ffx_buffer_reserve(solver->gpu, columns[k], now->most_particles * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &dfsph->board, sizeof(ffx_dfsph_board)));

    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_FORCES);
    ffx_buffer_zero(dfsph->board, 0, sizeof(ffx_dfsph_board));
    FFX_LAUNCH(solver->gpu, dfsph, measure, solver->liquid.count, now->sph->model, solver->liquid,
               now->set->mirror->state, solver->lists, solver->degrees, solver->places,
               solver->motions, solver->covers, solver->next_velocity, dfsph->bias,
               dfsph->compliance, dfsph->warm, dfsph->gauge, dfsph->board, solver->report);
    return FFX_OK;
}

static void squeeze(const ffx_sph_job *now, ffx_dfsph_rules rules)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    FFX_LAUNCH(solver->gpu, dfsph, squeeze, solver->liquid.count, now->sph->model, solver->liquid,
               rules, dfsph->board, solver->lists, solver->degrees, solver->places, solver->motions,
               solver->covers, dfsph->bias, dfsph->compliance, dfsph->warm, dfsph->rate);
}

static void judge(const ffx_gpu_sph *solver, ffx_dfsph_rules rules, uint32_t opening)
{
    FFX_LAUNCH_GROUPS(solver->gpu, dfsph, judge, 1, 1, solver->liquid, rules, opening,
                      solver->dfsph.board);
}

static void iterate(const ffx_sph_job *now, ffx_dfsph_rules rules)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    const ffx_liquid liquid = solver->liquid;
    FFX_LAUNCH(solver->gpu, dfsph, relax, liquid.count, liquid, rules, dfsph->board, dfsph->warm,
               dfsph->compliance, dfsph->rate, dfsph->previous, solver->places);
    FFX_LAUNCH(solver->gpu, dfsph, push, liquid.count, now->sph->model, liquid, rules, dfsph->board,
               solver->lists, solver->degrees, solver->places, solver->covers,
               solver->next_velocity, solver->motions);
    if (rules.with_bodies)
        ffx_gpu_levers_move_bodies(now);
    squeeze(now, rules);
    if (rules.with_bodies)
        ffx_gpu_levers_weigh(now);
    judge(solver, rules, false);
}

/* Goes on from a residual that has just been measured, and raises `error` to what is left. */
static ffx_status solve(ffx_sph_job *now, ffx_dfsph_rules rules, double tolerance, float *error)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    uint32_t *last = &solver->dfsph.last_iterations[rules.of_density];
    judge(solver, rules, true);
    ffx_dfsph_solve state = {0};
    for (size_t batch = max_z(*last, rules.min_iterations); !state.stopped;
         batch = state.iterations / 4 + 2) {
        for (size_t k = 0; k < batch; k++)
            iterate(now, rules);
        FFX_TRY(ffx_buffer_read(solver->dfsph.board, 0, sizeof state, &state));
    }
    *last = state.iterations;
    now->sph->stats.iterations += state.iterations;
    now->sph->stats.converged &= state.removable <= tolerance;
    *error = max_f(state.error, *error);
    return FFX_OK;
}

ffx_status ffx_gpu_dfsph_correct(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    const ffx_gpu_sph *solver = sph->on_device;
    const ffx_gpu_dfsph *dfsph = &solver->dfsph;
    const ffx_liquid liquid = solver->liquid;
    if (liquid.count == 0)
        return FFX_OK;
    const ffx_dfsph_aims aims = ffx_dfsph_aims_of(&sph->model, &sph->dfsph, now->dt);
    const uint32_t most = (uint32_t)sph->config.max_iterations;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_PRESSURE);

    const ffx_dfsph_rules divergence = {.with_bodies = sph->solids.colliders.body_count > 0,
                                        .min_iterations = FFX_DFSPH_MIN_ITERATIONS,
                                        .max_iterations = most,
                                        .aim = (float)aims.divergence_aim,
                                        .max_impulse = aims.max_impulse};
    ffx_gpu_levers_prepare(now);
    FFX_LAUNCH(solver->gpu, dfsph, begin_divergence, liquid.count, liquid, solver->next_velocity,
               solver->places, solver->motions);
    squeeze(now, divergence);
    FFX_TRY(solve(now, divergence, aims.divergence_tolerance, &sph->stats.divergence_error));
    FFX_TRY(ffx_gpu_levers_press(now));

    const ffx_dfsph_rules density = {.of_density = true,
                                     .min_iterations = 1,
                                     .max_iterations = most,
                                     .aim = sph->config.density_tolerance,
                                     .max_impulse = aims.max_shift_impulse,
                                     .max_swell = aims.max_shift_swell};
    ffx_buffer_zero(dfsph->board, 0, sizeof(ffx_dfsph_solve));
    FFX_LAUNCH(solver->gpu, dfsph, begin_density, liquid.count, sph->model, liquid, density,
               dfsph->board, now->set->mirror->state, solver->places, solver->motions,
               solver->next_velocity, dfsph->warm, dfsph->gauge, dfsph->bias, dfsph->rate);
    return solve(now, density, density.aim, &sph->stats.density_error);
}

void ffx_gpu_dfsph_free(ffx_gpu_dfsph *dfsph)
{
    FFX_FREE_BUFFERS(&dfsph->board, &dfsph->bias, &dfsph->compliance, &dfsph->previous,
                     &dfsph->warm, &dfsph->gauge, &dfsph->rate);
}
