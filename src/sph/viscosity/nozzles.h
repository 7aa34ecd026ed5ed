/* A nozzle holds thick liquid by friction, so that a thread hangs from it. Left to fall freely,
 * each length of the thread would tear away from the layer that follows it. */
#ifndef FFX_SPH_VISCOSITY_NOZZLES_H
#define FFX_SPH_VISCOSITY_NOZZLES_H

#include "sph/liquid.h"

/* The attribute with the velocity of each particle's nozzle, and the seconds for which that still
 * holds it. NULL if the set has none. */
const ffx_attribute *ffx_sph_nozzles_attribute(const ffx_particles *set);

/* A nozzle's drag: the rate at which a particle in it loses its slip, times the substep. */
float ffx_sph_nozzles_drag(const ffx_sph_model *model, float dt);

/* Adds the nozzle attribute to the set, if a substep of `dt` would solve viscosity implicitly. */
ffx_status ffx_sph_nozzles_prepare(const ffx_sph_model *model, ffx_particles *set, float dt);

/* Notes that a particle, at its present velocity, leaves its nozzle in `delay` seconds. */
void ffx_sph_nozzles_admit(const ffx_sph_model *model, ffx_particles *set, size_t particle,
                           float delay);

/* On the CPU, adds the nozzles to the viscosity solve's `drag` and residual. */
void ffx_sph_nozzles_add_friction(const ffx_sph_job *job);

/* The CPU's pass that counts the nozzles' seconds down by a substep. */
void ffx_sph_advance_nozzles(ffx_sph_job *job);

#endif
