/* Fits new liquid to the colliders that cut it, before its first substep (Colagrossi et al. 2012,
 * "Particle packing algorithm for SPH schemes").
 *
 * A lattice that a solid cuts has a ragged first layer, with voids and crowded spots. A pool would
 * fall into those voids and kick the solid. Packing moves the particles near it instead, and leaves
 * their velocities and the free surface alone. New particles are on the host, so this runs there
 * for either processor. */
#ifndef FFX_SPH_PACKING_PACKING_H
#define FFX_SPH_PACKING_PACKING_H

#include "sph/liquid.h"

/* The members are the new particles near colliders. They borrow the CPU's scratch of the step: the
 * cells, the contact lists and ffx_sph_liquid, where next_position is their position, and
 * `interior` is 1 for those that may move and 0 for others. */
typedef struct ffx_sph_packing {
    size_t count;
    uint32_t *members; /* Their indices in the set. */
    uint32_t *spare;
} ffx_sph_packing;

/* On failure nothing has changed. */
ffx_status ffx_sph_pack_new_liquid(const ffx_sph_job *job);
/* Puts the particles back, if the set has not changed since. */
void ffx_sph_undo_packing(const ffx_sph_job *job);
void ffx_sph_packing_free(ffx_sph_packing *packing);

/* Sets the scalars of `positions` to the members' compression, and returns its largest size. */
FFX_DECLARE_SIMD_FUNCTION(float, ffx_sph_find_misfit, (const ffx_sph_job *job));
/* Moves the members one step towards an even packing at the rest density. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_reduce_misfit, (const ffx_sph_job *job));

#endif
