/* A cloth cut into small connected patches, by which its layers are searched for contact. */
#ifndef FFX_CLOTH_PATCHES_H
#define FFX_CLOTH_PATCHES_H

#include "cloth/topology.h"

enum {
    FFX_PATCH_TRIANGLES = 32,
    FFX_PATCH_VERTICES = FFX_PATCH_TRIANGLES + 2,
    FFX_PATCH_EDGES = 2 * FFX_PATCH_TRIANGLES + 1
};

typedef struct ffx_patch {
    /* Wound alike throughout a piece. Slivers, whose normals mean nothing, come last. */
    uint32_t corners[3][FFX_PATCH_TRIANGLES];
    uint32_t triangle_count, sound_count;
    /* Each vertex and edge of the cloth is owned by one patch. Its own vertices come first. */
    uint32_t vertices[FFX_PATCH_VERTICES], vertex_count, own_vertex_count;
    uint32_t ends[2][FFX_PATCH_EDGES], edge_count;
    uint32_t piece; /* The same for patches that hang together. */
    bool branches;  /* At one of its edges the surface has no two consistent sides. */
    ffx_box rest_bounds;
} ffx_patch;

typedef struct ffx_cloth_patches {
    ffx_patch *items;
    size_t count;
    float *rest;     /* The mesh's vertices, as records of four floats. */
    float mean_edge; /* Metres, at rest. */
    float width;     /* The square root of the area. */
} ffx_cloth_patches;

ffx_status ffx_cloth_patches_build(ffx_context *context, ffx_cloth_patches *patches,
                                   const ffx_cloth_topology *topology, const ffx_mesh *mesh);
void ffx_cloth_patches_free(ffx_cloth_patches *patches);

bool ffx_patches_share_vertex(const ffx_patch *a, const ffx_patch *b);

#endif
