/* SPH against walls and colliders, on a device. Without colliders, no program with their queries is
 * built. With colliders that have mass, the host reads their loads four times a substep. */
#ifndef FFX_SPH_SOLIDS_DEVICE_H
#define FFX_SPH_SOLIDS_DEVICE_H

#include "bodies/colliders_device.h"
#include "sph/step.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_gpu_sph_solids {
    /* Per particle. The first `known` are at least their freedom from all colliders. */
    ffx_buffer freedom, spare_freedom, hidden;
    uint32_t known;
    /* Per collider. */
    ffx_buffer mass_ratios; /* Floats, as in sph/solids.h. */
    ffx_buffer trial_loads; /* An ffx_collider_load that it does not keep. */
    ffx_buffer twists;      /* Two of six floats: what that load does, and the last change. */
    ffx_collider_load *received;
} ffx_gpu_sph_solids;

ffx_status ffx_gpu_sph_solids_prepare(ffx_sph_job *now);
void ffx_gpu_sph_solids_free(ffx_gpu_sph_solids *solids);

/* Moves particles that begin the step in a collider out of it. */
void ffx_gpu_sph_leave_colliders(const ffx_sph_job *now);
/* Sets the contacts, `covers` and the mass ratios. After a search it screens the lists too, and
 * overwrites next_velocity. */
ffx_status ffx_gpu_sph_meet_solids(ffx_sph_job *now, bool searched);
/* Like ffx_sph_solids_rub, and bodies fall. The pressure is the scalar of `records`. */
ffx_status ffx_gpu_sph_rub(ffx_sph_job *now, ffx_buffer records);
/* To the end of the substep. */
ffx_status ffx_gpu_sph_move_colliders(ffx_sph_job *now);
/* Like ffx_sph_solids_confine. Where cloth has pressed a particle into a solid, the solid wins, so
 * it is called `again`. */
void ffx_gpu_sph_confine(const ffx_sph_job *now, bool again);

/* Colliders in DFSPH's divergence solve. */

/* Adds their motion to the bias. It comes while the scalars of `places` are the warm pressure. */
void ffx_gpu_levers_prepare(const ffx_sph_job *now);
/* Updates the bias for the velocities that the present impulses give to bodies. */
void ffx_gpu_levers_move_bodies(const ffx_sph_job *now);
/* Sets the board's excess_at_bodies. */
void ffx_gpu_levers_weigh(const ffx_sph_job *now);
/* Like ffx_sph_solids_press. */
ffx_status ffx_gpu_levers_press(const ffx_sph_job *now);

#endif
