/* Surface tension. */
#ifndef FFX_SPH_TENSION_H
#define FFX_SPH_TENSION_H

#include "sph/solids.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_tension {
    float *normals;
} ffx_sph_tension;

/* The longest substep, in seconds, at which the shortest capillary waves are stable. */
double ffx_sph_tension_substep(const ffx_sph_model *model);

/* Adds to next_velocity. The density is known; it may overwrite `motions`. */
ffx_status ffx_sph_tension_apply(ffx_context *context, const ffx_sph_model *model,
                                 ffx_sph_tension *tension, ffx_sph_liquid *liquid,
                                 ffx_sph_solids *solids, float dt);

void ffx_sph_tension_free(ffx_sph_tension *tension);

#endif
