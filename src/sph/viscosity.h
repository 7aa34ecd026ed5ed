/* Viscosity that is too high for the pair forces to apply in one substep. */
#ifndef FFX_SPH_VISCOSITY_H
#define FFX_SPH_VISCOSITY_H

#include "sph/solids.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_viscosity {
    float *residual;
} ffx_sph_viscosity;

/* The model's explicit_viscosity for a substep: all of it, or 0. */
float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt);

/* Diffuses next_velocity, with the solids' friction. It may overwrite `motions`. */
ffx_status ffx_sph_viscosity_solve(ffx_context *context, const ffx_sph_model *model,
                                   ffx_sph_viscosity *viscosity, ffx_sph_liquid *liquid,
                                   ffx_sph_solids *solids, float dt, ffx_sph_stats *stats);

void ffx_sph_viscosity_free(ffx_sph_viscosity *viscosity);

#endif
