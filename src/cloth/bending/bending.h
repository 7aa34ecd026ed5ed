/* The cloth's resistance to bending. It is far softer than the springs, so both integrators apply
 * it as an explicit force. */
#ifndef FFX_CLOTH_BENDING_BENDING_H
#define FFX_CLOTH_BENDING_BENDING_H

#include "cloth/bending/hinges.h"
#include "cloth/bending/wrinkles.h"

/* A grid has no hinges. It measures curvature by these finite differences. */
enum {
    FFX_ALONG_ROW,
    FFX_ALONG_COLUMN,
    FFX_TWIST, /* Of the cell that begins at the vertex. */
    FFX_GRID_DIFFERENCES,
};

typedef struct ffx_bending {
    /* Of a grid, per packed vertex: stiffness over bend_stiffness, in 1/m^2. */
    float *scales[FFX_GRID_DIFFERENCES];
    /* Of a general mesh. */
    ffx_hinges hinges;
    ffx_wrinkles wrinkles;

    /* Scratch, in one allocation. A grid's arrays are interleaved, with a row of zeros on either
     * side. */
    float *scratch;
    /* The positions in the middle of the time that bending is held. A grid's are `damping_time`
     * later, which damps its bending. */
    float *predicted;
    float *grid_moments[FFX_GRID_DIFFERENCES]; /* Stiffness times difference. */
    float *bends, *moments;                    /* Per hinge. */
    float *gradients;                          /* Per hinge: a record for each vertex. */

    double eigenvalue;  /* Bounds the highest squared frequency, at unit stiffness and density. */
    float stiffness;    /* N m */
    float damping_time; /* Seconds. */
    /* The longest time for which its forces may be held, in seconds. */
    double longest_hold;
} ffx_bending;

/* `area` is each vertex's, in m^2. */
ffx_status ffx_bending_build(ffx_context *context, ffx_bending *bending, const ffx_mesh *mesh,
                             const ffx_cloth_topology *topology, const ffx_springs *springs,
                             const float *area);

/* Sets the stiffness, softened if need be for substeps of `wanted` seconds (or 0), and returns the
 * longest substep in which bending alone is stable. */
double ffx_bending_tune(ffx_bending *bending, const ffx_cloth_config *config, double wanted);

/* Sets the cloth's packed delta_v to its load_delta_v, plus what bending adds in a substep of
 * `length` seconds. Bending is measured where the packed velocities take the vertices in `ahead`
 * seconds. It also sets how far wrinkles shorten the springs until the next call. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_cloth_bend,
                          (const ffx_cloth *cloth, float ahead, float length));

void ffx_bending_free(ffx_bending *bending);

#endif
