/* What SPH keeps in buffers, and passes to every kernel. The device compiles this too. */
#ifndef FFX_SPH_LAYOUT_H
#define FFX_SPH_LAYOUT_H

#include "particles/columns.h"
#include "sph/contact.h"
#include "sph/numbers.h"

enum {
    FFX_LIST_TILE = 32 /* Particles whose neighbour lists are interleaved. */
};

typedef struct ffx_liquid {
    uint32_t count, stride;
    uint32_t list_capacity;
    uint32_t density, pressure, unloaded, memory, wear; /* Columns; see sph/liquid.h. */
    float dt;
} ffx_liquid;

/* Where ffx_sph_report has what. */
enum {
    FFX_SUM_PRESSURE,
    FFX_SUM_PRESSURE2,
    FFX_SUM_SPEED2,
    FFX_SUM_ASHORE,
    FFX_LIQUID_SUMS,
    FFX_PEAK_BOUNDS = 0,
    FFX_PEAK_SPEED2 = 6,
    FFX_LIQUID_PEAKS,
};

/* When particles are kept out of colliders. */
enum {
    FFX_AFTER_DRIFT,
    FFX_AFTER_CLOTH,
    FFX_BEFORE_STEP
};

/* What a substep tells the host. It is zeroed at the start of each. */
typedef struct ffx_sph_report {
    /* Of the liquid as it is at the end. */
    ffx_exact_sum sums[FFX_LIQUID_SUMS];
    ffx_peak peaks[FFX_LIQUID_PEAKS];

    uint32_t crowded;   /* Some particles may lie in one place. */
    ffx_peak drift[2];  /* The squares of the highest speed and of the longest move. */
    ffx_peak shifts[2]; /* The longest corrections by colliders, before and after the cloth's. */
} ffx_sph_report;

/* The state of one of DFSPH's solves. */
typedef struct ffx_dfsph_solve {
    uint32_t iterations; /* Completed. */
    uint32_t stopped;
    uint32_t
        content; /* The density was right before the first iteration, so is not measured again. */
    float swell;
    float error, removable;
} ffx_dfsph_solve;

enum {
    FFX_SUM_ERROR,
    FFX_SUM_REMOVABLE,
    FFX_SUM_ALONG_WARM,
    FFX_RESIDUAL_SUMS
};

typedef struct ffx_dfsph_board {
    ffx_dfsph_solve solve;
    ffx_exact_sum residual[FFX_RESIDUAL_SUMS];
    ffx_exact_sum warm_stiffness;
    ffx_exact_sum excess_at_bodies; /* Of the compression at their contacts over its tolerance. */
} ffx_dfsph_board;

/* The settings of a solve. */
typedef struct ffx_dfsph_rules {
    uint32_t of_density; /* Or else of the divergence. */
    uint32_t with_bodies;
    uint32_t min_iterations, max_iterations;
    float aim, max_impulse, max_swell;
} ffx_dfsph_rules;

#endif
