/* Surface tension: the forces are minus the gradient of sigma times the surface's area. So they
 * conserve momentum and spin, and a damped liquid comes to rest.
 *
 * A particle's `exposure` is the share of a kernel, (1 - q^2)^2, that neither liquid nor solid
 * fills. Its area goes as the square of that, so deep liquid feels nothing. The kernel must be
 * wider than the pressure's, and dented in the middle. Otherwise the outer layer hides its area by
 * packing closer, and locks into a shell that bears some of the tension. */
#ifndef FFX_SPH_TENSION_H
#define FFX_SPH_TENSION_H

#include "sph/solids.h"

/* A kernel this full has no exposure. Resting liquid is up to 2% loose, and without the margin it
 * would pull itself together, and read a false pressure. */
#define FFX_SPH_FULL 0.98f

/* Zeroed, it is ready for use. The arrays are in the order of these cells, not of the set. */
typedef struct ffx_sph_tension {
    ffx_cells cells;
    ffx_neighbours neighbours;
    float *position[3];
    float *covers; /* The share of the kernel that solids fill. */
    float *places; /* Records of 4: the position and the exposure. */
} ffx_sph_tension;

/* The longest substep, in seconds, at which the shortest capillary waves are stable. */
double ffx_sph_tension_substep(const ffx_sph_model *model);

/* Adds to next_velocity. */
ffx_status ffx_sph_tension_apply(ffx_context *context, const ffx_sph_model *model,
                                 ffx_sph_tension *tension, ffx_sph_liquid *liquid,
                                 ffx_sph_solids *solids, float dt);

void ffx_sph_tension_free(ffx_sph_tension *tension);

/* All that the passes work on. */
typedef struct ffx_sph_tension_task {
    const ffx_context *context;
    const ffx_sph_model *model;
    ffx_sph_tension *tension;
    ffx_sph_liquid *liquid;
    float range;        /* Of the kernel, in metres. */
    float dent_range;   /* Of the dent, which has the kernel's shape and height. */
    float kernel_scale; /* Makes it sum to 1 in full liquid. */
    float layer_scale;  /* The same for its sums over layers. */
    float kick;         /* Change of velocity, over the exposure times its gradient; in m^2/s. */
} ffx_sph_tension_task;

/* Sets the exposures, and adds the forces between particles. */
FFX_DECLARE_KERNEL(void, ffx_sph_tension_pull, (const ffx_sph_tension_task *task));

#endif
