/* What the viscosity solve keeps in buffers. The device compiles this too. */
#ifndef FFX_SPH_VISCOSITY_LAYOUT_H
#define FFX_SPH_VISCOSITY_LAYOUT_H

#include "exec/device/records.h"

enum {
    FFX_SCREW_PARTS = 6,
    FFX_SPREAD_PARTS = 10 /* The sums of w, of w x, and of w times xx, yy, zz, yz, zx and xy. */
};

/* A rigid motion. */
typedef struct ffx_rigid {
    ffx_vec3 linear, angular;
} ffx_rigid;

#define FFX_NO_ROUND 0xffffffffu

typedef struct ffx_spread_sums {
    ffx_exact_sum parts[FFX_SPREAD_PARTS];
} ffx_spread_sums;

/* An ffx_sph_dragged. Without mass its yield is 0. */
typedef struct ffx_yielding {
    ffx_vec3 pivot;
    float yield[FFX_SCREW_PARTS][FFX_SCREW_PARTS], motion[FFX_SCREW_PARTS];
} ffx_yielding;

/* The first two of each round's sums come from `multiply`, and the others from `advance`. */
enum {
    FFX_SUM_CURVATURE,
    FFX_SUM_DESCENT,
    FFX_SUM_RESIDUAL2,
    FFX_SUM_CHANGE2,
    FFX_ROUND_SUMS
};

/* What the host reads after a batch of rounds. */
typedef struct ffx_viscous_outcome {
    uint32_t finished; /* Rounds. */
    uint32_t stopped, balanced;
    /* Once it has stopped: the spread of 1 + grip, and the residual's load, about particle 0. */
    ffx_exact_sum whole[FFX_SPREAD_PARTS + FFX_SCREW_PARTS];
} ffx_viscous_outcome;

/* The state of a solve, zeroed at its start. A launch never reads what it writes here, so even and
 * odd rounds have their own sums. */
typedef struct ffx_viscous_board {
    ffx_viscous_outcome outcome;
    uint32_t begun;     /* Rounds. */
    float residual2[2]; /* At the start of the round. */
    ffx_exact_sum sums[2][FFX_ROUND_SUMS];
} ffx_viscous_board;

#endif
