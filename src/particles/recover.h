/* Clears up after a substep that flew apart. */
#ifndef FFX_PARTICLES_RECOVER_H
#define FFX_PARTICLES_RECOVER_H

#include "particles/particles.h"

/* Passes a step's status on. After FFX_ERROR_UNSTABLE the attributes may hold anything, so they
 * lose the solvers' warm starts and whatever is not finite. */
ffx_status ffx_particles_recover(ffx_particles *set, ffx_status status);

#endif
