/* What ffx_particles_drain_mirror keeps between calls. */
#ifndef FFX_PARTICLES_DRAIN_DEVICE_H
#define FFX_PARTICLES_DRAIN_DEVICE_H

#include "bodies/colliders_device.h"

enum {
    FFX_KEPT_DRAINS = 8
};

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_drains {
    /* The shapes last used, latest first and each a list of its own, so a mesh is sent once. */
    ffx_colliders recent[FFX_KEPT_DRAINS];
    ffx_buffer places, order, scan;
} ffx_gpu_drains;

void ffx_gpu_drains_free(ffx_gpu_drains *drains);

#endif
