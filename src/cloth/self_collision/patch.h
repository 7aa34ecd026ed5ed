/* A small connected part of a cloth. The device compiles this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_PATCH_H
#define FFX_CLOTH_SELF_COLLISION_PATCH_H

#include "math/vec.h"

enum {
    FFX_PATCH_TRIANGLES = 32,
    FFX_PATCH_VERTICES = FFX_PATCH_TRIANGLES + 2,
    FFX_PATCH_EDGES = 2 * FFX_PATCH_TRIANGLES + 1
};

/* Side k of a triangle runs from its corner k to the next. */
#define FFX_CORNER_BIT(k) (1u << (k))
#define FFX_SIDE_BIT(k) (8u << (k))
#define FFX_NO_SIDE UINT32_MAX

typedef struct ffx_patch {
    /* The triangles' vertices, wound consistently throughout a connected component, and their
     * places in `vertices`. Slivers, whose normals mean nothing, come after the `regular_count`
     * others. */
    uint32_t corners[3][FFX_PATCH_TRIANGLES], places[3][FFX_PATCH_TRIANGLES];
    /* The other side of each side's edge, or FFX_NO_SIDE unless there is exactly one. Side k of
     * triangle t in the cloth's patch p is 3 (FFX_PATCH_TRIANGLES p + t) + k. */
    uint32_t across[3][FFX_PATCH_TRIANGLES];
    uint32_t triangle_count, regular_count;
    /* Each vertex and edge of the cloth is owned by the first triangle that has it, and by its
     * patch. Those that this patch owns come first in `vertices`, and `ends` has only the edges
     * that it owns. */
    uint8_t owned[FFX_PATCH_TRIANGLES]; /* FFX_CORNER_BIT and FFX_SIDE_BIT. */
    uint32_t vertices[FFX_PATCH_VERTICES], vertex_count, own_vertex_count;
    uint32_t ends[2][FFX_PATCH_EDGES], edge_count;
    uint32_t component;    /* The same for patches that are connected. */
    uint32_t panel;        /* The same for those that are connected other than by sewn seams. */
    uint32_t non_manifold; /* At one of its edges the surface has no two consistent sides. */
    uint32_t notched;      /* It is on the border, near a slit or another sharp inward turn. */
    ffx_vec3 center;       /* Of its component in the mesh, */
    float area;            /* and that component's area. */
    float longest_edge;    /* At rest, in metres. */
    float least_height;    /* Of its regular triangles at rest, in metres. */
    ffx_box bounds; /* In the mesh, which for a sewn cloth has the shape in which it was sewn. */
    ffx_box rest_bounds; /* In its panel. */
} ffx_patch;

#endif
