/* Corrects the drift of the density by a second solve, which shifts the particles and leaves their
 * velocities alone (Kugelstadt et al. 2019, "Implicit density projection"). */
#include "flip/pressure/pressure_wide.h"

/* A lattice of particles ends in steps at a wall, which is no density error. So such errors are
 * tolerated until the lattice is disturbed: until it moves at STILL sqrt(g cell_size), or open
 * water is crowded by the fraction ORDERED. */
static const float STILL = 0.003f, ORDERED = 0.005f;
/* The volume error tolerated at a node, as a multiple of `scales.wall_error`. It exceeds 1 because
 * several walls may meet there. */
static const float WALL_STEPS = 1.4f;
/* Disorder alone leaves a node's volume wrong by up to the fraction DISORDER. The error beyond that
 * is removed SEVERE_SPEEDUP times faster: strain draws a lattice into strings, and the gaps between
 * them would grow into bubbles, whose collapse adds energy. */
static const float DISORDER = 0.2f, SEVERE_SPEEDUP = 20;

/* The largest excess volume of a node away from walls, in cells. The search stops early once the
 * lattice is surely disturbed. */
static float find_crowding(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    float worst = 0;
    for (size_t unknowns = rows.begin; unknowns < rows.end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        for (size_t part = 0; part < ROW && worst < 2 * ORDERED; part += FFX_LANES)
            worst = max_f(wide_largest(wide_keep(~meets_wall(&flip->grid, row, part),
                                                 row_load(flip->grid.volume, row, part) - 1)),
                          worst);
    }
    return worst;
}

/* In cells: the volume error that is tolerated at a wall, while the particles form a lattice. */
static float lattice_tolerance(const ffx_flip *flip)
{
    const size_t end = flip->pressure.poisson.levels[0].rows.end;
    const float worst = ffx_parallel_max(flip->handle.context, 1, end, end, find_crowding, flip);
    return WALL_STEPS * flip->scales.wall_error * clamp_f(2 - worst / ORDERED, 0, 1);
}

/* The fraction of a severe density error that this substep removes, on top of flip_drift_rate. */
static float severe_error_rate(const ffx_flip *flip)
{
    /* So fast a correction would throw the liquid about if it were applied as a velocity, or
     * against cloth, which responds with force. */
    if (flip->config.drift_correction != FFX_DRIFT_POSITION || flip->cloth.boundary)
        return 0;
    /* An emitter adds a layer of particles at a time, perhaps only every few steps. The rate is
     * multiplied by the number of steps from one layer to the next. */
    const float step = (float)flip->stats.advanced + flip->dt + flip->time_left;
    const float steps =
        flip->emission.count > 0
            ? max_f(flip->set->config.spacing / (flip->emission.max_speed * step), 1)
            : 1;
    const float rate = flip_drift_rate(flip);
    return max_f(min_f(SEVERE_SPEEDUP * steps * rate, 1) - rate, 0);
}

/* The part of a density error that is severe. Under water, gaps count as much as crowding, or
 * disorder would expand the liquid. At the surface gaps cannot count, so crowding must be worse
 * there. Liquid from an emitter must make room at once, however thinly the crowding has spread. */
FFX_INLINE wide severe_error(const ffx_flip *flip, wide excess, wide open_volume,
                             wide_int submerged)
{
    const bool emitting = flip->emission.count > 0;
    const wide hat_volume = wide_max(open_volume, wide_set(1)),
               usual = (emitting ? 0 : DISORDER) * hat_volume;
    return wide_select(submerged, excess - wide_limit(excess, usual),
                       wide_positive_part(excess - (emitting ? DISORDER : 1) * hat_volume));
}

/* The outflow in m/s that removes this substep's fraction of a node's density error. A node at the
 * surface is rightly part empty, so only crowding is an error there. */
FFX_INLINE wide drift_outflow(const ffx_flip *flip, size_t unknowns, size_t part,
                              wide_int submerged, float tolerance_at_rest, float severe_rate)
{
    const ffx_grid *grid = &flip->grid;
    const size_t row = flip->pressure.grid_row_of[unknowns];
    const wide open_volume = row_load(grid->open_volume, row, part);
    wide excess = row_load(grid->volume, row, part) - open_volume;
    if (tolerance_at_rest > 0) {
        const wide speed = row_load(flip->pressure.speed, unknowns, part);
        const wide still = wide_clamp(2 - speed / (STILL * flip_wave_speed(flip)), 0, 1);
        const wide tolerance = wide_keep(meets_wall(grid, row, part), tolerance_at_rest * still);
        excess -= wide_limit(excess, tolerance);
    }
    const wide correction = wide_keep(submerged | (excess > 0), flip_drift_rate(flip) * excess) +
                            severe_rate * severe_error(flip, excess, open_volume, submerged);
    return wide_limit(correction, MAX_DRIFT * open_volume) * (flip->scales.cell_size / flip->dt);
}

typedef struct outflow_job {
    const ffx_flip *flip;
    float tolerance, severe_rate;
    bool fill_gaps;
} outflow_job;

static void add_outflow_to_rows(const void *opaque, ffx_range rows)
{
    const outflow_job *job = opaque;
    const ffx_flip *flip = job->flip;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    const float tolerance = job->tolerance, severe_rate = job->severe_rate;
    const bool fill_gaps = job->fill_gaps;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide_int submerged =
                fill_gaps ? row_load(level->dirichlet, row, part) == 0 : (wide_int){0};
            row_store(
                level->b, row, part,
                row_load(level->b, row, part) +
                    wide_keep(row_load(level->inverse_diagonal, row, part) > 0,
                              drift_outflow(flip, row, part, submerged, tolerance, severe_rate)));
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_flip_add_drift_outflow)(ffx_flip *flip, bool fill_gaps)
{
    for_equation_rows(
        flip, add_outflow_to_rows,
        &(outflow_job){flip, lattice_tolerance(flip), severe_error_rate(flip), fill_gaps});
}

typedef struct shift_job {
    const ffx_grid *grid;
    const float *solution;
    float limit; /* The largest shift, as a velocity in m/s. */
} shift_job;

static void shift_rows(const void *opaque, ffx_range rows)
{
    const shift_job *job = opaque;
    const ffx_grid *grid = job->grid;
    const float *solution = job->solution, limit = job->limit;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                wide_int wet;
                const wide shift = minus_gradient_on_faces(grid, solution, row, part, axis, &wet);
                row_store(grid->advection[axis], row, part,
                          row_load(grid->advection[axis], row, part) +
                              row_load(grid->wet[axis], row, part) *
                                  wide_clamp(shift, -limit, limit));
            }
        }
    }
}

static void apply_shift(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const float *solution = solution_on_grid(flip);
    const float limit = MAX_DRIFT * flip->scales.cell_size / flip->dt;
    ffx_parallel_for(flip->handle.context, 1, grid->rows.end, 2 * grid->rows.end, shift_rows,
                     &(shift_job){grid, solution, limit});
    const size_t first = ffx_grid_first_appended(grid);
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        if (is_wet(grid, face))
            grid->advection[face->axis][first + n] +=
                grid->wet[face->axis][first + n] *
                clamp_f(minus_gradient_on_irregular(grid, solution, face), -limit, limit);
    }
    for (size_t n = 0; n < grid->cut.overhang_count; n++) {
        const ffx_overhang *at = &grid->cut.overhangs[n];
        const flip_contact_gradient shift = ffx_flip_contact_gradient(flip, n);
        grid->advection[at->axis][at->face] +=
            grid->wet[at->axis][at->face] *
            (clamp_f(shift.actual, -limit, limit) - clamp_f(shift.free, -limit, limit));
    }
}

void FFX_SIMD_FUNCTION(ffx_flip_correct_drift)(ffx_flip *flip)
{
    ffx_poisson *poisson = &flip->pressure.poisson;
    if (flip->config.drift_correction != FFX_DRIFT_POSITION || flip->config.drift_rate == 0)
        return;
    memset(poisson->levels[0].b, 0, poisson->levels[0].rows.end * ROW * sizeof(float));
    FFX_SIMD_FUNCTION(ffx_flip_add_drift_outflow)(flip, true);
    ffx_flip_set_one_sided_drift(flip);
    poisson_options options = FFX_SIMD_FUNCTION(ffx_flip_solver_options)(flip);
    if (poisson->multigrid)
        options.max_iterations = flip->config.drift_iterations;
    FFX_SIMD_FUNCTION(ffx_poisson_solve)(poisson, options);
    ffx_flip_shift_cut_faces(flip);
    apply_shift(flip);
}
