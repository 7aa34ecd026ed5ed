/* The pressure equation on a sparse grid. For each node c, with n its neighbours in the liquid,
 *
 *     dirichlet_c x_c + sum_n a_cn (x_c - x_n) = b_c.
 *
 * The a are the off-diagonal coefficients. `dirichlet` is the part of the diagonal that comes from
 * neighbours whose x is 0, as at the free surface.
 *
 * It is solved by conjugate gradients with a multigrid preconditioner, or by Gauss-Seidel. The
 * V-cycle merges 2 x 2 x 2 cells by summing their equations, so cut cells, thin walls and the
 * surface need no geometry on coarse levels (Braess 1995, "Towards algebraic multigrid for elliptic
 * problems of second order"; Shao, Huang and Michels 2022 for liquids). */
#ifndef FFX_GRID_MULTIGRID_POISSON_H
#define FFX_GRID_MULTIGRID_POISSON_H

#include "exec/dispatch.h"
#include "grid/rows.h"

enum {
    MAX_LEVELS = 12
};

/* The equations of a row's four red or four black cells, packed for the smoother. */
typedef struct poisson_half_row {
    float off_diagonal[3][ROW / 2]; /* By axis: the coefficients to the LOWER neighbours. */
    float inverse_diagonal[ROW / 2];
} poisson_half_row;

typedef struct poisson_level {
    ffx_rows rows;
    union {
        struct {
            float *off_diagonal[3]; /* By axis: the coefficient to the LOWER neighbour. */
            float *dirichlet, *inverse_diagonal;
            /* The V-cycle's result and right-hand side. On the finest level, b is the residual. */
            float *x, *b;
        };
        float *fields[7];
    };
    poisson_half_row *equations[2]; /* By colour, red or black. Only for multigrid. */
    float (*guess[2])[ROW / 2];     /* The smoother's x, by colour. */
    uint32_t (*children)[8];        /* Per row, the finer rows that it merges: x + 2 y + 4 z. */
} poisson_level;

/* A pure-Neumann region: liquid that touches no free surface. */
typedef struct poisson_region {
    double sum, cells;
    /* Set by the caller if the options' extra term resists a change of the region's volume.
     * Otherwise its pressure is fixed only up to a constant, and a solve removes the mean of
     * its b. */
    bool can_change_volume;
} poisson_region;

typedef struct poisson_regions {
    uint32_t *of_cell; /* Each cell's region, from 1 up, or 0. Valid if count > 0. */
    size_t count;
    poisson_region *items;
    /* By row, a bit for each cell whose coefficient is not 0. `any_upper` is for the coefficients
     * to the UPPER neighbours, and `liquid` for any coefficient. */
    struct poisson_row_bits {
        uint8_t off_diagonal[3], any_upper, dirichlet, liquid;
    } * bits;
} poisson_regions;

/* An off-diagonal coefficient outside the 7-point stencil. At least one of its unknowns lies in an
 * appended row. */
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
    /* By appended unknown: a regular unknown nearby whose coarse correction it shares, or 0. */
    struct poisson_parent {
        uint32_t unknown;
        float strength, saved;
    } * parents;
} ffx_poisson;

typedef struct poisson_options {
    /* A solve stops when the largest |residual| is at most `residual`, and has also shrunk by the
     * factor `reduction` or is down to `noise_floor`. */
    float residual, reduction, noise_floor;
    int max_iterations;
    float over_relaxation; /* The SOR factor of the Gauss-Seidel sweeps. */
    /* Continues from the last solution, until `residual` is reached. Multigrid first adds the
     * finest level's x to the solution, so the caller must set that. */
    bool resume;
    /* Multigrid only, and may be NULL. Called once, when the residual has shrunk by the factor
     * `interrupt_at`. It ends the solve by returning true, and may write the finest level's x. */
    bool (*interrupt)(void *user);
    float interrupt_at;
    /* Multigrid only, and may be NULL. A further symmetric term T of the matrix: adds T x to
     * `product`, and returns x . T x. */
    double (*extra_term)(void *user, const float *x, float *product);
    void *user;
} poisson_options;

typedef struct poisson_result {
    int iterations;
    float residual; /* Not finite if the solve broke down. */
    float target;   /* The residual that the solve had to reach. */
    bool converged, interrupted;
} poisson_result;

/* The caller builds levels[0].rows, calls ffx_poisson_reserve, fills in that level's coefficients
 * and the entries, and calls ffx_poisson_prepare. Then for each solve it fills in levels[0].b,
 * which is consumed, and reads `solution`. */
ffx_status ffx_poisson_reserve(ffx_poisson *poisson);
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_poisson_prepare, (ffx_poisson * poisson, bool multigrid));
FFX_DECLARE_SIMD_FUNCTION(poisson_result, ffx_poisson_solve,
                          (ffx_poisson * poisson, poisson_options options));
/* Rebuilds the preconditioner after a change of `dirichlet` or of the entries' values. To resume a
 * multigrid solve, also subtract that change times the solution from b. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_poisson_update, (ffx_poisson * poisson));
/* Labels each unknown of a prepared equation with its connected component, from 1 up, or 0. Returns
 * the number of components. */
size_t ffx_poisson_label_components(const ffx_poisson *poisson, uint32_t *labels);
void ffx_poisson_free(ffx_poisson *poisson);

/* Internal to the solver. */

/* Lays out the next coarser level, and sets its `children`. */
ffx_status ffx_poisson_coarsen(ffx_context *context, const poisson_level *fine,
                               poisson_level *coarse);
/* Applies the preconditioner to levels[0].b, into levels[0].x. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_poisson_cycle, (ffx_poisson * poisson));
/* Finds the pure-Neumann regions from regions.bits and the entries. */
ffx_status ffx_poisson_find_regions(ffx_poisson *poisson);
/* Makes b compatible: removes its mean in each pure-Neumann region of fixed volume. */
void ffx_poisson_remove_region_means(ffx_poisson *poisson, bool has_extra_term);

/* entries.c. Sets `parents`. */
ffx_status ffx_poisson_choose_parents(ffx_poisson *poisson);
/* Adds the entries to the finest level's `inverse_diagonal`, which must hold the stencil's part. */
void ffx_poisson_add_entries_to_diagonal(ffx_poisson *poisson);
/* Adds the entries' part of A x to `product`, and returns that of x . A x. */
double ffx_poisson_apply_entries(const ffx_poisson *poisson, const float *x, float *product);
/* Before a V-cycle: adds the residual of each appended unknown to its parent's. */
void ffx_poisson_restrict_to_parents(ffx_poisson *poisson);
/* After a V-cycle: restores the parents' residuals, and adds each parent's correction to its
 * appended unknowns. */
void ffx_poisson_prolong_from_parents(ffx_poisson *poisson);

#endif
