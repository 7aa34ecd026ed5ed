/* Makes the grid's velocity free of divergence, and corrects the drift of the density.
 *
 * Faces count by their open share (Batty, Bertails and Bridson 2007), and the free surface lies
 * between cell centres, where the fill crosses SURFACE_FILL (the ghost fluid of Gibou et al. 2002).
 * The drift solve follows Kugelstadt et al. 2019, "Implicit density projection". */
#include "flip/flip.h"
#include "flip/shore.h"

#include "core/memory.h"

/* A liquid cell's fill counts as at least this far above the surface's, which bounds the anchors.
 * Bounding each direction's distance instead would tilt a level surface that meets the centres. */
static const float LEAST_DEPTH = 0.004f;

FFX_INLINE wide_int is_liquid(wide fill)
{
    return fill >= SURFACE_FILL;
}

/* A cell's distance to the next centre over its distance to the surface, if that lies between. */
FFX_INLINE wide surface_factor(wide liquid_fill, wide other_fill)
{
    const wide full = wide_min(liquid_fill, wide_set(1));
    const wide depth = wide_max(full - SURFACE_FILL, wide_set(LEAST_DEPTH));
    const wide factor = wide_max((full - other_fill) / depth, wide_set(LEAST_DEPTH));
    return wide_select(is_liquid(other_fill), wide_set(1), factor);
}

static ffx_status lay_out_liquid(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const flip_rows *all = &flip->grid.rows;
    flip_rows *liquid = &flip->poisson.levels[0].rows;
    FFX_TRY(FFX_RESERVE(context, liquid->patches, all->tiles.count));
    FFX_PARALLEL_FOR(context, all->end)
    for (size_t tile = 0; tile < all->tiles.count; tile++) {
        uint64_t wet = 0;
        for (uint64_t mask = all->masks[tile]; mask; mask &= mask - 1) {
            const size_t row = all->numbers[tile * TILE_ROWS + (size_t)__builtin_ctzll(mask)];
            FOR_PARTS (part)
                wet |=
                    wide_bits(is_liquid(row_load(flip->grid.fill, row, part))) ? mask & -mask : 0;
        }
        liquid->patches[tile] = (flip_patch){all->tiles.keys[tile], wet};
    }
    liquid->patch_count = 0;
    for (size_t tile = 0; tile < all->tiles.count; tile++)
        FFX_TRY(ffx_rows_request(context, liquid, liquid->patches[tile]));
    FFX_TRY(ffx_rows_build(context, liquid));

    FFX_TRY(FFX_RESERVE(context, flip->grid_row_of, liquid->end));
    FFX_TRY(FFX_RESERVE(context, flip->poisson_row_of, all->end));
    FFX_PARALLEL_FOR(context, all->end)
    for (size_t tile = 0; tile < all->tiles.count; tile++) {
        const uint32_t *numbers = ffx_rows_of_tile(liquid, all->tiles.keys[tile]);
        for (uint64_t mask = all->masks[tile]; mask; mask &= mask - 1) {
            const size_t at = (size_t)__builtin_ctzll(mask);
            const uint32_t row = all->numbers[tile * TILE_ROWS + at];
            flip->poisson_row_of[row] = numbers[at];
            if (numbers[at])
                flip->grid_row_of[numbers[at]] = row;
        }
    }
    return ffx_poisson_reserve(&flip->poisson);
}

ffx_status FFX_KERNEL(ffx_flip_assemble)(ffx_flip *flip)
{
    FFX_TRY(lay_out_liquid(flip));
    const flip_grid *grid = &flip->grid;
    const poisson_level *level = &flip->poisson.levels[0];
    uint32_t cells = 0;
    FFX_PARALLEL_FOR(flip->handle.context, 2 * level->rows.end, reduction(+ : cells))
    for (size_t unknowns = 1; unknowns < level->rows.end; unknowns++) {
        const size_t row = flip->grid_row_of[unknowns];
        FOR_PARTS (part) {
            const wide fill = row_load(grid->fill, row, part);
            wide anchor = {0};
            FFX_UNROLL
            for (int n = 0; n < 6; n++) {
                const wide other =
                    row_beside(grid->fill, grid->rows.items, row, part, n / 2, n % 2);
                const wide open =
                    wide_keep(is_liquid(fill), open_share(grid, row, part, n / 2, n % 2));
                if (n % 2 == LOWER)
                    row_store(level->link[n / 2], unknowns, part,
                              wide_keep(is_liquid(other), open));
                const wide_int to_air = ~is_liquid(other) & (open > 0);
                if (wide_bits(to_air))
                    anchor += wide_keep(to_air, open * surface_factor(fill, other));
            }
            row_store(level->anchor, unknowns, part, anchor);
            cells += ffx_set_bit_count[wide_bits(is_liquid(fill))];
        }
    }
    flip->stats.liquid_cells = cells;
    ffx_flip_anchor_vents(flip);
    return FFX_KERNEL(ffx_poisson_prepare)(&flip->poisson,
                                           flip->config.pressure_solver == FFX_PRESSURE_MULTIGRID);
}

/* The excess of the cells just beyond the domain's walls. Without it, half of any gap or crowd at a
 * wall would go unseen. */
FFX_INLINE wide excess_beyond_walls(const ffx_flip *flip, size_t row, size_t part, wide capacity)
{
    const flip_grid *grid = &flip->grid;
    wide excess = {0};
    if (!wide_bits(capacity < CLEAR_CAPACITY))
        return excess;
    for (int n = 0; n < 2 * flip->scales.dimensions; n++) {
        const float extent = flip->scales.extent[n / 2];
        const int32_t cell = n % 2 == LOWER ? 0 : (int32_t)ceilf(extent) - 1;
        const wide_int at_wall =
            row_coordinates(&grid->rows.items[row], part, n / 2) == FIRST_CELL + cell;
        if (!wide_bits(at_wall))
            continue;
        const float gap = n % 2 == LOWER ? 0.5f : extent - (float)cell - 0.5f;
        const wide due = capacity * (flip_kernel_outside(gap - 1) / flip_kernel_outside(gap));
        excess += wide_keep(
            at_wall, row_beside(grid->volume, grid->rows.items, row, part, n / 2, n % 2) - due);
    }
    return excess;
}

/* The outflow in m/s that removes the set share of a cell's density error in this substep. A cell
 * at the surface is partly empty by right, so there only crowding is an error. */
FFX_INLINE wide drift_outflow(const ffx_flip *flip, size_t row, size_t part, wide_int submerged)
{
    const wide capacity = row_load(flip->grid.capacity, row, part);
    wide excess = row_load(flip->grid.volume, row, part) - capacity +
                  excess_beyond_walls(flip, row, part, capacity);
    const wide_int shore = capacity < CLEAR_CAPACITY;
    if (wide_bits(shore)) {
        const wide slack =
            wide_keep(shore, slowness(flip, row, part, wide_set(STILL)) *
                                 wide_select(meets_collider(flip, row, part), wide_set(SHORE_SLACK),
                                             wide_set(SHORE_SLACK / 2)));
        excess -= wide_min(wide_max(excess, -slack), slack);
    }
    const wide cure = wide_keep(submerged | (excess > 0), flip_drift_rate(flip) * excess);
    const wide limit = MAX_DRIFT * capacity;
    return wide_min(wide_max(cure, -limit), limit) * (flip->scales.cell_size / flip->dt);
}

static void measure_inflow(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const poisson_level *level = &flip->poisson.levels[0];
    const ffx_vec3 fall = v3_scale(flip->scales.gravity, flip->dt);
    const bool with_drift = flip->config.drift_correction == FFX_DRIFT_VELOCITY;
    FFX_PARALLEL_FOR(flip->handle.context, 2 * level->rows.end)
    for (size_t unknowns = 1; unknowns < level->rows.end; unknowns++) {
        const size_t row = flip->grid_row_of[unknowns];
        FOR_PARTS (part) {
            wide inflow = with_drift ? drift_outflow(flip, row, part, (wide_int){0}) : (wide){0};
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const float *velocity = grid->velocity[axis];
                const wide lower = row_load(velocity, row, part);
                const wide upper = row_beside(velocity, grid->rows.items, row, part, axis, UPPER);
                inflow += open_share(grid, row, part, axis, LOWER) * (lower + v3_get(fall, axis)) -
                          open_share(grid, row, part, axis, UPPER) * (upper + v3_get(fall, axis));
            }
            row_store(level->b, unknowns, part,
                      wide_keep(row_load(level->inverse_diagonal, unknowns, part) > 0, inflow));
        }
    }
}

/* Copies the solution to the grid's layout, with 0 in the air. */
static const float *solution_on_grid(const ffx_flip *flip)
{
    float *const to = flip->grid.sums[0];
    FFX_PARALLEL_FOR(flip->handle.context, 2 * flip->grid.rows.end)
    for (size_t row = 1; row < flip->grid.rows.end; row++) {
        FOR_PARTS (part)
            row_store(to, row, part,
                      row_load(flip->poisson.solution, flip->poisson_row_of[row], part));
    }
    return to;
}

/* The velocity that a solution adds on the LOWER faces, and the faces that are beside liquid. */
FFX_INLINE wide push_on_faces(const flip_grid *grid, const float *solution, size_t row, size_t part,
                              int axis, wide_int *wet)
{
    const wide upper = row_load(grid->fill, row, part);
    const wide lower = row_beside(grid->fill, grid->rows.items, row, part, axis, LOWER);
    *wet = is_liquid(upper) | is_liquid(lower);
    wide push = row_beside(solution, grid->rows.items, row, part, axis, LOWER) -
                row_load(solution, row, part);
    if (wide_bits(is_liquid(upper) ^ is_liquid(lower)))
        push *= surface_factor(wide_max(upper, lower), wide_min(upper, lower));
    return wide_keep(*wet & (row_load(grid->open[axis], row, part) > 0), push);
}

static void apply_pressure(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const float *solution = solution_on_grid(flip);
    const flip_scales scales = flip->scales;
    const ffx_vec3 fall = v3_scale(scales.gravity, flip->dt);
    FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end, firstprivate(scales))
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                wide_int wet;
                const wide push = push_on_faces(grid, solution, row, part, axis, &wet);
                const wide cell =
                    wide_from_int(row_coordinates(&grid->rows.items[row], part, axis) - FIRST_CELL);
                const wide_int wall = wet & ((cell <= 0) | (cell >= scales.extent[axis]));
                const wide stop = -row_load(grid->velocity[axis], row, part) - v3_get(fall, axis);
                const wide_int open = wet & (row_load(grid->open[axis], row, part) > 0);
                row_store(grid->change[axis], row, part, wide_select(wall, stop, push));
                row_store(grid->weight[axis], row, part, wide_keep(wall | open, wide_set(1)));
            }
        }
    }
}

static poisson_goal goal_of(const ffx_flip *flip)
{
    const ffx_flip_config *config = &flip->config;
    const float speed =
        flip->liquid_speed + flip->solid_speed + v3_length(flip->scales.gravity) * flip->dt;
    return (poisson_goal){
        .residual = config->tolerance * flip->scales.cell_size / flip->dt,
        .reduction = config->tolerance,
        .noise = 2e-6f * speed + 1e-15f,
        .max_iterations = config->max_iterations,
        .over_relaxation =
            config->pressure_solver == FFX_PRESSURE_GAUSS_SEIDEL ? config->over_relaxation : 0,
    };
}

ffx_status FFX_KERNEL(ffx_flip_project)(ffx_flip *flip)
{
    measure_inflow(flip);
    ffx_flip_add_collider_flux(flip);
    ffx_flip_add_vent_flux(flip);
    poisson_goal goal = goal_of(flip);
    if (flip_has_bodies(flip)) {
        goal.extra_term = ffx_flip_yield_to_pressure;
        goal.user = flip;
    }
    const poisson_result result = FFX_KERNEL(ffx_poisson_solve)(&flip->poisson, goal);
    if (!isfinite(result.residual))
        return ffx_fail(FFX_ERROR_UNSTABLE, "the pressure is not finite; lower the speeds of the "
                                            "liquid and the colliders, or raise the step");
    flip->stats.iterations += (uint32_t)result.iterations;
    flip->stats.converged &= result.converged;
    flip->stats.residual =
        max_f(flip->stats.residual, result.residual * flip->dt / flip->scales.cell_size);
    apply_pressure(flip);
    ffx_flip_push_vents(flip);
    ffx_flip_load_colliders(flip);
    return FFX_OK;
}

static void measure_drift(ffx_flip *flip)
{
    const poisson_level *level = &flip->poisson.levels[0];
    FFX_PARALLEL_FOR(flip->handle.context, 2 * level->rows.end)
    for (size_t row = 1; row < level->rows.end; row++) {
        FOR_PARTS (part) {
            const wide outflow = drift_outflow(flip, flip->grid_row_of[row], part,
                                               row_load(level->anchor, row, part) == 0);
            row_store(level->b, row, part,
                      wide_keep(row_load(level->inverse_diagonal, row, part) > 0, outflow));
        }
    }
}

void FFX_KERNEL(ffx_flip_correct_drift)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    if (flip->config.drift_correction != FFX_DRIFT_POSITION || flip->config.drift_rate == 0) {
        for (int axis = 0; axis < flip->scales.dimensions; axis++)
            memset(grid->carry[axis], 0, grid->rows.end * ROW * sizeof(float));
        return;
    }
    measure_drift(flip);
    ffx_flip_measure_lining_drift(flip);
    poisson_goal goal = goal_of(flip);

    if (goal.over_relaxation == 0)
        goal.max_iterations = flip->config.drift_iterations;
    FFX_KERNEL(ffx_poisson_solve)(&flip->poisson, goal);
    ffx_flip_shift_vents(flip);

    const float *solution = solution_on_grid(flip);
    const float limit = MAX_DRIFT * flip->scales.cell_size / flip->dt;
    FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end)
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                wide_int wet;
                const wide push = push_on_faces(grid, solution, row, part, axis, &wet);
                row_store(grid->carry[axis], row, part, wide_clamp(push, -limit, limit));
            }
        }
    }
}
