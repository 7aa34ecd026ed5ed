/* SPH on a device. Its passes follow those of sph/substep.c. */
#ifndef FFX_SPH_SPH_DEVICE_H
#define FFX_SPH_SPH_DEVICE_H

#include "particles/particles_device.h"
#include "spatial/cells_device.h"
#include "sph/layout.h"
#include "sph/solids_device.h"
#include "sph/step.h"
#include "sph/tension_device.h"
#include "sph/viscosity_device.h"

/* DFSPH's scratch. The rest of it is as in sph/dfsph.h. */
typedef struct ffx_gpu_dfsph {
    ffx_buffer board; /* An ffx_dfsph_board. */
    ffx_buffer bias, compliance, previous, warm, gauge, rate;
    uint32_t last_iterations[2]; /* Of each solve. So many are enqueued before the first read. */
} ffx_gpu_dfsph;

/* All of this is scratch for one step. Buffers are per particle, in the order of the last search.
 */
typedef struct ffx_gpu_sph {
    ffx_gpu *gpu;
    ffx_liquid liquid;
    ffx_gpu_grid grid; /* Its order is that of the particles before they were sorted. */
    ffx_buffer lists, degrees, longest_list; /* Of uint32_t; see FOR_NEIGHBOURS. */

    /* These hold ffx_vec4. */
    ffx_buffer places;  /* The position, and `memory`; in DFSPH's solves the impulse. */
    ffx_buffer motions; /* The velocity, and the pressure that acts; after DFSPH the shift. */
    ffx_buffer covers;  /* The slope and the density that solids add. */
    ffx_buffer next_position, next_velocity; /* Between substeps the first is the position. */

    ffx_buffer contacts, contact_counts; /* Of ffx_sph_contact, and of uint32_t. */
    ffx_gpu_sph_solids solids;
    ffx_gpu_dfsph dfsph;
    ffx_gpu_tension tension;
    ffx_gpu_viscosity viscosity;

    ffx_buffer report; /* An ffx_sph_report, and what the host last made of it: */
    ffx_box bounds;
    ffx_dfsph_moments moments;
} ffx_gpu_sph;

/* Charges what is launched from now on to one of SPH's stages. */
static inline void ffx_gpu_sph_stage(const ffx_sph_job *now, int stage)
{
    ffx_gpu_charge(now->context->gpu, &now->sph->stages.seconds[stage]);
}

/* Like ffx_dfsph_predict and ffx_dfsph_correct. */
ffx_status ffx_gpu_dfsph_predict(ffx_sph_job *now);
ffx_status ffx_gpu_dfsph_correct(ffx_sph_job *now);
void ffx_gpu_dfsph_free(ffx_gpu_dfsph *dfsph);

#endif
