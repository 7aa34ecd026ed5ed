/* The two iterations on the pressure equation: conjugate gradients and Gauss-Seidel. */
#include "flip/poisson_wide.h"

#include "core/vec.h"

enum {
    SWEEPS_PER_CHECK = 10
};

static ffx_blocks row_blocks(const flip_poisson *poisson)
{
    return ffx_blocks_of(poisson->levels[0].rows.end, 64);
}

static ffx_range rows_in(ffx_blocks blocks, size_t block)
{
    const ffx_range range = ffx_block(blocks, block);
    return (ffx_range){max_z(range.begin, 1), range.end};
}

static double dot(const flip_poisson *poisson, const float *a, const float *b)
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

/* Zeroes the solution and the direction, and returns the largest |b|. */
static float reset(flip_poisson *poisson)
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
            wide_store(solution + at, (wide){0});
            wide_store(direction + at, (wide){0});
        }
        largest = max_f(wide_largest(most), largest);
    }
    return largest;
}

static void turn_direction(flip_poisson *poisson, const float *preconditioned, float keep)
{
    float *const direction = poisson->direction;
    const size_t end = poisson->levels[0].rows.end;
    FFX_PARALLEL_FOR(poisson->context, 2 * end)
    for (size_t at = ROW; at < end * ROW; at += FFX_LANES)
        wide_store(direction + at,
                   wide_load(preconditioned + at) + keep * wide_load(direction + at));
}

/* image = A direction. Returns direction . image. */
static double apply_to_direction(flip_poisson *poisson, float *image)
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
    return ffx_blocks_sum(blocks, partial);
}

/* Moves along the direction, and returns the largest residual. */
static float advance(flip_poisson *poisson, const float *image, float distance)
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

static void conjugate_gradients(flip_poisson *poisson, float target, poisson_goal goal,
                                poisson_result *result)
{
    poisson_level *level = &poisson->levels[0];
    double last_alignment = INFINITY;
    for (; result->residual > target && result->iterations < goal.max_iterations;
         result->iterations++) {
        FFX_KERNEL(ffx_poisson_cycle)(poisson);
        const double alignment = dot(poisson, level->b, level->x);
        turn_direction(poisson, level->x, (float)(alignment / last_alignment));
        double curvature = apply_to_direction(poisson, level->x);
        if (goal.extra_term)
            curvature += goal.extra_term(goal.user, poisson->direction, level->x);
        if (!isfinite(curvature))
            result->residual = NAN;
        if (!(isfinite(curvature) && curvature > 0 && alignment > 0))
            return;
        result->residual = advance(poisson, level->x, (float)(alignment / curvature));
        last_alignment = alignment;
    }
}

static float largest_residual(const flip_poisson *poisson)
{
    const poisson_level *level = &poisson->levels[0];
    const stencil a = stencil_of(level);
    float largest = 0;
    FFX_PARALLEL_FOR(poisson->context, 2 * level->rows.end, reduction(max : largest))
    for (size_t row = 1; row < level->rows.end; row++) {
        FOR_PARTS (part) {
            const wide left =
                row_load(level->b, row, part) - stencil_apply(a, poisson->solution, row, part);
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
        sum += stencil_link(a, row, part, n / 2, n % 2) *
               row_beside(x, a.rows, row, part, n / 2, n % 2);
    return sum * row_load(a.inverse_diagonal, row, part);
}

FFX_INLINE wide_int has_colour(const flip_row *row, int colour)
{
    static const uint32_t alternating[ROW + 1] = {~0u, 0, ~0u, 0, ~0u, 0, ~0u, 0, ~0u};
    return wide_load_int(alternating + ((row->cell[1] + row->cell[2] + colour) & 1));
}

/* Half a Gauss-Seidel sweep. It copies the other colour, so that no row waits for the last. */
static void stencil_relax(const ffx_context *context, const poisson_level *level, float *to,
                          const float *from, int colour, float over_relaxation)
{
    const stencil a = stencil_of(level);
    const float *b = level->b;
    FFX_PARALLEL_FOR(context, 2 * level->rows.end, firstprivate(a, b, to, from))
    for (size_t row = 1; row < level->rows.end; row++) {
        const wide_int mine = has_colour(&a.rows[row], colour);
        FOR_PARTS (part) {
            const wide old = row_load(from, row, part);
            const wide change = stencil_solve_cell(a, from, b, row, part) - old;
            row_store(to, row, part, old + wide_keep(mine, over_relaxation * change));
        }
    }
}

static void gauss_seidel(flip_poisson *poisson, float target, poisson_goal goal,
                         poisson_result *result)
{
    poisson_level *level = &poisson->levels[0];
    while (result->residual > target && result->iterations < goal.max_iterations) {
        const int until = min_i(result->iterations + SWEEPS_PER_CHECK, goal.max_iterations);
        for (; result->iterations < until; result->iterations++) {
            stencil_relax(poisson->context, level, level->x, poisson->solution, RED,
                          goal.over_relaxation);
            stencil_relax(poisson->context, level, poisson->solution, level->x, BLACK,
                          goal.over_relaxation);
        }
        result->residual = largest_residual(poisson);
    }
}

poisson_result FFX_KERNEL(ffx_poisson_solve)(flip_poisson *poisson, poisson_goal goal)
{
    ffx_poisson_balance_seals(poisson);
    poisson_result result = {.residual = reset(poisson)};
    const float target = min_f(goal.residual, max_f(goal.reduction * result.residual, goal.noise));
    if (goal.over_relaxation > 0)
        gauss_seidel(poisson, target, goal, &result);
    else
        conjugate_gradients(poisson, target, goal, &result);
    result.converged = result.residual <= target;
    return result;
}
