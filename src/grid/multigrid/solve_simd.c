/* The two iterations on the pressure equation: conjugate gradients and Gauss-Seidel. */
#include "grid/multigrid/poisson_wide.h"

#include "math/vec.h"

enum {
    SWEEPS_PER_CHECK = 10
};

static ffx_blocks row_blocks(const ffx_poisson *poisson)
{
    return ffx_blocks_of(poisson->levels[0].rows.end, 64);
}

static ffx_range rows_in(ffx_blocks blocks, size_t block)
{
    const ffx_range range = ffx_block(blocks, block);
    return (ffx_range){max_z(range.begin, 1), range.end};
}

static double dot(const ffx_poisson *poisson, const float *a, const float *b)
{
    const ffx_blocks blocks = row_blocks(poisson);
    double partial[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(poisson->context, 2 * blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range rows = ffx_block(blocks, block);
        wide sum = {0};
        for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES)
            sum += wide_load(a + at) * wide_load(b + at);
        partial[block] = wide_sum(sum);
    }
    return ffx_blocks_sum(blocks, partial);
}

/* Zeroes the direction, and the solution unless it is kept. Returns the largest |b|. */
static float reset(ffx_poisson *poisson, bool keep_solution)
{
    const ffx_blocks blocks = row_blocks(poisson);
    const float *b = poisson->levels[0].b;
    float *solution = poisson->solution, *direction = poisson->direction, largest = 0;
    FFX_PARALLEL_FOR(poisson->context, 2 * blocks.total, reduction(max : largest))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range rows = ffx_block(blocks, block);
        wide most = {0};
        for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES) {
            most = wide_max(wide_abs(wide_load(b + at)), most);
            if (!keep_solution)
                wide_store(solution + at, (wide){0});
            wide_store(direction + at, (wide){0});
        }
        largest = max_f(wide_largest(most), largest);
    }
    return largest;
}

static void turn_direction(ffx_poisson *poisson, const float *preconditioned, float keep)
{
    float *const direction = poisson->direction;
    const size_t end = poisson->levels[0].rows.end;
    FFX_PARALLEL_FOR(poisson->context, 2 * end)
    for (size_t at = ROW; at < end * ROW; at += FFX_LANES)
        wide_store(direction + at,
                   wide_load(preconditioned + at) + keep * wide_load(direction + at));
}

/* image = A direction. Returns direction . image. */
static double apply_to_direction(ffx_poisson *poisson, float *image)
{
    const stencil a = stencil_of(&poisson->levels[0]);
    const float *direction = poisson->direction;
    const ffx_blocks blocks = row_blocks(poisson);
    double partial[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(poisson->context, 2 * blocks.total, firstprivate(a, direction, image))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range rows = rows_in(blocks, block);
        wide sum = {0};
        for (size_t row = rows.begin; row < rows.end; row++) {
            FOR_PARTS (part) {
                const wide value = stencil_apply(a, direction, row, part);
                row_store(image, row, part, value);
                sum += value * row_load(direction, row, part);
            }
        }
        partial[block] = wide_sum(sum);
    }
    return ffx_blocks_sum(blocks, partial) + ffx_poisson_apply_entries(poisson, direction, image);
}

/* The same with the goal's extra term, into the finest level's x. */
static double apply_with_extra_term(ffx_poisson *poisson, poisson_goal goal)
{
    float *image = poisson->levels[0].x;
    const double curvature = apply_to_direction(poisson, image);
    return goal.extra_term ? curvature + goal.extra_term(goal.user, poisson->direction, image)
                           : curvature;
}

/* Moves along the direction, and returns the largest residual. */
static float advance(ffx_poisson *poisson, const float *image, float distance)
{
    const ffx_blocks blocks = row_blocks(poisson);
    const float *direction = poisson->direction;
    float *solution = poisson->solution, *residual = poisson->levels[0].b, largest = 0;
    FFX_PARALLEL_FOR(poisson->context, 2 * blocks.total, reduction(max : largest))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range rows = rows_in(blocks, block);
        wide most = {0};
        for (size_t at = rows.begin * ROW; at < rows.end * ROW; at += FFX_LANES) {
            const wide left = wide_load(residual + at) - distance * wide_load(image + at);
            wide_store(solution + at,
                       wide_load(solution + at) + distance * wide_load(direction + at));
            wide_store(residual + at, left);
            most = wide_max(wide_abs(left), most);
        }
        largest = max_f(wide_largest(most), largest);
    }
    return largest;
}

static void conjugate_gradients(ffx_poisson *poisson, float target, poisson_goal goal,
                                poisson_result *result)
{
    poisson_level *level = &poisson->levels[0];
    double last_alignment = INFINITY;
    float early = goal.interrupt ? goal.early * result->residual : 0;
    for (; result->residual > target && result->iterations < goal.max_iterations;
         result->iterations++) {
        if (goal.interrupt && result->residual <= early) {
            result->interrupted = goal.interrupt(goal.user);
            if (result->interrupted)
                return;
            early = 0;
        }
        FFX_KERNEL(ffx_poisson_cycle)(poisson);
        const double alignment = dot(poisson, level->b, level->x);
        turn_direction(poisson, level->x, (float)(alignment / last_alignment));
        const double curvature = apply_with_extra_term(poisson, goal);
        if (!isfinite(curvature))
            result->residual = NAN;
        if (!(isfinite(curvature) && curvature > 0 && alignment > 0))
            return;
        result->residual = advance(poisson, level->x, (float)(alignment / curvature));
        last_alignment = alignment;
    }
}

static float largest_residual(const ffx_poisson *poisson)
{
    const poisson_level *level = &poisson->levels[0];
    float *const by_entries = memset(poisson->direction, 0, level->rows.end * ROW * sizeof(float));
    ffx_poisson_apply_entries(poisson, poisson->solution, by_entries);
    const stencil a = stencil_of(level);
    float largest = 0;
    FFX_PARALLEL_FOR(poisson->context, 2 * level->rows.end, reduction(max : largest))
    for (size_t row = 1; row < level->rows.end; row++) {
        FOR_PARTS (part) {
            const wide left = row_load(level->b, row, part) - row_load(by_entries, row, part) -
                              stencil_apply(a, poisson->solution, row, part);
            largest = max_f(wide_largest(wide_min(wide_abs(left), wide_set(INFINITY))), largest);
        }
    }
    return largest;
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

/* The right side with the entries' pull on each cell, in the direction's room. */
static const float *add_pull_of_entries(const ffx_poisson *poisson, const float *x)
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

/* Half a Gauss-Seidel sweep. It copies the other colour, so that no row waits for the last.
 * Appended unknowns have no colour, so they take a Jacobi step each time, short enough to keep the
 * sweep stable. */
static void stencil_relax(const ffx_poisson *poisson, float *to, const float *from, int colour,
                          float over_relaxation)
{
    const poisson_level *level = &poisson->levels[0];
    const stencil a = stencil_of(level);
    const float *b = add_pull_of_entries(poisson, from);
    FFX_PARALLEL_FOR(poisson->context, 2 * level->rows.end, firstprivate(a, b, to, from))
    for (size_t row = 1; row < level->rows.end; row++) {
        const wide share =
            row < level->rows.placed_end
                ? wide_keep(has_colour(&a.rows[row], colour), wide_set(over_relaxation))
                : wide_set(1 - over_relaxation / 2);
        FOR_PARTS (part) {
            const wide old = row_load(from, row, part);
            row_store(to, row, part,
                      old + share * (stencil_solve_cell(a, from, b, row, part) - old));
        }
    }
}

static void gauss_seidel(ffx_poisson *poisson, float target, poisson_goal goal,
                         poisson_result *result)
{
    poisson_level *level = &poisson->levels[0];
    while (result->residual > target && result->iterations < goal.max_iterations) {
        const int until = min_i(result->iterations + SWEEPS_PER_CHECK, goal.max_iterations);
        for (; result->iterations < until; result->iterations++) {
            stencil_relax(poisson, level->x, poisson->solution, RED, goal.over_relaxation);
            stencil_relax(poisson, poisson->solution, level->x, BLACK, goal.over_relaxation);
        }
        result->residual = largest_residual(poisson);
    }
}

poisson_result FFX_KERNEL(ffx_poisson_solve)(ffx_poisson *poisson, poisson_goal goal)
{
    if (goal.resume && poisson->multigrid) {
        turn_direction(poisson, poisson->levels[0].x, 0);
        apply_with_extra_term(poisson, goal);
        advance(poisson, poisson->levels[0].x, 1);
    }
    ffx_poisson_balance_regions(poisson, goal.extra_term != NULL);
    poisson_result result = {.residual = reset(poisson, goal.resume), .target = goal.residual};
    if (!goal.resume)
        result.target = min_f(goal.residual, max_f(goal.reduction * result.residual, goal.noise));
    if (poisson->multigrid)
        conjugate_gradients(poisson, result.target, goal, &result);
    else
        gauss_seidel(poisson, result.target, goal, &result);
    result.converged = result.residual <= result.target;
    return result;
}
