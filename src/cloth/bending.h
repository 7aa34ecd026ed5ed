/* The cloth's resistance to bending. It is soft beside the springs, so it is worked out with the
 * other loads, once for each run of substeps. */
#ifndef FFX_CLOTH_BENDING_H
#define FFX_CLOTH_BENDING_H

#include "cloth/topology.h"

/* Two triangles that share an edge. Its kink is the weighted sum of their four vertices: the gap
 * between that edge and the line through the other two. The weights add up to 0. */
typedef struct ffx_hinge {
    uint32_t vertex[4];
    float weight[4];
    float rest_kink; /* m */
    float share;     /* Its stiffness over bend_stiffness, in 1/m^2. */
} ffx_hinge;

typedef struct ffx_bending {
    /* A grid has no hinges. Its kinks are second differences along its rows and columns. */
    size_t columns, rows;
    float grid_share[2];

    ffx_hinge *hinges;
    size_t hinge_count;
    ffx_sort corners; /* At each vertex: 4 h + k for vertex k of hinge h. */

    /* Scratch: records of the force that opens each kink. A grid has two sets, with margins. */
    float *moments;

    double agility;     /* Bounds the square of the fastest mode, at unit stiffness and density. */
    float stiffness;    /* N m */
    float relaxation;   /* Seconds: damping over stiffness. */
    double longest_run; /* Seconds for which its forces may be held. */
} ffx_bending;

/* `area` is each vertex's. */
ffx_status ffx_bending_build(ffx_context *context, ffx_bending *bending, const ffx_mesh *mesh,
                             const ffx_cloth_topology *topology, const float *area);

/* Softens it if need be, so that runs may last `wanted` seconds (or 0). */
void ffx_bending_tune(ffx_bending *bending, const ffx_cloth_config *config, double wanted);

void ffx_bending_free(ffx_bending *bending);

#endif
