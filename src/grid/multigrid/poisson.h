/* The pressure equation on a sparse grid. For each node c, with n its neighbours in the liquid,
 *
 *     dirichlet_c x_c + sum_n a_cn (x_c - x_n) = b_c.
 *
 * The a are the off-diagonal coefficients, and `dirichlet` is the diagonal's part from neighbours
 * whose x is 0, as at the free surface.
 *
 * The multigrid cycle merges 2 x 2 x 2 cells by summing their equations, so cut cells, thin walls
 * and the surface need no geometry on coarse levels (Braess 1995, "Towards algebraic multigrid for
 * elliptic problems of second order"; Shao, Huang and Michels 2022 for liquids). */
#ifndef FFX_GRID_MULTIGRID_POISSON_H
#define FFX_GRID_MULTIGRID_POISSON_H

#include "exec/dispatch.h"
#include "grid/rows.h"

enum {
    MAX_LEVELS = 12
};

/* The equations of a row's four cells of one colour on the chequerboard, as the cycle reads them.
 */
typedef struct poisson_half_row {
    float off_diagonal[3][ROW / 2]; /* To the LOWER neighbours. */
    float inverse_diagonal[ROW / 2];
} poisson_half_row;

typedef struct poisson_level {
    ffx_rows rows;
    union {
        struct {
            float *off_diagonal[3]; /* To the LOWER neighbour. */
            float *dirichlet, *inverse_diagonal;
            float *x, *b; /* Of the cycle. On the finest level b is the residual. */
        };
        float *fields[7];
    };
    poisson_half_row *equations[2]; /* By colour, like `guess`. Only for multigrid. */
    float (*guess[2])[ROW / 2];
    uint32_t (*children)[8]; /* Per row, the finer rows that it merges: x + 2 y + 4 z. */
} poisson_level;

/* A pure-Neumann region: liquid that touches no free surface. */
typedef struct poisson_region {
    double sum, cells;
    /* Set by the caller if the goal's extra term resists a change of the region's volume. Otherwise
     * its pressure is fixed only up to a constant, and a solve removes the mean of its b. */
    bool yields;
} poisson_region;

typedef struct poisson_regions {
    uint32_t *of_cell; /* Its region from 1 up, or 0. Valid if count > 0. */
    size_t count;
    poisson_region *items;
    struct poisson_row_bits {
        uint8_t off_diagonal[3], any_upper, dirichlet, liquid;
    } * bits;
} poisson_regions;

/* An off-diagonal coefficient outside the stencil. One of its unknowns lies in an appended row. */
typedef struct poisson_entry {
    uint32_t unknowns[2];
    float value;
} poisson_entry;

/* Zeroed, it is ready for use. */
typedef struct ffx_poisson {
    ffx_context *context;
    poisson_level levels[MAX_LEVELS];
    int level_count;
    bool multigrid;
    float *solution, *direction;
    poisson_regions regions;
    poisson_entry *entries;
    size_t entry_count;
    /* By appended unknown: a placed one nearby whose coarse corrections it shares, or 0. */
    struct poisson_parent {
        uint32_t unknown;
        float strength, saved;
    } * parents;
} ffx_poisson;

typedef struct poisson_goal {
    float residual;  /* Stop when no cell's exceeds this, */
    float reduction; /* and the largest has also shrunk by this factor */
    float noise;     /* or is down to this. */
    int max_iterations;
    float over_relaxation; /* Of Gauss-Seidel sweeps. */
    /* Goes on from the last solution until no cell's exceeds `residual`. Multigrid first adds
     * the finest level's x to it, which the caller sets. */
    bool resume;
    /* Multigrid only, and may be NULL: is asked once, when the residual has shrunk by `early`, and
     * ends the solve by returning true. It may write the finest level's x. */
    bool (*interrupt)(void *user);
    float early;
    /* Multigrid only, and may be NULL: a further symmetric term T of the left side. It adds T x to
     * `image` and returns x . T x. */
    double (*extra_term)(void *user, const float *x, float *image);
    void *user;
} poisson_goal;

typedef struct poisson_result {
    int iterations;
    float residual; /* Not finite if the solve broke down. */
    float target;   /* What it had to come down to. */
    bool converged, interrupted;
} poisson_result;

/* The caller builds levels[0].rows, reserves, fills in that level's coefficients and the entries,
 * and prepares. Then for each solve it fills in levels[0].b, which is consumed, and reads
 * `solution`. */
ffx_status ffx_poisson_reserve(ffx_poisson *poisson);
FFX_DECLARE_KERNEL(ffx_status, ffx_poisson_prepare, (ffx_poisson * poisson, bool multigrid));
FFX_DECLARE_KERNEL(poisson_result, ffx_poisson_solve, (ffx_poisson * poisson, poisson_goal goal));
/* Takes in changes of `dirichlet`. To resume after them, multigrid needs b less change * solution.
 */
FFX_DECLARE_KERNEL(ffx_status, ffx_poisson_update, (ffx_poisson * poisson));
/* Gives each unknown of a prepared equation its connected component from 1 up, or 0, and returns
 * their number. */
size_t ffx_poisson_label_components(const ffx_poisson *poisson, uint32_t *labels);
void ffx_poisson_free(ffx_poisson *poisson);

/* Between the files of the solver. */

/* Lays out the level above `fine`, and its children. */
ffx_status ffx_poisson_coarsen(ffx_context *context, const poisson_level *fine,
                               poisson_level *coarse);
/* Applies the preconditioner to levels[0].b, into levels[0].x. */
FFX_DECLARE_KERNEL(void, ffx_poisson_cycle, (ffx_poisson * poisson));
/* Finds the pure-Neumann regions from regions.bits and the entries. */
ffx_status ffx_poisson_find_regions(ffx_poisson *poisson);
/* Removes from b the mean of each that cannot change its volume. */
void ffx_poisson_balance_regions(ffx_poisson *poisson, bool may_yield);

/* poisson_entries.c */
ffx_status ffx_poisson_choose_parents(ffx_poisson *poisson);
/* Follows the stencil's part of the finest level's inverse_diagonal. */
void ffx_poisson_add_entries_to_diagonal(ffx_poisson *poisson);
/* Adds the entries' part of A x to `image`, and returns that of x . A x. */
double ffx_poisson_apply_entries(const ffx_poisson *poisson, const float *x, float *image);
/* These enclose a cycle: the parents take their children's residual, and pass on their result. */
void ffx_poisson_restrict_to_parents(ffx_poisson *poisson);
void ffx_poisson_prolong_from_parents(ffx_poisson *poisson);

#endif
