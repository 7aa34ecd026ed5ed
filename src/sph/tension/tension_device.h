/* Surface tension on a device. It keeps no lists: at 180 neighbours they would take more memory
 * than all else that a particle needs, so both passes walk a grid of fine cells. */
#ifndef FFX_SPH_TENSION_TENSION_DEVICE_H
#define FFX_SPH_TENSION_TENSION_DEVICE_H

#include "spatial/cells_device.h"
#include "sph/step.h"

/* Zeroed, it is ready for use. The buffers are in the order of `grid`, not of the particle set. */
typedef struct ffx_gpu_tension {
    ffx_gpu_grid grid;
    /* The next three buffers hold an ffx_vec4 per particle; see ffx_tension_stress. */
    ffx_buffer positions;                /* w is not used. */
    ffx_buffer normals;                  /* w is the strength. */
    ffx_buffer skews;                    /* w is the exposure. */
    ffx_buffer contacts, contact_counts; /* Contacts with solids, if there are colliders. */
} ffx_gpu_tension;

/* The device's pass; see ffx_sph_passes. */
ffx_status ffx_gpu_sph_apply_tension(ffx_sph_job *job);

void ffx_gpu_tension_free(ffx_gpu_tension *tension);

#endif
