/* Surface tension on a device. It keeps no lists: at 180 neighbours they would outweigh all else
 * that a particle needs, so both passes walk a grid of fine cells. */
#ifndef FFX_SPH_TENSION_TENSION_DEVICE_H
#define FFX_SPH_TENSION_TENSION_DEVICE_H

#include "spatial/cells_device.h"
#include "sph/step.h"

/* Zeroed, it is ready for use. The buffers are in the order of this grid, not of the set. */
typedef struct ffx_gpu_tension {
    ffx_gpu_grid grid;
    /* These hold ffx_vec4. */
    ffx_buffer positions;                /* The position. */
    ffx_buffer normals;                  /* With the strength. */
    ffx_buffer skews;                    /* With the exposure. */
    ffx_buffer contacts, contact_counts; /* With solids. Only a scene with colliders needs these. */
} ffx_gpu_tension;

/* The device's pass; see ffx_sph_passes. */
ffx_status ffx_gpu_sph_apply_tension(ffx_sph_job *job);

void ffx_gpu_tension_free(ffx_gpu_tension *tension);

#endif
