/* What the viscosity solve keeps in a device's buffers. The device compiles this too. */
#ifndef FFX_SPH_VISCOSITY_VISCOSITY_LAYOUT_H
#define FFX_SPH_VISCOSITY_VISCOSITY_LAYOUT_H

#include "exec/device/records.h"
#include "math/spatial_vector.h"
#include "sph/viscosity/solve_math.h"

#define FFX_NO_ITERATION 0xffffffffu

enum {
    FFX_MOMENT_PARTS = 10 /* The sums of w, of w x, and of w times xx, yy, zz, yz, zx and xy. */
};

/* An ffx_point_moments, as a device sums it. */
typedef struct ffx_moment_sums {
    ffx_exact_sum parts[FFX_MOMENT_PARTS];
} ffx_moment_sums;

/* An ffx_viscous_body in floats. Without mass its response is 0. */
typedef struct ffx_viscous_body_record {
    ffx_vec3 pivot;
    float response[FFX_SPATIAL_ENTRIES][FFX_SPATIAL_ENTRIES], motion[FFX_SPATIAL_ENTRIES];
} ffx_viscous_body_record;

/* The sums of an iteration. The first two come from `multiply`, and the others from `advance`. */
enum {
    FFX_SUM_CURVATURE,
    FFX_SUM_DESCENT,
    FFX_SUM_RESIDUAL2,
    FFX_SUM_CHANGE2,
    FFX_ITERATION_SUMS
};

/* What the host reads after a batch of iterations. */
typedef struct ffx_viscous_outcome {
    ffx_viscous_progress progress;
    /* Once stopped: the moments of 1 + drag, and the residual's momentum, both about particle 0. */
    ffx_exact_sum momentum_sums[FFX_MOMENT_PARTS + FFX_SPATIAL_ENTRIES];
} ffx_viscous_outcome;

/* The state of a solve, zeroed at its start. A launch must not read what it writes here, so even
 * and odd iterations have their own sums. */
typedef struct ffx_viscous_state {
    ffx_viscous_outcome outcome;
    uint32_t begun;     /* The number of iterations that have begun. */
    float residual2[2]; /* The squared residual as an even and an odd iteration starts. */
    ffx_exact_sum sums[2][FFX_ITERATION_SUMS];
} ffx_viscous_state;

#endif
