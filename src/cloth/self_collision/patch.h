/* A small connected part of a cloth. The device compiles this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_PATCH_H
#define FFX_CLOTH_SELF_COLLISION_PATCH_H

#include "math/vec.h"

enum {
    FFX_PATCH_TRIANGLES = 32,
    FFX_PATCH_VERTICES = FFX_PATCH_TRIANGLES + 2,
    FFX_PATCH_EDGES = 2 * FFX_PATCH_TRIANGLES + 1
};

typedef struct ffx_patch {
    /* The triangles' vertices, wound consistently throughout a connected component. Slivers, whose
     * normals mean nothing, come after the `regular_count` others. */
    uint32_t corners[3][FFX_PATCH_TRIANGLES];
    uint32_t triangle_count, regular_count;
    /* Each vertex and edge of the cloth is owned by one patch. Those that this patch owns come
     * first in `vertices`, and `ends` has only the edges that it owns. */
    uint32_t vertices[FFX_PATCH_VERTICES], vertex_count, own_vertex_count;
    uint32_t ends[2][FFX_PATCH_EDGES], edge_count;
    uint32_t component;    /* The same for patches that are connected. */
    uint32_t non_manifold; /* At one of its edges the surface has no two consistent sides. */
    ffx_box rest_bounds;
} ffx_patch;

#endif
