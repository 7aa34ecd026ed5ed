/* DFSPH on a device. The host enqueues iterations in batches, and a kernel decides the stop. */
#ifndef FFX_SPH_PRESSURE_DFSPH_DEVICE_H
#define FFX_SPH_PRESSURE_DFSPH_DEVICE_H

#include "exec/device/runtime.h"
#include "sph/pressure/dfsph.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_dfsph {
    ffx_buffer solve_state; /* An ffx_dfsph_state. */
    /* A float per particle, as in ffx_dfsph. */
    ffx_buffer bias, alpha, previous_impulse, warm_pressure, pressure_scale, rate;
    ffx_buffer ordering, unfelt; /* An ffx_vec4 per particle. */
} ffx_gpu_dfsph;

extern const ffx_dfsph_passes ffx_dfsph_device_passes;

void ffx_gpu_dfsph_free(ffx_gpu_dfsph *dfsph);

#endif
