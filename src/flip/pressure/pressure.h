/* The parts of the pressure projection. Internal to flip/pressure. `b` is the right-hand side of
 * the pressure equation: by node, the outflow that the pressure must add. */
#ifndef FFX_FLIP_PRESSURE_PRESSURE_H
#define FFX_FLIP_PRESSURE_PRESSURE_H

#include "flip/flip.h"

/* projection_simd.c. The solver's tolerances for this substep. */
FFX_DECLARE_SIMD_FUNCTION(poisson_options, ffx_flip_solver_options, (const ffx_flip *flip));
/* gradient_simd.c. Sets the grid's `wet`, `change` and `advection` from the solution. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_update_faces, (ffx_flip * flip));

/* density_simd.c. Finds the mean density of each connected component of the liquid. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_flip_measure_densities, (ffx_flip * flip));

/* wall_forces.c: the coupling to colliders, through the grid's wall patches. */

/* Adds an impulse at a patch to the sums. `per_cell` is that over the mass of a full cell, in m/s.
 */
void ffx_flip_add_patch_load(ffx_flip *flip, const ffx_wall_patch *patch, ffx_vec3 per_cell);
/* Gives the colliders the weight of the liquid that lies beyond the outermost nodes. */
void ffx_flip_apply_outer_layer_weight(ffx_flip *flip);
/* Subtracts from b the volume that moving colliders vacate. */
ffx_status ffx_flip_add_wall_flux(ffx_flip *flip);
/* Sums the impulses of a pressure on the colliders with mass. There must be patches. */
void ffx_flip_find_body_responses(const ffx_flip *flip, const float *pressure);
/* The volume that a body's patch vacates in response to those impulses. */
double ffx_flip_response_outflow(const ffx_flip *flip, const ffx_wall_patch *patch);
/* The poisson_options.extra_term of the colliders with mass, which the pressure accelerates. */
double ffx_flip_apply_body_term(void *user, const float *pressure, float *product);
/* Gives the colliders the impulse of the solved pressure. */
void ffx_flip_apply_pressure_to_colliders(ffx_flip *flip);

/* seepage.c. Adds the patches of the films between bodies and other solids, and adds the films'
 * lift to the sums of impulses. It needs the components. */
ffx_status ffx_flip_add_seepage(ffx_flip *flip);

/* contacts.c: where the free surface meets a body. */

/* Adds the contacts to the matrix, with a guess of which ones touch. */
ffx_status ffx_flip_add_contacts(ffx_flip *flip);
/* Sets b at the contacts. It needs the wall flows. */
void ffx_flip_set_contact_inflows(ffx_flip *flip);
/* Updates the active set: opens the contacts that pull, and closes those that liquid would pass.
 * Returns whether any has changed. */
bool ffx_flip_update_contacts(ffx_flip *flip);
/* Minus the gradient of the solution on an overhang's face: `free` if it were all free surface, and
 * `actual` with the contact. */
typedef struct flip_contact_gradient {
    float free, actual;
} flip_contact_gradient;
flip_contact_gradient ffx_flip_contact_gradient(const ffx_flip *flip, size_t overhang);

/* neumann_regions.c: liquid that touches no air. */

/* Finds the pure-Neumann regions whose volume can change, because a collider with mass
 * bounds them. */
ffx_status ffx_flip_classify_regions(ffx_flip *flip);
/* Adds to b the flow that brings each region of changeable volume to the volume of
 * its particles. */
void ffx_flip_restore_region_volumes(ffx_flip *flip);
/* Lets the liquid separate from colliders that enlarge a region of fixed volume. Returns whether it
 * released any node. */
bool ffx_flip_open_growing_regions(ffx_flip *flip);
/* Shifts the lowest pressure to 0 in each region of fixed volume, and sets stats.excess_volume. */
void ffx_flip_normalise_regions(ffx_flip *flip);

/* drift_simd.c. Adds to b the outflow that relieves crowding. With `fill_gaps`, also the inflow
 * where the density is too low. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_add_drift_outflow, (ffx_flip * flip, bool fill_gaps));

/* separation_simd.c */

/* Added to the diagonal of a node that is released from a wall, to hold its pressure near 0. */
#define RELEASED_DIAGONAL 100.0f

/* Updates the active set: releases the nodes that pull on a wall, and takes back those where liquid
 * runs into it. Returns whether any has changed. */
FFX_DECLARE_SIMD_FUNCTION(bool, ffx_flip_update_separation, (ffx_flip * flip));

#endif
