/* The coarse equations, and the V-cycle over them. */
#include "flip/poisson_wide.h"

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
            own.anchored |= wide_bits(row_load(a.anchor, row, part) > 0) << part;
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                own.link[axis] |= wide_bits(stencil_link(a, row, part, axis, LOWER) > 0) << part;
                own.liquid |= wide_bits(stencil_link(a, row, part, axis, UPPER) > 0) << part;
            }
        }
        own.liquid |= own.anchored | own.link[0] | own.link[1] | own.link[2];
        bits[row] = own;
    }
}

static void invert_diagonal(const ffx_context *context, poisson_level *level)
{
    const stencil a = stencil_of(level);
    FFX_PARALLEL_FOR(context, level->rows.end, firstprivate(a))
    for (size_t row = 1; row < level->rows.end; row++) {
        FOR_PARTS (part) {
            wide diagonal = row_load(a.anchor, row, part);
            FFX_UNROLL
            for (int n = 0; n < 6; n++)
                diagonal += stencil_link(a, row, part, n / 2, n % 2);
            row_store(level->inverse_diagonal, row, part, wide_keep(diagonal > 0, 1 / diagonal));
        }
    }
}

/* The four coarse cells over one fine row: even * its even cells + odd * its odd ones. */
FFX_INLINE quad merge_pairs(const float row[ROW], float even, float odd)
{
    const quad low = quad_load(row), high = quad_load(row + 4);
    return even * __builtin_shufflevector(low, high, 0, 2, 4, 6) +
           odd * __builtin_shufflevector(low, high, 1, 3, 5, 7);
}

static void merge_equations(const ffx_context *context, const poisson_level *fine,
                            poisson_level *coarse)
{
    FFX_PARALLEL_FOR(context, 4 * coarse->rows.end)
    for (size_t row = 1; row < coarse->rows.end; row++) {
        for (size_t half = 0; half < 2; half++) {
            quad link[3] = {0}, anchor = {0};
            FFX_UNROLL
            for (size_t yz = 0; yz < 4; yz++) { /* Only links that leave the coarse cell count. */
                const size_t child = (size_t)coarse->children[row][half + 2 * yz] * ROW;
                anchor += merge_pairs(fine->anchor + child, 1, 1);
                link[0] += merge_pairs(fine->link[0] + child, 1, 0);
                if (yz % 2 == 0)
                    link[1] += merge_pairs(fine->link[1] + child, 1, 1);
                if (yz / 2 == 0)
                    link[2] += merge_pairs(fine->link[2] + child, 1, 1);
            }
            quad_store(coarse->anchor + row * ROW + 4 * half, COARSE_STIFFNESS * anchor);
            for (int axis = 0; axis < 3; axis++)
                quad_store(coarse->link[axis] + row * ROW + 4 * half,
                           COARSE_STIFFNESS * link[axis]);
        }
    }
}

ffx_status FFX_KERNEL(ffx_poisson_prepare)(flip_poisson *poisson, bool multigrid)
{
    ffx_context *context = poisson->context;
    poisson_level *level = poisson->levels;
    note_bits(context, level, poisson->seals.bits);
    FFX_TRY(ffx_poisson_find_seals(poisson));
    invert_diagonal(context, level);
    for (; multigrid && level->rows.end > 3 && level + 1 < poisson->levels + MAX_LEVELS; level++) {
        FFX_TRY(ffx_poisson_coarsen(context, level, level + 1));
        merge_equations(context, level, level + 1);
        invert_diagonal(context, level + 1);
    }
    poisson->level_count = (int)(level - poisson->levels) + 1;
    return FFX_OK;
}

static void relax(const ffx_context *context, poisson_level *level, int colour)
{
    if (colour == BLACK)
        stencil_relax(context, level, level->x, level->spare, BLACK, 1);
    else
        stencil_relax(context, level, level->spare, level->x, RED, 1);
}

/* The RED half sweep from a zero guess. */
static void start(const ffx_context *context, poisson_level *level)
{
    float *const to = level->spare;
    const float *const b = level->b, *const inverse = level->inverse_diagonal;
    FFX_PARALLEL_FOR(context, 2 * level->rows.end)
    for (size_t at = ROW; at < level->rows.end * ROW; at += FFX_LANES)
        wide_store(to + at, wide_load(b + at) * wide_load(inverse + at));
}

static void restrict_residual(const ffx_context *context, const poisson_level *fine,
                              poisson_level *coarse)
{
    const stencil a = stencil_of(fine);
    const float *x = fine->x, *b = fine->b;
    FFX_PARALLEL_FOR(context, 2 * fine->rows.end, firstprivate(a, x, b))
    for (size_t row = 1; row < coarse->rows.end; row++) {
        for (size_t half = 0; half < 2; half++) {
            wide sum[ROW / FFX_LANES] = {0};
            for (size_t yz = 0; yz < 4; yz++) {
                const size_t child = coarse->children[row][half + 2 * yz];
                if (child == 0)
                    continue;
                FOR_PARTS (part)
                    sum[part / FFX_LANES] +=
                        row_load(b, child, part) - stencil_apply(a, x, child, part);
            }
            quad_store(coarse->b + row * ROW + 4 * half, merge_pairs((const float *)sum, 1, 1));
        }
    }
}

/* Adds the coarse result to x, into `spare`. */
static void prolong(const ffx_context *context, poisson_level *fine, const poisson_level *coarse)
{
    float *const to = fine->spare;
    const float *const x = fine->x;
    FFX_PARALLEL_FOR(context, 2 * fine->rows.end)
    for (size_t row = 1; row < coarse->rows.end; row++) {
        for (size_t n = 0; n < 8; n++) {
            const size_t at = (size_t)coarse->children[row][n] * ROW;
            if (at == 0)
                continue;
            const quad e = quad_load(coarse->spare + row * ROW + 4 * (n % 2));
            quad_store(to + at, quad_load(x + at) + __builtin_shufflevector(e, e, 0, 0, 1, 1));
            quad_store(to + at + 4,
                       quad_load(x + at + 4) + __builtin_shufflevector(e, e, 2, 2, 3, 3));
        }
    }
}

/* The way up mirrors the way down, which keeps the cycle symmetric as conjugate gradients need.
 * Each level's result ends in its `spare`. */
void FFX_KERNEL(ffx_poisson_cycle)(flip_poisson *poisson)
{
    const ffx_context *context = poisson->context;
    poisson_level *level = poisson->levels, *coarsest = level + poisson->level_count - 1;
    for (; level < coarsest; level++) {
        start(context, level);
        relax(context, level, BLACK);
        restrict_residual(context, level, level + 1);
    }
    start(context, level);
    for (int sweep = 0; sweep < COARSEST_SWEEPS; sweep++) {
        relax(context, level, BLACK);
        relax(context, level, RED);
    }
    while (level-- > poisson->levels) {
        prolong(context, level, level + 1);
        relax(context, level, BLACK);
        relax(context, level, RED);
    }
}
