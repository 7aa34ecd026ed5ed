/* A cloth cut into small connected patches, which are the leaves of the search for
 * self-collisions. */
#ifndef FFX_CLOTH_SELF_COLLISION_PATCHES_H
#define FFX_CLOTH_SELF_COLLISION_PATCHES_H

#include "cloth/self_collision/patch.h"
#include "cloth/topology.h"

typedef struct ffx_cloth_patches {
    ffx_patch *items;
    size_t count;
    float *rest;     /* The mesh's vertices, as records of four floats. */
    float mean_edge; /* Metres, at rest. */
    float width;     /* The square root of the area. */
    uint64_t hash;   /* Of all of the above. */
} ffx_cloth_patches;

ffx_status ffx_cloth_patches_build(ffx_context *context, ffx_cloth_patches *patches,
                                   const ffx_cloth_topology *topology, const ffx_mesh *mesh);
void ffx_cloth_patches_free(ffx_cloth_patches *patches);

#endif
