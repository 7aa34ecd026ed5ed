/* The implicit viscosity solve on a device.
 *
 * An iteration of conjugate gradients is two launches. The matrix multiplies the residual, and the
 * product is updated as the direction is, so updating the direction needs no launch of its own.
 *
 * Colliders with mass respond to friction within the solve. The host computes their response
 * matrices and final impulses in doubles, which costs two reads from the device in a substep. */
#ifndef FFX_SPH_VISCOSITY_VISCOSITY_DEVICE_H
#define FFX_SPH_VISCOSITY_VISCOSITY_DEVICE_H

#include "bodies/collider_load.h"
#include "exec/device/runtime.h"
#include "sph/viscosity/viscosity.h"
#include "sph/viscosity/viscosity_layout.h"

/* The friction of colliders. */
typedef struct ffx_gpu_friction {
    ffx_buffer slips; /* Per contact, an ffx_vec4: the slip before the solve, and the drag. */
    bool any_body;    /* Some collider has mass. Only then are the fields below used. */

    /* Three buffers with an entry per collider, and then the host's copy of each. */
    ffx_buffer bodies, moment_sums, loads;
    ffx_viscous_body_record *sent_bodies;
    ffx_moment_sums *read_moment_sums;
    ffx_collider_load *read_loads;
} ffx_gpu_friction;

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_viscosity {
    ffx_buffer solve_state;      /* An ffx_viscous_state. */
    ffx_viscous_outcome outcome; /* From the last read of solve_state. */
    /* An ffx_vec4 per particle in each. The residual's w is the drag. */
    ffx_buffer residual, direction, product, change;
    ffx_gpu_friction friction;
    uint32_t column; /* The first column of the attribute with the change and the suction. */
} ffx_gpu_viscosity;

extern const ffx_viscosity_passes ffx_viscosity_device_passes;

/* The device's pass that counts the nozzles' seconds down by a substep. */
void ffx_gpu_sph_advance_nozzles(ffx_sph_job *job);

void ffx_gpu_viscosity_free(ffx_gpu_viscosity *viscosity);

/* Adds the colliders' friction to the residual and the drag. */
ffx_status ffx_gpu_friction_begin(const ffx_sph_job *job);

/* Lowers this iteration's product and curvature by the motion that it gives to bodies. */
void ffx_gpu_friction_multiply(const ffx_sph_job *job, uint32_t iteration);

/* Gives the colliders the reaction to the friction that the solve found. */
ffx_status ffx_gpu_friction_push_colliders(ffx_sph_job *job);

void ffx_gpu_friction_free(ffx_gpu_friction *friction);

/* Convert the device's sums, as put_moments and put_load in rigid.clh lay them out. */
ffx_point_moments ffx_gpu_moments_of(const ffx_exact_sum parts[FFX_MOMENT_PARTS]);
ffx_spatial ffx_gpu_spatial_of(const ffx_exact_sum parts[FFX_SPATIAL_ENTRIES]);

#endif
