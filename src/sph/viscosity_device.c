#include "sph/viscosity_device.h"

#include "core/memory.h"
#include "sph/nozzles.h"
#include "sph/sph_device.h"

enum {
    LEAST_BATCH = 4 /* Rounds, after a first batch that was too short. */
};

static ffx_status prepare(const ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_viscosity *viscosity = &solver->viscosity;
    ffx_buffer *const records[] = {&viscosity->residual, &viscosity->direction, &viscosity->product,
                                   &viscosity->change};
    for (size_t k = 0; k < FFX_COUNT_OF(records); k++)
        FFX_TRY(
            ffx_buffer_reserve(solver->gpu, records[k], now->most_particles * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &viscosity->board, sizeof(ffx_viscous_board)));

    /* A set's first solve adds columns, for which the set goes to the host and back. */
    ffx_attribute *change;
    FFX_TRY(ffx_sph_viscosity_attach(now->set, &change));
    FFX_TRY(ffx_gpu_particles_send(solver->gpu, now->set, now->most_particles));
    solver->liquid.stride = now->set->mirror->stride;
    viscosity->column = ffx_gpu_particles_column(now->set, change);
    return FFX_OK;
}

static uint32_t nozzle_column(const ffx_particles *set)
{
    return ffx_gpu_particles_column(set, ffx_sph_nozzles_attribute(set));
}

static void find_residual(const ffx_sph_job *now)
{
    const ffx_sph_model *model = &now->sph->model;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    const ffx_liquid liquid = solver->liquid;
    ffx_buffer_zero(viscosity->board, 0, sizeof(ffx_viscous_board));
    FFX_LAUNCH(solver->gpu, viscosity, grip_particles, liquid.count, *model, liquid,
               viscosity->column, nozzle_column(now->set), ffx_sph_nozzles_share(model, now->dt),
               now->set->mirror->state, solver->contacts, solver->contact_counts,
               solver->next_velocity, solver->motions, viscosity->direction, viscosity->residual);
    FFX_LAUNCH(solver->gpu, viscosity, add_pair_forces, liquid.count, *model, liquid, solver->lists,
               solver->degrees, solver->places, solver->motions, solver->next_velocity,
               viscosity->residual, viscosity->change);
}

/* Round 0 goes along the last substep's change. */
static void multiply(const ffx_sph_job *now, uint32_t round)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    FFX_LAUNCH(solver->gpu, viscosity, multiply, solver->liquid.count, now->sph->model,
               solver->liquid, round, viscosity->board, solver->lists, solver->degrees,
               solver->places, viscosity->residual, viscosity->direction, viscosity->product);
    ffx_gpu_holds_yield(now, round);
}

/* Rounds after the last do nothing, so the batches do not change the result. */
static ffx_status iterate(const ffx_sph_job *now, ffx_viscous_outcome *outcome)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_viscosity *viscosity = &solver->viscosity;
    const uint32_t count = solver->liquid.count;
    const uint32_t most = (uint32_t)now->sph->config.max_iterations + 1;
    uint32_t round = 0, until = viscosity->last_rounds + viscosity->last_rounds / 8 + 1;
    multiply(now, round);
    do {
        while (round < until && round < most) {
            FFX_LAUNCH(solver->gpu, viscosity, advance, count, count, round, viscosity->board,
                       viscosity->direction, viscosity->product, viscosity->residual,
                       viscosity->change);
            multiply(now, ++round);
        }
        FFX_LAUNCH(solver->gpu, viscosity, weigh_whole, count, count, viscosity->board,
                   solver->places, viscosity->residual);
        FFX_TRY(ffx_buffer_read(viscosity->board, 0, sizeof *outcome, outcome));
        until += until / 2 + LEAST_BATCH;
    } while (!outcome->stopped);
    viscosity->last_rounds = outcome->finished;
    now->sph->stats.viscosity_iterations += outcome->finished;
    now->sph->stats.converged &= outcome->balanced;
    return FFX_OK;
}

ffx_spread ffx_gpu_spread_of(const ffx_exact_sum parts[FFX_SPREAD_PARTS])
{
    ffx_spread spread = {.weight = ffx_exact_sum_total(parts)};
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        spread.first[a] = ffx_exact_sum_total(parts + 1 + a);
        spread.second[a][a] = ffx_exact_sum_total(parts + 4 + a);
        spread.second[b][c] = spread.second[c][b] = ffx_exact_sum_total(parts + 7 + a);
    }
    return spread;
}

ffx_screw ffx_gpu_screw_of(const ffx_exact_sum parts[FFX_SCREW_PARTS])
{
    ffx_screw screw;
    for (int k = 0; k < FFX_SCREW_PARTS; k++)
        screw.at[k] = ffx_exact_sum_total(parts + k);
    return screw;
}

static ffx_rigid rigid_of(ffx_screw screw)
{
    return (ffx_rigid){d3_rounded(d3_load(screw.at)), d3_rounded(d3_load(screw.at + 3))};
}

/* With the rigid motion that takes up the momentum in the residual. */
static void apply_change(const ffx_sph_job *now, const ffx_viscous_outcome *outcome)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_viscosity *viscosity = &solver->viscosity;
    const ffx_spread spread = ffx_gpu_spread_of(outcome->whole);
    const ffx_screw motion = ffx_spread_motion(
        &spread, ffx_gpu_screw_of(outcome->whole + FFX_SPREAD_PARTS), now->sph->model.spacing);
    FFX_LAUNCH(solver->gpu, viscosity, apply_change, solver->liquid.count, solver->liquid,
               viscosity->column, rigid_of(motion), now->set->mirror->state, solver->places,
               viscosity->change, solver->next_velocity);
}

ffx_status ffx_gpu_viscosity_solve(ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    if (solver->liquid.count == 0)
        return FFX_OK;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_VISCOSITY);
    FFX_TRY(prepare(now));
    find_residual(now);
    FFX_TRY(ffx_gpu_holds_grip(now));
    ffx_viscous_outcome outcome;
    FFX_TRY(iterate(now, &outcome));
    apply_change(now, &outcome);
    FFX_TRY(ffx_gpu_holds_push(now));
    FFX_LAUNCH(solver->gpu, viscosity, adjust_suction, solver->liquid.count, now->sph->model,
               solver->liquid, solver->viscosity.column, now->set->mirror->state, solver->lists,
               solver->degrees, solver->places, solver->next_velocity);
    return FFX_OK;
}

void ffx_gpu_nozzles_advance(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const uint32_t column = nozzle_column(now->set);
    if (column != FFX_NO_COLUMN)
        FFX_LAUNCH(solver->gpu, viscosity, count_off_nozzles, solver->liquid.count, solver->liquid,
                   column, now->set->mirror->state);
}

void ffx_gpu_viscosity_free(ffx_gpu_viscosity *viscosity)
{
    ffx_gpu_holds_free(&viscosity->holds);
    FFX_FREE_BUFFERS(&viscosity->board, &viscosity->residual, &viscosity->direction,
                     &viscosity->product, &viscosity->change);
}
