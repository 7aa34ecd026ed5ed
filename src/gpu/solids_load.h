/* What kernels have given one collider. The device compiles this too. */
#ifndef FFX_GPU_SOLIDS_LOAD_H
#define FFX_GPU_SOLIDS_LOAD_H

#include "gpu/records.h"

enum {
    FFX_LOAD_MASS = 6,
    FFX_LOAD_PARTS
};

/* The linear and angular parts of an ffx_impulse, and the mass for ffx_collider_strike. */
typedef struct ffx_collider_load {
    ffx_tally parts[FFX_LOAD_PARTS];
} ffx_collider_load;

#endif
