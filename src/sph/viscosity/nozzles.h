/* A nozzle grips thick liquid, so that a thread hangs from it. Left to fall freely, each length of
 * the thread would tear away from the layer that follows it. */
#ifndef FFX_SPH_VISCOSITY_NOZZLES_H
#define FFX_SPH_VISCOSITY_NOZZLES_H

#include "sph/liquid.h"

/* A particle's nozzle's velocity, and the seconds for which that still grips; or NULL. */
const ffx_attribute *ffx_sph_nozzles_attribute(const ffx_particles *set);

/* The share of its slip that a gripped particle loses in a substep. */
float ffx_sph_nozzles_drag(const ffx_sph_model *model, float dt);

/* Makes room to note the nozzles, if a substep of `dt` would solve viscosity implicitly. */
ffx_status ffx_sph_nozzles_prepare(const ffx_sph_model *model, ffx_particles *set, float dt);

/* Notes that a particle, at its present velocity, leaves its nozzle in `delay` seconds. */
void ffx_sph_nozzles_admit(const ffx_sph_model *model, ffx_particles *set, size_t particle,
                           float delay);

/* On the CPU, adds the nozzles to the viscosity solve's `drag` and residual. */
void ffx_sph_nozzles_add_friction(const ffx_sph_job *job);

/* The CPU's pass that counts the nozzles' seconds down by a substep. */
void ffx_sph_advance_nozzles(ffx_sph_job *job);

#endif
