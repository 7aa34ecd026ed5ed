/* The impulses that kernels have given one collider. The device compiles this too. */
#ifndef FFX_BODIES_COLLIDER_LOAD_H
#define FFX_BODIES_COLLIDER_LOAD_H

#include "exec/device/records.h"

enum {
    FFX_LOAD_MASS = 6,
    FFX_LOAD_PARTS
};

/* The six entries of an ffx_spatial, and the mass for ffx_collider_apply_impact. */
typedef struct ffx_collider_load {
    ffx_exact_sum parts[FFX_LOAD_PARTS];
} ffx_collider_load;

#endif
