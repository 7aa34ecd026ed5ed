/* Corrects the drift of the density by a second solve, which shifts the particles and leaves their
 * velocities alone (Kugelstadt et al. 2019, "Implicit density projection"). */
#include "flip/pressure/pressure_wide.h"

/* A lattice ends in steps at a wall, and is no denser for that, so it is left as it is until it has
 * been disturbed: until it moves at this share of sqrt(g cell_size), or open water is
 * crowded by this share. */
static const float STILL = 0.003f, ORDERED = 0.005f;
/* Over the error at one wall: what is put down to the steps at all that meet in a node. */
static const float WALL_STEPS = 1.4f;
/* Particles in mere disorder leave a hat's volume wrong by up to this share. A larger error is
 * removed so many times faster: strain draws a lattice into strings, and the gaps between them
 * would grow into bubbles, whose collapse feeds the flow. */
static const float DISORDER = 0.2f, HASTE = 20;

/* The volume at a wall that is put down to a lattice's steps. */
static float slack_of_lattice(const ffx_flip *flip)
{
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    float worst = 0;
    FFX_PARALLEL_FOR(flip->handle.context, level->rows.end, reduction(max : worst))
    for (size_t unknowns = 1; unknowns < level->rows.end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        for (size_t part = 0; part < ROW && worst < 2 * ORDERED; part += FFX_LANES)
            worst = max_f(wide_largest(wide_keep(~meets_wall(&flip->grid, row, part),
                                                 row_load(flip->grid.volume, row, part) - 1)),
                          worst);
    }
    return WALL_STEPS * flip->scales.wall_error * clamp_f(2 - worst / ORDERED, 0, 1);
}

/* The further share of a severe error that this substep removes. */
static float haste_of(const ffx_flip *flip)
{
    /* As a velocity, or against cloth, which answers with force, haste would throw the liquid. */
    if (flip->config.drift_correction != FFX_DRIFT_POSITION || flip->cloth.boundary)
        return 0;
    /* A tap adds a layer at a time, so a step with one also stands for the short ones between. */
    const float step = (float)flip->stats.advanced + flip->dt + flip->later_time;
    const float steps = flip->intake.count > 0
                            ? max_f(flip->set->config.spacing / (flip->intake.max_speed * step), 1)
                            : 1;
    const float rate = flip_drift_rate(flip);
    return max_f(min_f(HASTE * steps * rate, 1) - rate, 0);
}

/* Under water, gaps count as much as crowding, or disorder would swell the liquid. At the surface
 * they cannot, so crowding must be worse there. Liquid that a tap adds must make room for itself at
 * once, however thinly the crowding has spread. */
FFX_INLINE wide severe_error(const ffx_flip *flip, wide excess, wide room, wide_int submerged)
{
    const bool tap = flip->intake.count > 0;
    const wide hat = wide_max(room, wide_set(1)), usual = (tap ? 0 : DISORDER) * hat;
    return wide_select(submerged, excess - wide_limit(excess, usual),
                       wide_positive_part(excess - (tap ? DISORDER : 1) * hat));
}

/* The outflow in m/s that removes the set share of a node's density error in this substep. A node
 * at the surface is partly empty by right, so there only crowding is an error. */
FFX_INLINE wide drift_outflow(const ffx_flip *flip, size_t unknowns, size_t part,
                              wide_int submerged, float slack_at_rest, float haste)
{
    const ffx_grid *grid = &flip->grid;
    const size_t row = flip->pressure.grid_row_of[unknowns];
    const wide room = row_load(grid->open_volume, row, part);
    wide excess = row_load(grid->volume, row, part) - room;
    if (slack_at_rest > 0) {
        const wide speed = row_load(flip->pressure.speed, unknowns, part);
        const wide still = wide_clamp(2 - speed / (STILL * flip_ripple_speed(flip)), 0, 1);
        const wide slack = wide_keep(meets_wall(grid, row, part), slack_at_rest * still);
        excess -= wide_limit(excess, slack);
    }
    const wide cure = wide_keep(submerged | (excess > 0), flip_drift_rate(flip) * excess) +
                      haste * severe_error(flip, excess, room, submerged);
    return wide_limit(cure, MAX_DRIFT * room) * (flip->scales.cell_size / flip->dt);
}

void FFX_KERNEL(ffx_flip_add_drift_outflow)(ffx_flip *flip, bool fill_gaps)
{
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    const float slack = slack_of_lattice(flip), haste = haste_of(flip);
    FFX_PARALLEL_FOR(flip->handle.context, 2 * level->rows.end)
    for (size_t row = 1; row < level->rows.end; row++) {
        FOR_PARTS (part) {
            const wide_int submerged =
                fill_gaps ? row_load(level->dirichlet, row, part) == 0 : (wide_int){0};
            row_store(level->b, row, part,
                      row_load(level->b, row, part) +
                          wide_keep(row_load(level->inverse_diagonal, row, part) > 0,
                                    drift_outflow(flip, row, part, submerged, slack, haste)));
        }
    }
}

static void apply_shift(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const float *solution = solution_on_grid(flip);
    const float limit = MAX_DRIFT * flip->scales.cell_size / flip->dt;
    FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end)
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                wide_int wet;
                const wide push = push_on_faces(grid, solution, row, part, axis, &wet);
                row_store(grid->advection[axis], row, part,
                          row_load(grid->advection[axis], row, part) +
                              row_load(grid->wet[axis], row, part) *
                                  wide_clamp(push, -limit, limit));
            }
        }
    }
    const size_t first = ffx_grid_first_appended(grid);
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        if (is_wet(grid, face))
            grid->advection[face->axis][first + n] +=
                grid->wet[face->axis][first + n] *
                clamp_f(push_on_irregular(grid, solution, face), -limit, limit);
    }
}

void FFX_KERNEL(ffx_flip_correct_drift)(ffx_flip *flip)
{
    ffx_poisson *poisson = &flip->pressure.poisson;
    if (flip->config.drift_correction != FFX_DRIFT_POSITION || flip->config.drift_rate == 0)
        return;
    memset(poisson->levels[0].b, 0, poisson->levels[0].rows.end * ROW * sizeof(float));
    FFX_KERNEL(ffx_flip_add_drift_outflow)(flip, true);
    ffx_flip_measure_lining_drift(flip);
    poisson_goal goal = FFX_KERNEL(ffx_flip_goal)(flip);
    if (poisson->multigrid)
        goal.max_iterations = flip->config.drift_iterations;
    FFX_KERNEL(ffx_poisson_solve)(poisson, goal);
    ffx_flip_shift_vents(flip);
    apply_shift(flip);
}
