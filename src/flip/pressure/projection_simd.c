/* The pressure projection.
 *
 * Particles move in straight lines, so where the flow turns they arrive with a divergence. Removing
 * only that would lose (turn per substep)^2 of the energy. So the new velocity gets the opposite
 * divergence, as in RATTLE (Andersen 1983) and in advection-reflection (Zehnder et al. 2018): the
 * next move then follows the chord of the true path. What turning cannot explain is an impact, and
 * is not reflected. */
#include "flip/pressure/pressure_wide.h"

enum {
    MAX_SEPARATION_ROUNDS = 3
};

/* Sets b to the particles' inflow, and scratch 0 to what gravity adds to that. */
static void measure_inflow(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    const ffx_vec3 fall = v3_scale(flip->scales.gravity, flip->dt);
    FFX_PARALLEL_FOR(flip->handle.context, 2 * level->rows.end)
    for (size_t unknowns = 1; unknowns < level->rows.end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        FOR_PARTS (part) {
            wide inflow = {0}, fallen = {0};
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide lower = at_face(grid, grid->open, row, part, axis, LOWER);
                const wide upper = at_face(grid, grid->open, row, part, axis, UPPER);
                inflow += lower * at_face(grid, grid->velocity, row, part, axis, LOWER) -
                          upper * at_face(grid, grid->velocity, row, part, axis, UPPER);
                fallen += (lower - upper) * v3_get(fall, axis);
            }
            row_store(level->b, unknowns, part, inflow);
            row_store(grid->scratch[0], row, part, fallen);
        }
    }
    const size_t first = ffx_grid_first_appended(grid);
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        for (int side = LOWER; side <= UPPER; side++) {
            const uint32_t node = face->nodes[side];
            const float open = side == UPPER ? face->open : -face->open;
            if (grid->level_set[node] < 0) {
                level->b[flip_unknown_of(flip, node)] +=
                    open * grid->velocity[face->axis][first + n];
                grid->scratch[0][node] += open * v3_get(fall, face->axis);
            }
        }
    }
}

static void add_reflection_and_gravity(ffx_flip *flip)
{
    const flip_pressure *pressure = &flip->pressure;
    const poisson_level *level = &pressure->poisson.levels[0];
    FFX_PARALLEL_FOR(flip->handle.context, 2 * level->rows.end)
    for (size_t unknowns = 1; unknowns < level->rows.end; unknowns++) {
        FOR_PARTS (part) {
            const wide inflow = row_load(level->b, unknowns, part);
            const wide most = flip->dt * row_load(pressure->reflection, unknowns, part);
            const wide fallen =
                row_load(flip->grid.scratch[0], pressure->grid_row_of[unknowns], part);
            row_store(level->b, unknowns, part,
                      wide_keep(row_load(level->inverse_diagonal, unknowns, part) > 0,
                                inflow + wide_limit(inflow, most) + fallen));
        }
    }
}

poisson_goal FFX_KERNEL(ffx_flip_goal)(const ffx_flip *flip)
{
    const ffx_flip_config *config = &flip->config;
    const float speed =
        flip->liquid_speed + flip->solid_speed + v3_length(flip->scales.gravity) * flip->dt;
    return (poisson_goal){
        .residual = config->tolerance * flip->scales.cell_size / flip->dt,
        .reduction = config->tolerance,
        .noise = 2e-6f * speed + 1e-15f,
        .max_iterations = config->max_iterations,
        .over_relaxation = config->over_relaxation,
    };
}

static ffx_status update_equation(ffx_flip *flip)
{
    FFX_TRY(FFX_KERNEL(ffx_poisson_update)(&flip->pressure.poisson));
    return ffx_flip_classify_regions(flip);
}

/* A rough pressure already shows where the liquid pulls, so this need not wait for the solve. */
static bool update_active_set(void *user)
{
    ffx_flip *flip = user;
    ffx_flip_settle_regions(flip);
    return FFX_KERNEL(ffx_flip_update_separation)(flip);
}

/* The rounds of the active set share the budget of iterations. */
static ffx_status solve_with_separation(ffx_flip *flip)
{
    poisson_goal goal = FFX_KERNEL(ffx_flip_goal)(flip);
    goal.extra_term = flip->has_bodies ? ffx_flip_yield_to_pressure : NULL;
    goal.user = flip;
    goal.early = 0.03f;
    FFX_TRY(ffx_flip_classify_regions(flip));
    if (flip->config.drift_correction == FFX_DRIFT_POSITION)
        ffx_flip_restore_yielding_regions(flip);
    if (ffx_flip_open_growing_regions(flip))
        FFX_TRY(update_equation(flip));
    poisson_result result;
    for (int round = 1;; round++) {
        goal.interrupt = round < MAX_SEPARATION_ROUNDS ? update_active_set : NULL;
        result = FFX_KERNEL(ffx_poisson_solve)(&flip->pressure.poisson, goal);
        if (!isfinite(result.residual))
            return ffx_fail(FFX_ERROR_UNSTABLE, "the pressure is not finite; lower the speeds of "
                                                "the liquid and the colliders, or raise the step");
        flip->stats.iterations += (uint32_t)result.iterations;
        goal.max_iterations -= result.iterations;
        if (!result.interrupted &&
            (!goal.interrupt || goal.max_iterations <= 0 || !update_active_set(flip)))
            break;
        FFX_TRY(update_equation(flip));
        goal.residual = result.target;
        goal.resume = true;
        goal.early = 0.2f;
    }
    ffx_flip_settle_regions(flip);
    flip->stats.converged &= result.converged;
    flip->stats.residual =
        max_f(flip->stats.residual, result.residual * flip->dt / flip->scales.cell_size);
    return FFX_OK;
}

ffx_status FFX_KERNEL(ffx_flip_project)(ffx_flip *flip)
{
    FFX_TRY(FFX_KERNEL(ffx_flip_weigh_components)(flip));
    ffx_flip_load_outer_layer(flip);
    measure_inflow(flip);
    FFX_TRY(ffx_flip_add_wall_flux(flip));
    ffx_flip_quiet_vents(flip);
    add_reflection_and_gravity(flip);
    ffx_flip_add_vent_flux(flip);
    /* Sweeps that are cut short need the push alone to hold the liquid up. */
    if (flip->config.drift_correction == FFX_DRIFT_VELOCITY)
        FFX_KERNEL(ffx_flip_add_drift_outflow)(flip, flip->pressure.poisson.multigrid);
    FFX_TRY(solve_with_separation(flip));
    FFX_KERNEL(ffx_flip_apply_pressure)(flip);
    ffx_flip_push_vents(flip);
    ffx_flip_load_colliders(flip);
    return FFX_OK;
}
