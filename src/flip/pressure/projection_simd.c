/* The pressure projection: its right-hand side, and the solve.
 *
 * Particles move in straight lines, so where the flow turns they arrive with a divergence. Removing
 * only that would lose (turn per substep)^2 of the energy. So the divergence is reflected: the new
 * velocity gets the opposite one, as in RATTLE (Andersen 1983) and in advection-reflection (Zehnder
 * et al. 2018). The next move then follows the chord of the true path. Divergence that turning
 * cannot explain comes from an impact, and is not reflected. */
#include "flip/pressure/pressure_wide.h"

enum {
    MAX_SEPARATION_ROUNDS = 3,
    /* A light body may rest on a few of many contacts, which takes longer to find. */
    MAX_CONTACT_ROUNDS = 8
};

static void measure_inflow_of_rows(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    const ffx_grid *grid = &flip->grid;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    const ffx_vec3 gain = flip_body_force_gain(flip);
    for (size_t unknowns = rows.begin; unknowns < rows.end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        FOR_PARTS (part) {
            wide inflow = {0}, from_body_force = {0};
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide lower = at_face(grid, grid->open_area, row, part, axis, LOWER);
                const wide upper = at_face(grid, grid->open_area, row, part, axis, UPPER);
                inflow += lower * at_face(grid, grid->velocity, row, part, axis, LOWER) -
                          upper * at_face(grid, grid->velocity, row, part, axis, UPPER);
                from_body_force += (lower - upper) * v3_get(gain, axis);
            }
            row_store(level->b, unknowns, part, inflow);
            row_store(grid->scratch[0], row, part, from_body_force);
        }
    }
}

/* Sets b to each node's net inflow, which is minus the divergence, and `scratch[0]` to what the
 * body force adds to that. */
static void measure_inflow(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    const ffx_vec3 gain = flip_body_force_gain(flip);
    for_equation_rows(flip, measure_inflow_of_rows, flip);
    const size_t first = ffx_grid_first_appended(grid);
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        for (int side = LOWER; side <= UPPER; side++) {
            const uint32_t node = face->nodes[side];
            const float open = side == UPPER ? face->open : -face->open;
            if (grid->level_set[node] < 0) {
                level->b[flip_unknown_of(flip, node)] +=
                    open * grid->velocity[face->axis][first + n];
                grid->scratch[0][node] += open * v3_get(gain, face->axis);
            }
        }
    }
}

static void add_reflection_and_body_force(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    const flip_pressure *pressure = &flip->pressure;
    const poisson_level *level = &pressure->poisson.levels[0];
    for (size_t unknowns = rows.begin; unknowns < rows.end; unknowns++) {
        FOR_PARTS (part) {
            const wide inflow = row_load(level->b, unknowns, part);
            const wide limit = flip->dt * row_load(pressure->max_reflection, unknowns, part);
            const wide from_body_force =
                row_load(flip->grid.scratch[0], pressure->grid_row_of[unknowns], part);
            row_store(level->b, unknowns, part,
                      wide_keep(row_load(level->inverse_diagonal, unknowns, part) > 0,
                                inflow + wide_limit(inflow, limit) + from_body_force));
        }
    }
}

poisson_options FFX_SIMD_FUNCTION(ffx_flip_solver_options)(const ffx_flip *flip)
{
    const ffx_flip_config *config = &flip->config;
    const float speed =
        flip->liquid_speed + flip->solid_speed + v3_length(flip->scales.gravity) * flip->dt;
    return (poisson_options){
        .residual = config->tolerance * flip->scales.cell_size / flip->dt,
        .reduction = config->tolerance,
        .noise_floor = 2e-6f * speed + 1e-15f,
        .max_iterations = config->max_iterations,
        .over_relaxation = config->over_relaxation,
    };
}

static ffx_status update_equation(ffx_flip *flip)
{
    FFX_TRY(FFX_SIMD_FUNCTION(ffx_poisson_update)(&flip->pressure.poisson));
    return ffx_flip_classify_regions(flip);
}

/* Updates the active set of separating nodes, and returns whether it changed. A rough pressure
 * already shows where the liquid pulls on walls, so this is also the solve's `interrupt`. */
static bool update_active_set(void *user)
{
    ffx_flip *flip = user;
    ffx_flip_normalise_regions(flip);
    const bool separated = FFX_SIMD_FUNCTION(ffx_flip_update_separation)(flip);
    return ffx_flip_update_contacts(flip) || separated;
}

/* Solves, and updates the active set of separating nodes, in rounds that share the budget of
 * iterations. */
static ffx_status solve_with_separation(ffx_flip *flip)
{
    poisson_options options = FFX_SIMD_FUNCTION(ffx_flip_solver_options)(flip);
    options.extra_term = flip->has_bodies ? ffx_flip_apply_body_term : NULL;
    options.user = flip;
    options.interrupt_at = 0.03f;
    FFX_TRY(ffx_flip_classify_regions(flip));
    if (flip->config.drift_correction == FFX_DRIFT_POSITION)
        ffx_flip_restore_region_volumes(flip);
    if (ffx_flip_open_growing_regions(flip))
        FFX_TRY(update_equation(flip));
    const int rounds =
        flip->grid.cut.overhang_count > 0 ? MAX_CONTACT_ROUNDS : MAX_SEPARATION_ROUNDS;
    poisson_result result;
    for (int round = 1;; round++) {
        options.interrupt = round < rounds ? update_active_set : NULL;
        result = FFX_SIMD_FUNCTION(ffx_poisson_solve)(&flip->pressure.poisson, options);
        if (!isfinite(result.residual))
            return ffx_fail(FFX_ERROR_UNSTABLE, "the pressure is not finite; lower the speeds of "
                                                "the liquid and the colliders, or raise the step");
        flip->stats.iterations += (uint32_t)result.iterations;
        options.max_iterations -= result.iterations;
        if (!result.interrupted &&
            (!options.interrupt || options.max_iterations <= 0 || !update_active_set(flip)))
            break;
        FFX_TRY(update_equation(flip));
        options.residual = result.target;
        options.resume = true;
        options.interrupt_at = 0.2f;
    }
    ffx_flip_normalise_regions(flip);
    flip->stats.converged &= result.converged;
    flip->stats.residual =
        max_f(flip->stats.residual, result.residual * flip->dt / flip->scales.cell_size);
    return FFX_OK;
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_project)(ffx_flip *flip)
{
    FFX_TRY(FFX_SIMD_FUNCTION(ffx_flip_measure_densities)(flip));
    FFX_TRY(ffx_flip_add_seepage(flip));
    ffx_flip_apply_outer_layer_weight(flip);
    measure_inflow(flip);
    FFX_TRY(ffx_flip_add_wall_flux(flip));
    ffx_flip_disable_reflection_at_cloth(flip);
    for_equation_rows(flip, add_reflection_and_body_force, flip);
    ffx_flip_set_contact_inflows(flip);
    ffx_flip_add_dirichlet_flux(flip);
    /* With Gauss-Seidel only crowding is corrected: if gaps drew liquid in too, an unconverged
     * solve would not hold the liquid up. */
    if (flip->config.drift_correction == FFX_DRIFT_VELOCITY)
        FFX_SIMD_FUNCTION(ffx_flip_add_drift_outflow)(flip, flip->pressure.poisson.multigrid);
    FFX_TRY(solve_with_separation(flip));
    FFX_SIMD_FUNCTION(ffx_flip_update_faces)(flip);
    ffx_flip_update_cut_faces(flip);
    ffx_flip_apply_pressure_to_colliders(flip);
    return FFX_OK;
}
