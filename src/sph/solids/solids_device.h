/* SPH against walls and colliders, on a device. Without colliders, no program with their queries is
 * built. The host reads the loads on colliders that have mass four times a substep. */
#ifndef FFX_SPH_SOLIDS_SOLIDS_DEVICE_H
#define FFX_SPH_SOLIDS_SOLIDS_DEVICE_H

#include "bodies/colliders_device.h"
#include "sph/step.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_sph_solids {
    /* Per particle. Only the first `known` have a free distance; the others were just emitted. */
    ffx_buffer free_distance, spare_free_distance, occluded;
    uint32_t known;
    /* Per collider. */
    ffx_buffer mass_ratios; /* Floats, as in ffx_sph_solids. */
    ffx_buffer trial_loads; /* An ffx_collider_load that the collider is not given. */
    ffx_buffer responses; /* Two spatial vectors: the response to that load, and its last change. */
    ffx_collider_load *received;
} ffx_gpu_sph_solids;

/* Scratch of the kernels that load the wetted surfaces. Zeroed, it is ready for use. */
typedef struct ffx_gpu_wetted {
    ffx_buffer sums, negated_least, films, surfaces;
} ffx_gpu_wetted;

void ffx_gpu_wetted_free(ffx_gpu_wetted *wetted);

ffx_status ffx_gpu_sph_solids_prepare(ffx_sph_job *job);
void ffx_gpu_sph_solids_free(ffx_gpu_sph_solids *solids);

/* Moves particles that begin the step in a collider out of it. */
void ffx_gpu_sph_leave_colliders(const ffx_sph_job *job);

/* The device's passes; see ffx_sph_passes. After a search, finding the contacts overwrites
 * next_velocity. */
ffx_status ffx_gpu_sph_find_solid_contacts(ffx_sph_job *job);
ffx_status ffx_gpu_sph_load_wetted_areas(ffx_sph_job *job);
void ffx_gpu_sph_cancel_unfelt(const ffx_sph_job *job);
ffx_status ffx_gpu_sph_apply_wall_friction(ffx_sph_job *job);
ffx_status ffx_gpu_sph_move_colliders(ffx_sph_job *job);
void ffx_gpu_sph_confine(ffx_sph_job *job, bool after_ccd);

#endif
