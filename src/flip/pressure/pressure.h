/* Between the files of the pressure projection. */
#ifndef FFX_FLIP_PRESSURE_PRESSURE_H
#define FFX_FLIP_PRESSURE_PRESSURE_H

#include "flip/flip.h"

/* projection_simd.c */
FFX_DECLARE_KERNEL(poisson_goal, ffx_flip_goal, (const ffx_flip *flip));
/* update_simd.c. Sets the grid's `wet`, `change` and `advection` from the solution. */
FFX_DECLARE_KERNEL(void, ffx_flip_apply_pressure, (ffx_flip * flip));

/* wall_forces.c: between the liquid and the colliders, through the grid's wall patches. */

/* density_simd.c. Finds the mean density of each connected body of liquid. */
FFX_DECLARE_KERNEL(ffx_status, ffx_flip_weigh_components, (ffx_flip * flip));
/* Gives the colliders the weight of the liquid that lies beyond the outermost nodes. */
void ffx_flip_load_outer_layer(ffx_flip *flip);
/* Takes from b the room that moving colliders make. */
ffx_status ffx_flip_add_wall_flux(ffx_flip *flip);
/* The poisson_goal.extra_term of colliders with mass, which give way to the pressure. */
double ffx_flip_yield_to_pressure(void *user, const float *pressure, float *image);
void ffx_flip_load_colliders(ffx_flip *flip);

/* sealed.c: liquid that touches no air. */

/* Finds which regions a body with mass lets change their volume. */
ffx_status ffx_flip_classify_regions(ffx_flip *flip);
/* Adds to b the flow that brings those regions to the volume of their particles. */
void ffx_flip_restore_yielding_regions(ffx_flip *flip);
/* Lets the liquid part from the colliders that enlarge any other. Returns whether there are any. */
bool ffx_flip_open_growing_regions(ffx_flip *flip);
/* Makes the lowest pressure 0 in those whose volume is fixed, and reports what has no room. */
void ffx_flip_settle_regions(ffx_flip *flip);

/* drift_simd.c. Adds to b the outflow that restores the density, with `fill_gaps` also where that
 * is too low. */
FFX_DECLARE_KERNEL(void, ffx_flip_add_drift_outflow, (ffx_flip * flip, bool fill_gaps));

/* separation_simd.c */

/* A diagonal that holds a node's pressure at 0. */
#define RELEASED_DIAGONAL 100.0f

/* Releases the nodes at walls that pull, and takes back those that the liquid runs into. Returns
 * whether any has changed. */
FFX_DECLARE_KERNEL(bool, ffx_flip_update_separation, (ffx_flip * flip));

#endif
