/* The pressure equation on a sparse grid. For each cell c, with n its six neighbours,
 *
 *     anchor_c x_c + sum_n link_cn (x_c - x_n) = b_c.
 *
 * Links join liquid cells, and an anchor ties a cell to the free surface, where x is 0.
 *
 * The multigrid cycle merges 2 x 2 x 2 cells by summing their equations, so cut cells, thin walls
 * and the surface need no geometry on coarse levels (Braess 1995, "Towards algebraic multigrid for
 * elliptic problems of second order"; Shao, Huang and Michels 2022 for liquids). */
#ifndef FFX_FLIP_POISSON_H
#define FFX_FLIP_POISSON_H

#include "core/dispatch.h"
#include "flip/rows.h"

enum {
    MAX_LEVELS = 12
};

/* The equations of a row's four cells of one colour on the chequerboard, as the cycle reads them.
 */
typedef struct poisson_half_row {
    float link[3][ROW / 2]; /* To the LOWER neighbours. */
    float inverse_diagonal[ROW / 2];
} poisson_half_row;

typedef struct poisson_level {
    flip_rows rows;
    union {
        struct {
            float *link[3]; /* To the LOWER neighbour. */
            float *anchor, *inverse_diagonal;
            float *x, *b; /* Of the cycle. On the finest level b is the residual. */
        };
        float *fields[7];
    };
    poisson_half_row *equations[2]; /* By colour, like `guess`. Only for multigrid. */
    float (*guess[2])[ROW / 2];
    uint32_t (*children)[8]; /* Per row, the finer rows that it merges: x + 2 y + 4 z. */
} poisson_level;

/* Regions that touch no free surface, whose pressure is fixed only up to a constant. */
typedef struct poisson_seals {
    uint32_t *region; /* Per cell: its sealed region from 1 up, or 0. Valid if count > 0. */
    size_t count;
    struct poisson_total {
        double sum, cells;
    } * totals;
    struct poisson_row_bits {
        uint8_t link[3], any_upper_link, anchored, liquid;
    } * bits;
} poisson_seals;

/* Zeroed, it is ready for use. */
typedef struct flip_poisson {
    ffx_context *context;
    poisson_level levels[MAX_LEVELS];
    int level_count;
    float *solution, *direction;
    poisson_seals seals;
} flip_poisson;

typedef struct poisson_goal {
    float residual;  /* Stop when no cell's exceeds this, */
    float reduction; /* and the largest has also shrunk by this factor */
    float noise;     /* or is down to this. */
    int max_iterations;
    float over_relaxation; /* Of Gauss-Seidel sweeps; 0 chooses multigrid. */
    /* Multigrid only, and may be NULL: a further symmetric term T of the left side. It adds T x to
     * `image` and returns x . T x. */
    double (*extra_term)(void *user, const float *x, float *image);
    void *user;
} poisson_goal;

typedef struct poisson_result {
    int iterations;
    float residual; /* Not finite if the solve broke down. */
    bool converged;
} poisson_result;

/* The caller builds levels[0].rows, reserves, fills in that level's links and anchors, and
 * prepares. Then for each solve it fills in levels[0].b, which is consumed, and reads `solution`.
 */
ffx_status ffx_poisson_reserve(flip_poisson *poisson);
FFX_DECLARE_KERNEL(ffx_status, ffx_poisson_prepare, (flip_poisson * poisson, bool multigrid));
FFX_DECLARE_KERNEL(poisson_result, ffx_poisson_solve, (flip_poisson * poisson, poisson_goal goal));
void ffx_poisson_free(flip_poisson *poisson);

/* Between the files of the solver. */

/* Lays out the level above `fine`, and its children. */
ffx_status ffx_poisson_coarsen(ffx_context *context, const poisson_level *fine,
                               poisson_level *coarse);
/* Applies the preconditioner to levels[0].b, into levels[0].x. */
FFX_DECLARE_KERNEL(void, ffx_poisson_cycle, (flip_poisson * poisson));
/* Finds the sealed regions from seals.bits, and anchors one cell of each. */
ffx_status ffx_poisson_find_seals(flip_poisson *poisson);
/* A sealed region cannot change its volume: removes its mean from b. */
void ffx_poisson_balance_seals(flip_poisson *poisson);

#endif
