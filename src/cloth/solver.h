/* What the cloth's own files share. */
#ifndef FFX_CLOTH_SOLVER_H
#define FFX_CLOTH_SOLVER_H

#include "cloth/cloth.h"

static inline float ffx_cloth_inverse_mass(const ffx_cloth *cloth, size_t vertex)
{
    const float mass = cloth->mass[vertex];
    return cloth->pinned[vertex] || mass == 0 ? 0 : 1 / mass;
}

/* Finds each vertex's nearest pin. */
void ffx_cloth_tie_tethers(ffx_cloth *cloth);

/* Adds the forces of a grid's tile, and returns the greatest excess over the strain limit. */
FFX_DECLARE_KERNEL(float, ffx_weave_add_forces, (ffx_cloth * cloth, size_t tile, size_t thread));

/* Takes `count` substeps of `length` seconds under the springs and cloth->acceleration. */
FFX_DECLARE_KERNEL(void, ffx_cloth_run_forces, (ffx_cloth * cloth, float length, uint32_t count));

#endif
