/* What SPH keeps in a device's buffers, and passes to its kernels. The device compiles this too. */
#ifndef FFX_SPH_SPH_LAYOUT_H
#define FFX_SPH_SPH_LAYOUT_H

#include "particles/columns.h"
#include "sph/model_math.h"
#include "sph/solids/contact.h"

enum {
    FFX_UNPAIRED_SUMS = 6,
    FFX_LIST_TILE = 32 /* Particles whose neighbour lists are interleaved. */
};

/* The layout of the particles and their neighbour lists, and the substep. */
typedef struct ffx_sph_columns {
    uint32_t count, stride;
    uint32_t list_capacity;
    /* The columns of the attributes in ffx_sph_liquid. */
    uint32_t density, pressure, target_density, previous_pressure;
    float dt;
} ffx_sph_columns;

/* Indices into the `sums` and `maxima` of ffx_sph_report. */
enum {
    FFX_SUM_PRESSURE,
    FFX_SUM_PRESSURE2,
    FFX_SUM_SPEED2,
    FFX_SUM_VOLUME, /* Of 1 / density. */
    FFX_SUM_IN_CONTACT,
    FFX_LIQUID_SUMS,
    FFX_MAXIMUM_BOUNDS = 0,
    FFX_MAXIMUM_SPEED2 = 6,
    FFX_LIQUID_MAXIMA,
};

/* When particles are moved out of colliders: the `pass` argument of the kernel `confine`. */
enum {
    FFX_AFTER_ADVECTION,
    FFX_AFTER_CCD,
    FFX_BEFORE_STEP
};

/* What a substep tells the host. It is zeroed at the start of each. */
typedef struct ffx_sph_report {
    /* Sums and maxima over the particles at the end of the substep. */
    ffx_exact_sum sums[FFX_LIQUID_SUMS];
    ffx_ordered_float maxima[FFX_LIQUID_MAXIMA];

    uint32_t sides;              /* The sides_of all contact lists together. */
    uint32_t may_coincide;       /* Some particles may lie in one place. */
    ffx_ordered_float motion[2]; /* The squares of the highest speed and of the longest move. */
    /* The longest corrections by colliders, in metres: after advection, and after CCD. */
    ffx_ordered_float shifts[2];
} ffx_sph_report;

#endif
