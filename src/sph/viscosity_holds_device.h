/* The friction of colliders in the viscosity solve on a device. With mass they yield to it; the
 * host works out how, in doubles, which costs a substep two reads. */
#ifndef FFX_SPH_VISCOSITY_HOLDS_DEVICE_H
#define FFX_SPH_VISCOSITY_HOLDS_DEVICE_H

#include "bodies/collider_load.h"
#include "exec/device/runtime.h"
#include "sph/step.h"
#include "sph/viscosity_layout.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_holds {
    ffx_buffer slips; /* Per contact, an ffx_vec4: the slip before the solve, and the grip. */
    bool any_yield;   /* Some collider has mass. Only then is the rest used. */

    /* Per collider, each with the host's copy. */
    ffx_buffer bodies, spreads, loads;
    ffx_yielding *sent_bodies;
    ffx_spread_sums *read_spreads;
    ffx_collider_load *read_loads;
} ffx_gpu_holds;

/* Adds to the residual and the grip. */
ffx_status ffx_gpu_holds_grip(const ffx_sph_job *now);

/* Eases this round's product and curvature by the motion that it gives to bodies. */
void ffx_gpu_holds_yield(const ffx_sph_job *now, uint32_t round);

/* Gives the colliders the reaction to the friction that the solve found. */
ffx_status ffx_gpu_holds_push(const ffx_sph_job *now);

void ffx_gpu_holds_free(ffx_gpu_holds *holds);

#endif
