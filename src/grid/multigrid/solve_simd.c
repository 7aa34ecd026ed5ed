/* Solves the pressure equation, by preconditioned conjugate gradients (Bridson, "Fluid Simulation
 * for Computer Graphics") or by red-black Gauss-Seidel. */
#include "grid/multigrid/poisson_wide.h"

#include "math/vec.h"

enum {
    SWEEPS_PER_CHECK = 10
};

/* The operands of a loop over the finest level. Each loop uses only some. */
typedef struct operands {
    const ffx_poisson *poisson;
    const float *x, *b;
    float *out;
    float factor;
    int colour;
    bool keep_solution;
} operands;

static void for_rows(void (*body)(const void *, ffx_range), operands with)
{
    const size_t end = with.poisson->levels[0].rows.end;
    ffx_parallel_for(with.poisson->context, 1, end, 2 * end, body, &with);
}

static float max_over_rows(float (*body)(const void *, ffx_range), operands with)
{
    const size_t end = with.poisson->levels[0].rows.end;
    return ffx_parallel_max(with.poisson->context, 1, end, 2 * end, body, &with);
}

/* Sums `body` over the rows. Unlike the other loops, it includes row 0. */
static double sum_over_rows(double (*body)(const void *, ffx_range), operands with)
{
    const size_t end = with.poisson->levels[0].rows.end;
    return ffx_parallel_sum(with.poisson->context, ffx_blocks_of(end, 64), 2 * end, body, &with);
}

/* Returns b . x. */
static double dot_rows(const void *job, ffx_range rows)
{
    const operands *with = job;
    const float *b = with->b, *x = with->x;
    wide sum = {0};
    for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES)
        sum += wide_load(b + at) * wide_load(x + at);
    return wide_sum(sum);
}

/* Zeroes the search direction, and the solution unless it is kept. Returns the largest |b|. */
static float reset_rows(const void *job, ffx_range rows)
{
    const operands *with = job;
    const float *b = with->poisson->levels[0].b;
    float *solution = with->poisson->solution, *direction = with->poisson->direction;
    const bool keep_solution = with->keep_solution;
    wide largest = {0};
    for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES) {
        largest = wide_max(wide_abs(wide_load(b + at)), largest);
        if (!keep_solution)
            wide_store(solution + at, (wide){0});
        wide_store(direction + at, (wide){0});
    }
    return wide_largest(largest);
}

/* direction = x + factor direction. */
static void update_direction(const void *job, ffx_range rows)
{
    const operands *with = job;
    const float *x = with->x, beta = with->factor;
    float *direction = with->poisson->direction;
    for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES)
        wide_store(direction + at, wide_load(x + at) + beta * wide_load(direction + at));
}

/* out = the stencil applied to x. Returns x . out. */
static double apply_stencil(const void *job, ffx_range rows)
{
    const operands *with = job;
    const stencil a = stencil_of(&with->poisson->levels[0]);
    const float *x = with->x;
    float *out = with->out;
    wide sum = {0};
    for (size_t row = max_z(rows.begin, 1); row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide value = stencil_apply(a, x, row, part);
            row_store(out, row, part, value);
            sum += value * row_load(x, row, part);
        }
    }
    return wide_sum(sum);
}

/* Sets the finest level's x to A direction, and returns direction . A direction. */
static double apply_matrix(const ffx_poisson *poisson, poisson_options options)
{
    const float *direction = poisson->direction;
    float *product = poisson->levels[0].x;
    double dot = sum_over_rows(apply_stencil, (operands){poisson, .x = direction, .out = product});
    dot += ffx_poisson_apply_entries(poisson, direction, product);
    return options.extra_term ? dot + options.extra_term(options.user, direction, product) : dot;
}

/* Adds factor times direction to the solution, updates the residual, and returns its largest
 * magnitude. Call apply_matrix first. */
static float update_solution(const void *job, ffx_range rows)
{
    const operands *with = job;
    const ffx_poisson *poisson = with->poisson;
    const float *direction = poisson->direction, *product = poisson->levels[0].x;
    const float alpha = with->factor;
    float *solution = poisson->solution, *residual = poisson->levels[0].b;
    wide largest = {0};
    for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES) {
        const wide next = wide_load(residual + at) - alpha * wide_load(product + at);
        wide_store(solution + at, wide_load(solution + at) + alpha * wide_load(direction + at));
        wide_store(residual + at, next);
        largest = wide_max(wide_abs(next), largest);
    }
    return wide_largest(largest);
}

static void conjugate_gradients(ffx_poisson *poisson, float target, poisson_options options,
                                poisson_result *result)
{
    poisson_level *level = &poisson->levels[0];
    double last_sigma = INFINITY;
    float interrupt_below = options.interrupt ? options.interrupt_at * result->residual : 0;
    for (; result->residual > target && result->iterations < options.max_iterations;
         result->iterations++) {
        if (options.interrupt && result->residual <= interrupt_below) {
            result->interrupted = options.interrupt(options.user);
            if (result->interrupted)
                return;
            interrupt_below = 0;
        }
        FFX_SIMD_FUNCTION(ffx_poisson_cycle)(poisson); /* x = the preconditioned residual. */
        const double sigma =
            sum_over_rows(dot_rows, (operands){poisson, .x = level->x, .b = level->b});
        const float beta = (float)(sigma / last_sigma);
        for_rows(update_direction, (operands){poisson, .x = level->x, .factor = beta});
        const double curvature = apply_matrix(poisson, options);
        if (!isfinite(curvature))
            result->residual = NAN;
        if (!(isfinite(curvature) && curvature > 0 && sigma > 0))
            return;
        const float alpha = (float)(sigma / curvature);
        result->residual = max_over_rows(update_solution, (operands){poisson, .factor = alpha});
        last_sigma = sigma;
    }
}

/* Returns the largest |b - A solution|. `x` holds the entries' part of A solution. A NaN counts as
 * infinite. */
static float measure_residual(const void *job, ffx_range rows)
{
    const operands *with = job;
    const poisson_level *level = &with->poisson->levels[0];
    const stencil a = stencil_of(level);
    wide largest = {0};
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide residual = row_load(level->b, row, part) - row_load(with->x, row, part) -
                                  stencil_apply(a, with->poisson->solution, row, part);
            largest = wide_max(wide_min(wide_abs(residual), wide_set(INFINITY)), largest);
        }
    }
    return wide_largest(largest);
}

static float largest_residual(const ffx_poisson *poisson)
{
    const poisson_level *level = &poisson->levels[0];
    float *const by_entries = memset(poisson->direction, 0, level->rows.end * ROW * sizeof(float));
    ffx_poisson_apply_entries(poisson, poisson->solution, by_entries);
    return max_over_rows(measure_residual, (operands){poisson, .x = by_entries});
}

/* The value that satisfies each cell's equation, given its neighbours. */
FFX_INLINE wide stencil_solve_cell(stencil a, const float *x, const float *b, size_t row,
                                   size_t part)
{
    wide sum = row_load(b, row, part);
    FFX_UNROLL
    for (int n = 0; n < 6; n++)
        sum += stencil_off_diagonal(a, row, part, n / 2, n % 2) *
               row_beside(x, a.rows, row, part, n / 2, n % 2);
    return sum * row_load(a.inverse_diagonal, row, part);
}

FFX_INLINE wide_int has_colour(const ffx_row *row, int colour)
{
    static const uint32_t alternating[ROW + 1] = {~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u};
    return wide_load_int(alternating + ((row->cell[1] + row->cell[2] + colour) & 1));
}

/* Returns b plus the entries' coefficients times x. It uses `direction` as scratch. */
static const float *add_entries_to_b(const ffx_poisson *poisson, const float *x)
{
    const poisson_level *level = &poisson->levels[0];
    if (poisson->entry_count == 0)
        return level->b;
    float *b = memcpy(poisson->direction, level->b, level->rows.end * ROW * sizeof(float));
    for (size_t n = 0; n < poisson->entry_count; n++) {
        const poisson_entry entry = poisson->entries[n];
        b[entry.unknowns[0]] += entry.value * x[entry.unknowns[1]];
        b[entry.unknowns[1]] += entry.value * x[entry.unknowns[0]];
    }
    return b;
}

/* Half a Gauss-Seidel sweep from x into out, over-relaxed by `factor`. It copies the other colour,
 * so that no row depends on the one before. Appended unknowns have no colour, so they take a Jacobi
 * step in each half, damped to keep the sweep stable. */
static void relax_rows(const void *job, ffx_range rows)
{
    const operands *with = job;
    const poisson_level *level = &with->poisson->levels[0];
    const stencil a = stencil_of(level);
    const float *from = with->x, *b = with->b, over_relaxation = with->factor;
    float *to = with->out;
    const int colour = with->colour;
    for (size_t row = rows.begin; row < rows.end; row++) {
        const wide weight =
            row < level->rows.regular_end
                ? wide_keep(has_colour(&a.rows[row], colour), wide_set(over_relaxation))
                : wide_set(1 - over_relaxation / 2);
        FOR_PARTS (part) {
            const wide old = row_load(from, row, part);
            row_store(to, row, part,
                      old + weight * (stencil_solve_cell(a, from, b, row, part) - old));
        }
    }
}

static void half_sweep(const ffx_poisson *poisson, float *to, const float *from, int colour,
                       float over_relaxation)
{
    for_rows(relax_rows, (operands){poisson, .x = from, .b = add_entries_to_b(poisson, from),
                                    .out = to, .factor = over_relaxation, .colour = colour});
}

static void gauss_seidel(ffx_poisson *poisson, float target, poisson_options options,
                         poisson_result *result)
{
    poisson_level *level = &poisson->levels[0];
    while (result->residual > target && result->iterations < options.max_iterations) {
        const int until = min_i(result->iterations + SWEEPS_PER_CHECK, options.max_iterations);
        for (; result->iterations < until; result->iterations++) {
            half_sweep(poisson, level->x, poisson->solution, RED, options.over_relaxation);
            half_sweep(poisson, poisson->solution, level->x, BLACK, options.over_relaxation);
        }
        result->residual = largest_residual(poisson);
    }
}

poisson_result FFX_SIMD_FUNCTION(ffx_poisson_solve)(ffx_poisson *poisson, poisson_options options)
{
    if (options.resume && poisson->multigrid) { /* Adds x to the solution. */
        for_rows(update_direction, (operands){poisson, .x = poisson->levels[0].x, .factor = 0});
        apply_matrix(poisson, options);
        max_over_rows(update_solution, (operands){poisson, .factor = 1});
    }
    ffx_poisson_remove_region_means(poisson, options.extra_term != NULL);
    poisson_result result = {
        .residual = max_over_rows(reset_rows, (operands){poisson, .keep_solution = options.resume}),
        .target = options.residual};
    if (!options.resume)
        result.target = min_f(options.residual,
                              max_f(options.reduction * result.residual, options.noise_floor));
    if (poisson->multigrid)
        conjugate_gradients(poisson, result.target, options, &result);
    else
        gauss_seidel(poisson, result.target, options, &result);
    result.converged = result.residual <= result.target;
    return result;
}
