/* What SPH keeps in buffers, and passes to every kernel. The device compiles this too. */
#ifndef FFX_SPH_SPH_LAYOUT_H
#define FFX_SPH_SPH_LAYOUT_H

#include "particles/columns.h"
#include "sph/model_math.h"
#include "sph/solids/contact.h"

enum {
    FFX_LIST_TILE = 32 /* Particles whose neighbour lists are interleaved. */
};

typedef struct ffx_sph_columns {
    uint32_t count, stride;
    uint32_t list_capacity;
    uint32_t density, pressure, target_density, previous_pressure,
        roughness; /* Columns; see sph/liquid.h. */
    float dt;
} ffx_sph_columns;

/* Where ffx_sph_report has what. */
enum {
    FFX_SUM_PRESSURE,
    FFX_SUM_PRESSURE2,
    FFX_SUM_SPEED2,
    FFX_SUM_IN_CONTACT,
    FFX_LIQUID_SUMS,
    FFX_PEAK_BOUNDS = 0,
    FFX_PEAK_SPEED2 = 6,
    FFX_LIQUID_PEAKS,
};

/* When particles are kept out of colliders. */
enum {
    FFX_AFTER_ADVECTION,
    FFX_AFTER_CCD,
    FFX_BEFORE_STEP
};

/* What a substep tells the host. It is zeroed at the start of each. */
typedef struct ffx_sph_report {
    /* Of the liquid as it is at the end. */
    ffx_exact_sum sums[FFX_LIQUID_SUMS];
    ffx_peak peaks[FFX_LIQUID_PEAKS];

    uint32_t may_coincide; /* Some particles may lie in one place. */
    ffx_peak motion[2];    /* The squares of the highest speed and of the longest move. */
    ffx_peak shifts[2];    /* The longest corrections by colliders, before and after the cloth's. */
} ffx_sph_report;

#endif
