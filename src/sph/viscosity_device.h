/* Implicit viscosity on a device: the solve of sph/viscosity.h.
 *
 * A round of conjugate gradients is two launches. The matrix multiplies the residual, and the
 * product turns as the direction does, so turning needs no launch. */
#ifndef FFX_SPH_VISCOSITY_DEVICE_H
#define FFX_SPH_VISCOSITY_DEVICE_H

#include "sph/viscosity_holds_device.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_viscosity {
    ffx_buffer board; /* An ffx_viscous_board. */
    /* These hold ffx_vec4. The residual's scalar is the grip. */
    ffx_buffer residual, direction, product, change;
    ffx_gpu_holds holds;
    uint32_t column;      /* Of the attribute that keeps the change and the suction. */
    uint32_t last_rounds; /* About so many are enqueued before the first read. */
} ffx_gpu_viscosity;

/* Like ffx_sph_viscosity_solve. It overwrites `motions`. */
ffx_status ffx_gpu_viscosity_solve(ffx_sph_job *now);

/* Like ffx_sph_nozzles_advance. */
void ffx_gpu_nozzles_advance(const ffx_sph_job *now);

void ffx_gpu_viscosity_free(ffx_gpu_viscosity *viscosity);

/* From the sums that put_spread and put_load lay out. */
ffx_spread ffx_gpu_spread_of(const ffx_exact_sum parts[FFX_SPREAD_PARTS]);
ffx_screw ffx_gpu_screw_of(const ffx_exact_sum parts[FFX_SCREW_PARTS]);

#endif
