/* The coarse equations, and the V-cycle over them. */
#include "grid/multigrid/poisson_wide.h"

#include "core/memory.h"

/* Summed equations are twice as stiff as the coarse grid's own would be. Most of that is undone. */
static const float COARSE_STIFFNESS = 0.55f;
static const int COARSEST_SWEEPS = 4;

static void note_bits(const ffx_context *context, const poisson_level *level,
                      struct poisson_row_bits *bits)
{
    const stencil a = stencil_of(level);
    FFX_PARALLEL_FOR(context, level->rows.end, firstprivate(a))
    for (size_t row = 1; row < level->rows.end; row++) {
        struct poisson_row_bits own = {0};
        FOR_PARTS (part) {
            own.dirichlet |= wide_bits(row_load(a.dirichlet, row, part) > 0) << part;
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                own.off_diagonal[axis] |=
                    wide_bits(stencil_off_diagonal(a, row, part, axis, LOWER) > 0) << part;
                own.any_upper |= wide_bits(stencil_off_diagonal(a, row, part, axis, UPPER) > 0)
                                 << part;
            }
        }
        own.liquid = own.dirichlet | own.any_upper | own.off_diagonal[0] | own.off_diagonal[1] |
                     own.off_diagonal[2];
        bits[row] = own;
    }
}

static void invert_diagonal(const ffx_context *context, poisson_level *level)
{
    const stencil a = stencil_of(level);
    FFX_PARALLEL_FOR(context, level->rows.end, firstprivate(a))
    for (size_t row = 1; row < level->rows.end; row++) {
        FOR_PARTS (part) {
            wide diagonal = row_load(a.dirichlet, row, part);
            FFX_UNROLL
            for (int n = 0; n < 6; n++)
                diagonal += stencil_off_diagonal(a, row, part, n / 2, n % 2);
            row_store(level->inverse_diagonal, row, part, wide_keep(diagonal > 0, 1 / diagonal));
        }
    }
}

/* Whether a row's cells of that colour are its odd ones. */
FFX_INLINE bool is_odd(const ffx_row *row, int colour)
{
    return (row->cell[1] + row->cell[2] + colour) & 1;
}

FFX_INLINE quad every_other(const float row[ROW], bool odd)
{
    const quad low = quad_load(row), high = quad_load(row + 4);
    return odd ? __builtin_shufflevector(low, high, 1, 3, 5, 7)
               : __builtin_shufflevector(low, high, 0, 2, 4, 6);
}

/* The four coarse cells over one fine row. */
FFX_INLINE quad merge_pairs(const float row[ROW])
{
    return every_other(row, false) + every_other(row, true);
}

static ffx_status split_by_colour(ffx_context *context, poisson_level *level)
{
    for (int colour = RED; colour <= BLACK; colour++) {
        FFX_TRY(FFX_RESERVE(context, level->equations[colour], level->rows.end));
        FFX_TRY(FFX_RESERVE(context, level->guess[colour], level->rows.end));
    }
    const stencil a = stencil_of(level);
    FFX_PARALLEL_FOR(context, level->rows.end, firstprivate(a))
    for (size_t row = 1; row < level->rows.end; row++) {
        const bool red_is_odd = is_odd(&a.rows[row], RED);
        poisson_half_row *even = &level->equations[red_is_odd][row];
        poisson_half_row *odd = &level->equations[!red_is_odd][row];
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            quad_store(even->off_diagonal[axis],
                       every_other(a.off_diagonal[axis] + row * ROW, false));
            quad_store(odd->off_diagonal[axis],
                       every_other(a.off_diagonal[axis] + row * ROW, true));
        }
        quad_store(even->inverse_diagonal, every_other(a.inverse_diagonal + row * ROW, false));
        quad_store(odd->inverse_diagonal, every_other(a.inverse_diagonal + row * ROW, true));
    }
    return FFX_OK;
}

static void merge_equations(const ffx_context *context, const poisson_level *fine,
                            poisson_level *coarse)
{
    FFX_PARALLEL_FOR(context, 4 * coarse->rows.end)
    for (size_t row = 1; row < coarse->rows.end; row++) {
        for (size_t half = 0; half < 2; half++) {
            quad off_diagonal[3] = {0}, dirichlet = {0};
            FFX_UNROLL
            for (size_t yz = 0; yz < 4; yz++) { /* Only links that leave the coarse cell count. */
                const size_t child = (size_t)coarse->children[row][half + 2 * yz] * ROW;
                dirichlet += merge_pairs(fine->dirichlet + child);
                off_diagonal[0] += every_other(fine->off_diagonal[0] + child, false);
                if (yz % 2 == 0)
                    off_diagonal[1] += merge_pairs(fine->off_diagonal[1] + child);
                if (yz / 2 == 0)
                    off_diagonal[2] += merge_pairs(fine->off_diagonal[2] + child);
            }
            quad_store(coarse->dirichlet + row * ROW + 4 * half, COARSE_STIFFNESS * dirichlet);
            for (int axis = 0; axis < 3; axis++)
                quad_store(coarse->off_diagonal[axis] + row * ROW + 4 * half,
                           COARSE_STIFFNESS * off_diagonal[axis]);
        }
    }
}

ffx_status FFX_KERNEL(ffx_poisson_update)(ffx_poisson *poisson)
{
    ffx_context *context = poisson->context;
    poisson_level *levels = poisson->levels;
    note_bits(context, levels, poisson->regions.bits);
    FFX_TRY(ffx_poisson_find_regions(poisson));
    invert_diagonal(context, levels);
    ffx_poisson_add_entries_to_diagonal(poisson);
    for (int n = 1; n < poisson->level_count; n++) {
        merge_equations(context, &levels[n - 1], &levels[n]);
        invert_diagonal(context, &levels[n]);
    }
    for (int n = 0; poisson->multigrid && n < poisson->level_count; n++)
        FFX_TRY(split_by_colour(context, &levels[n]));
    return FFX_OK;
}

ffx_status FFX_KERNEL(ffx_poisson_prepare)(ffx_poisson *poisson, bool multigrid)
{
    poisson_level *level = poisson->levels;
    for (; multigrid && level->rows.placed_end > 3 && level + 1 < poisson->levels + MAX_LEVELS;
         level++)
        FFX_TRY(ffx_poisson_coarsen(poisson->context, level, level + 1));
    poisson->level_count = (int)(level - poisson->levels) + 1;
    poisson->multigrid = multigrid;
    FFX_TRY(ffx_poisson_choose_parents(poisson));
    return FFX_KERNEL(ffx_poisson_update)(poisson);
}

/* One colour of a level, by value like a stencil. Its neighbours all have the other colour. */
typedef struct half_level {
    const ffx_row *rows;
    const poisson_half_row *equations, *other_equations;
    const float *b;
    quad *own;
    const quad *other;
} half_level;

FFX_INLINE half_level half_of(const poisson_level *level, int colour)
{
    return (half_level){
        level->rows.items, level->equations[colour],     level->equations[!colour],
        level->b,          (quad *)level->guess[colour], (const quad *)level->guess[!colour]};
}

/* The sum of coefficient times neighbour. */
FFX_INLINE quad pull(half_level half, size_t row, bool odd)
{
    const uint32_t(*next)[2] = half.rows[row].next;
    const poisson_half_row *own = &half.equations[row], *others = half.other_equations;
    quad along[3];
    FFX_UNROLL
    for (int axis = 1; axis < 3; axis++)
        along[axis] =
            quad_load(own->off_diagonal[axis]) * half.other[next[axis][LOWER]] +
            quad_load(others[next[axis][UPPER]].off_diagonal[axis]) * half.other[next[axis][UPPER]];
    quad lower = half.other[row], upper = quad_load(others[row].off_diagonal[0]) * lower;
    if (odd) {
        const quad beyond =
            quad_load(others[next[0][UPPER]].off_diagonal[0]) * half.other[next[0][UPPER]];
        upper = __builtin_shufflevector(upper, beyond, 1, 2, 3, 4);
    } else {
        lower = __builtin_shufflevector(half.other[next[0][LOWER]], lower, 3, 4, 5, 6);
    }
    along[0] = quad_load(own->off_diagonal[0]) * lower + upper;
    return along[1] + along[2] + along[0];
}

/* The values that satisfy the cells' equations, given the pull of their neighbours. */
FFX_INLINE quad settle(half_level half, size_t row, bool odd, quad pulled)
{
    return (every_other(half.b + row * ROW, odd) + pulled) *
           quad_load(half.equations[row].inverse_diagonal);
}

/* The RED half sweep from a zero guess. */
static void start(const poisson_level *level, ffx_range rows)
{
    const half_level half = half_of(level, RED);
    for (size_t row = rows.begin; row < rows.end; row++)
        half.own[row] = settle(half, row, is_odd(&half.rows[row], RED), (quad){0});
}

FFX_INLINE void relax(const poisson_level *level, ffx_range rows, int colour)
{
    const half_level half = half_of(level, colour);
    for (size_t row = rows.begin; row < rows.end; row++) {
        const bool odd = is_odd(&half.rows[row], colour);
        half.own[row] = settle(half, row, odd, pull(half, row, odd));
    }
}

static void relax_black(const poisson_level *level, ffx_range rows)
{
    relax(level, rows, BLACK);
}

/* The last RED half sweep, which puts both colours together in x. */
static void finish(const poisson_level *level, ffx_range rows)
{
    const half_level half = half_of(level, RED);
    quad *const x = (quad *)level->x;
    for (size_t row = rows.begin; row < rows.end; row++) {
        const bool odd = is_odd(&half.rows[row], RED);
        const quad red = settle(half, row, odd, pull(half, row, odd)), black = half.other[row];
        const quad first = odd ? black : red, second = odd ? red : black;
        x[2 * row] = __builtin_shufflevector(first, second, 0, 4, 1, 5);
        x[2 * row + 1] = __builtin_shufflevector(first, second, 2, 6, 3, 7);
    }
}

/* After one sweep from zero the BLACK equations hold, and the RED ones lack only their pull. */
static void restrict_residual(const poisson_level *coarse, ffx_range rows)
{
    const poisson_level *fine = coarse - 1;
    const half_level half = half_of(fine, RED);
    for (size_t row = rows.begin; row < rows.end; row++) {
        for (size_t x = 0; x < 2; x++) {
            quad sum = {0};
            FFX_UNROLL
            for (size_t yz = 0; yz < 4; yz++) {
                const size_t child = coarse->children[row][x + 2 * yz];
                if (child)
                    sum += pull(half, child, (yz + yz / 2) % 2);
            }
            quad_store(coarse->b + row * ROW + 4 * x, sum);
        }
    }
}

/* Adds the coarse result to the RED cells. The next half sweep replaces the BLACK ones. */
static void prolong(const poisson_level *coarse, ffx_range rows)
{
    const poisson_level *fine = coarse - 1;
    quad *const red = (quad *)fine->guess[RED];
    for (size_t row = rows.begin; row < rows.end; row++) {
        const uint32_t *children = coarse->children[row];
        const quad results[2] = {quad_load(coarse->x + row * ROW),
                                 quad_load(coarse->x + row * ROW + 4)};
        FFX_UNROLL
        for (size_t n = 0; n < 8; n++)
            if (children[n])
                red[children[n]] += results[n % 2];
    }
}

/* Shares a level's rows among the threads. Small levels do without a team, even one of one. */
static void run(int threads, void (*pass)(const poisson_level *, ffx_range),
                const poisson_level *level)
{
    const size_t rows = level->rows.end - 1, shares = (size_t)threads;
    if (threads == 1) {
        pass(level, (ffx_range){1, 1 + rows});
        return;
    }
    FFX_PARALLEL(threads)
#pragma omp for schedule(static) nowait
    for (size_t share = 0; share < shares; share++)
        pass(level, (ffx_range){1 + rows * share / shares, 1 + rows * (share + 1) / shares});
}

/* The way up mirrors the way down, which keeps the cycle symmetric as conjugate gradients need.
 * The level's result ends in its x. */
static void cycle(const ffx_poisson *poisson, const poisson_level *level)
{
    const int threads = ffx_threads_for(poisson->context, level->rows.end);
    run(threads, start, level);
    run(threads, relax_black, level);
    if (level + 1 < poisson->levels + poisson->level_count) {
        run(threads, restrict_residual, level + 1);
        cycle(poisson, level + 1);
        run(threads, prolong, level + 1);
        run(threads, relax_black, level);
    } else {
        for (int sweep = 1; sweep < COARSEST_SWEEPS; sweep++) {
            relax(level, (ffx_range){1, level->rows.end}, RED);
            relax_black(level, (ffx_range){1, level->rows.end});
        }
    }
    run(threads, finish, level);
}

void FFX_KERNEL(ffx_poisson_cycle)(ffx_poisson *poisson)
{
    ffx_poisson_restrict_to_parents(poisson);
    cycle(poisson, poisson->levels);
    ffx_poisson_prolong_from_parents(poisson);
}
