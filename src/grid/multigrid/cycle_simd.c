/* The multigrid preconditioner: the coarse equations, and the V-cycle with red-black smoothing. */
#include "grid/multigrid/poisson_wide.h"

#include "core/memory.h"

/* Summed equations are twice as stiff as a discretisation on the coarse grid. This factor undoes
 * most of that. */
static const float COARSE_STIFFNESS = 0.55f;
static const int COARSEST_SWEEPS = 4;

/* Runs a loop over a level's rows, with the level as its job. `work` counts fine rows. */
static void for_rows(const ffx_poisson *poisson, const poisson_level *level, size_t work,
                     void (*body)(const void *level, ffx_range rows))
{
    ffx_parallel_for(poisson->context, 1, level->rows.end, work, body, level);
}

/* Sets `regions.bits`. */
static void find_nonzeros(const void *job, ffx_range rows)
{
    const ffx_poisson *poisson = job;
    struct poisson_row_bits *bits = poisson->regions.bits;
    const stencil a = stencil_of(poisson->levels);
    for (size_t row = rows.begin; row < rows.end; row++) {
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

static void invert_diagonal(const void *job, ffx_range rows)
{
    const poisson_level *level = job;
    const stencil a = stencil_of(level);
    for (size_t row = rows.begin; row < rows.end; row++) {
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

/* Sums a fine row's cells in pairs, for the four coarse cells over it. */
FFX_INLINE quad merge_pairs(const float row[ROW])
{
    return every_other(row, false) + every_other(row, true);
}

static void split_by_colour(const void *job, ffx_range rows)
{
    const poisson_level *level = job;
    const stencil a = stencil_of(level);
    for (size_t row = rows.begin; row < rows.end; row++) {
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
}

/* Sums a coarse level's equations from those of the level before it. */
static void merge_equations(const void *job, ffx_range rows)
{
    const poisson_level *coarse = job, *fine = coarse - 1;
    for (size_t row = rows.begin; row < rows.end; row++) {
        for (size_t half = 0; half < 2; half++) {
            quad off_diagonal[3] = {0}, dirichlet = {0};
            FFX_UNROLL
            for (size_t yz = 0; yz < 4; yz++) { /* Only the coarse cell's outer faces count. */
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

ffx_status FFX_SIMD_FUNCTION(ffx_poisson_update)(ffx_poisson *poisson)
{
    ffx_context *context = poisson->context;
    poisson_level *levels = poisson->levels;
    ffx_parallel_for(context, 1, levels->rows.end, levels->rows.end, find_nonzeros, poisson);
    FFX_TRY(ffx_poisson_find_regions(poisson));
    for_rows(poisson, levels, levels->rows.end, invert_diagonal);
    FFX_TRY(ffx_poisson_choose_parents(poisson));
    ffx_poisson_add_entries_to_diagonal(poisson);
    poisson_level *const end = levels + poisson->level_count;
    for (const poisson_level *level = levels + 1; level < end; level++) {
        for_rows(poisson, level, 4 * level->rows.end, merge_equations);
        for_rows(poisson, level, level->rows.end, invert_diagonal);
    }
    for (poisson_level *level = levels; poisson->multigrid && level < end; level++) {
        for (int colour = RED; colour <= BLACK; colour++) {
            FFX_TRY(FFX_RESERVE(context, level->equations[colour], level->rows.end));
            FFX_TRY(FFX_RESERVE(context, level->guess[colour], level->rows.end));
        }
        for_rows(poisson, level, level->rows.end, split_by_colour);
    }
    return FFX_OK;
}

ffx_status FFX_SIMD_FUNCTION(ffx_poisson_prepare)(ffx_poisson *poisson, bool multigrid)
{
    poisson_level *level = poisson->levels;
    for (; multigrid && level->rows.regular_end > 3 && level + 1 < poisson->levels + MAX_LEVELS;
         level++)
        FFX_TRY(ffx_poisson_coarsen(poisson->context, level, level + 1));
    poisson->level_count = (int)(level - poisson->levels) + 1;
    poisson->multigrid = multigrid;
    return FFX_SIMD_FUNCTION(ffx_poisson_update)(poisson);
}

/* A level's cells of one colour, whose neighbours all have the other. It is passed by value, so
 * that loops keep the pointers in registers. */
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

/* Each cell's sum of off-diagonal coefficient times neighbour. */
FFX_INLINE quad neighbour_sum(half_level half, size_t row, bool odd)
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

/* The values that satisfy the cells' equations, given neighbour_sum. */
FFX_INLINE quad solve_cells(half_level half, size_t row, bool odd, quad neighbours)
{
    return (every_other(half.b + row * ROW, odd) + neighbours) *
           quad_load(half.equations[row].inverse_diagonal);
}

/* The RED half sweep from a zero guess. */
static void relax_red_from_zero(const void *level, ffx_range rows)
{
    const half_level half = half_of(level, RED);
    for (size_t row = rows.begin; row < rows.end; row++)
        half.own[row] = solve_cells(half, row, is_odd(&half.rows[row], RED), (quad){0});
}

FFX_INLINE void relax(const poisson_level *level, ffx_range rows, int colour)
{
    const half_level half = half_of(level, colour);
    for (size_t row = rows.begin; row < rows.end; row++) {
        const bool odd = is_odd(&half.rows[row], colour);
        half.own[row] = solve_cells(half, row, odd, neighbour_sum(half, row, odd));
    }
}

static void relax_black(const void *level, ffx_range rows)
{
    relax(level, rows, BLACK);
}

/* The last RED half sweep, which puts both colours together in x. */
static void relax_red_into_x(const void *job, ffx_range rows)
{
    const poisson_level *level = job;
    const half_level half = half_of(level, RED);
    quad *const x = (quad *)level->x;
    for (size_t row = rows.begin; row < rows.end; row++) {
        const bool odd = is_odd(&half.rows[row], RED);
        const quad red = solve_cells(half, row, odd, neighbour_sum(half, row, odd)),
                   black = half.other[row];
        const quad first = odd ? black : red, second = odd ? red : black;
        x[2 * row] = __builtin_shufflevector(first, second, 0, 4, 1, 5);
        x[2 * row + 1] = __builtin_shufflevector(first, second, 2, 6, 3, 7);
    }
}

/* Sets a coarse level's b. After one sweep from zero, the fine residual is 0 in the BLACK cells and
 * neighbour_sum in the RED ones. */
static void restrict_residual(const void *job, ffx_range rows)
{
    const poisson_level *coarse = job, *fine = coarse - 1;
    const half_level half = half_of(fine, RED);
    for (size_t row = rows.begin; row < rows.end; row++) {
        for (size_t x = 0; x < 2; x++) {
            quad sum = {0};
            FFX_UNROLL
            for (size_t yz = 0; yz < 4; yz++) {
                const size_t child = coarse->children[row][x + 2 * yz];
                if (child)
                    sum += neighbour_sum(half, child, (yz + yz / 2) % 2);
            }
            quad_store(coarse->b + row * ROW + 4 * x, sum);
        }
    }
}

/* Adds the coarse result to the RED cells. The next half sweep replaces the BLACK ones. */
static void prolong(const void *job, ffx_range rows)
{
    const poisson_level *coarse = job, *fine = coarse - 1;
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

/* One V-cycle from the level's b into its x. Post-smoothing mirrors pre-smoothing, which keeps the
 * preconditioner symmetric, as conjugate gradients require. */
static void cycle(const ffx_poisson *poisson, const poisson_level *level)
{
    const size_t work = level->rows.end;
    for_rows(poisson, level, work, relax_red_from_zero);
    for_rows(poisson, level, work, relax_black);
    if (level + 1 < poisson->levels + poisson->level_count) {
        for_rows(poisson, level + 1, work, restrict_residual);
        cycle(poisson, level + 1);
        for_rows(poisson, level + 1, work, prolong);
        for_rows(poisson, level, work, relax_black);
    } else {
        for (int sweep = 1; sweep < COARSEST_SWEEPS; sweep++) {
            relax(level, (ffx_range){1, level->rows.end}, RED);
            relax_black(level, (ffx_range){1, level->rows.end});
        }
    }
    for_rows(poisson, level, work, relax_red_into_x);
}

void FFX_SIMD_FUNCTION(ffx_poisson_cycle)(ffx_poisson *poisson)
{
    ffx_poisson_restrict_to_parents(poisson);
    cycle(poisson, poisson->levels);
    ffx_poisson_prolong_from_parents(poisson);
}
