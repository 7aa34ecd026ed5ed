/* A mesh whose facets face outwards, and the test of whether it contains a point.
 *
 * It is built and trimmed in cells of the distance field, so tolerances are plain numbers. The
 * device compiles this too. */
#ifndef FFX_GEOMETRY_SDF_ORIENTED_MESH_H
#define FFX_GEOMETRY_SDF_ORIENTED_MESH_H

#include "geometry/bvh/bvh.h"

typedef struct ffx_oriented_mesh {
    FFX_POINTER(ffx_facet) facets;
    FFX_POINTER(ffx_triangle) triangles; /* Vertex indices, set by ffx_oriented_mesh_build. */
    uint64_t count;
    ffx_bvh bvh;
    int32_t closed; /* Every edge joins two facets that are wound consistently. */
} ffx_oriented_mesh;

/* Surfaces within this many cells of each other count as touching. Floats resolve an eighth of it
 * in the largest field. */
#define FFX_ORIENTED_MESH_TOLERANCE 1e-3f

static inline GLOBAL const ffx_facet *
ffx_oriented_mesh_facets(GLOBAL const ffx_oriented_mesh *oriented)
{
    return FFX_DEREF(ffx_facet, oriented->facets);
}

FFX_QUERY bool ffx_oriented_mesh_contains(GLOBAL const ffx_oriented_mesh *oriented, ffx_vec3 point);

enum {
    FFX_ORIENTED_MESH_MAX_SIDE = 5
};

/* ffx_oriented_mesh_contains for a cube of side^3 points, `step` apart and x fastest, which share
 * their rays. `side` is at most FFX_ORIENTED_MESH_MAX_SIDE. */
FFX_QUERY void ffx_oriented_mesh_contains_cube(GLOBAL const ffx_oriented_mesh *oriented,
                                               ffx_vec3 origin, float step, int side, bool *inside);

#ifndef FFX_ON_DEVICE

/* The facets that a segment or ray crosses from the front, and from behind. */
typedef struct ffx_passages {
    int entries, exits;
} ffx_passages;

ffx_passages ffx_oriented_mesh_cross(const ffx_oriented_mesh *oriented, ffx_vec3 a, ffx_vec3 b);

enum {
    FFX_ORIENTED_MESH_VIEWS = 64
};

/* Follows one of FFX_ORIENTED_MESH_VIEWS rays, which spread evenly from a point at the mesh. */
ffx_passages ffx_oriented_mesh_view(const ffx_oriented_mesh *oriented, ffx_vec3 point, int view);

/* Builds the zeroed `oriented` from triangles of any winding, and refuses those that enclose
 * nothing. It is to be freed after a failure too. `mouth` gets the width of the widest opening that
 * makes the mesh a vessel and no solid, or 0. If it is 0, holes are capped, so `oriented` may have
 * more triangles than were given. */
ffx_status ffx_oriented_mesh_build(ffx_context *context, ffx_oriented_mesh *oriented,
                                   const ffx_vec3 *vertices, size_t vertex_count,
                                   const ffx_triangle *triangles, size_t count, float *mouth);

/* Builds the zeroed `exposed` from the parts of `oriented` that are not buried inside its own
 * components. It stays empty if nothing is buried, and is to be freed after a failure too. */
ffx_status ffx_oriented_mesh_trim(ffx_context *context, const ffx_oriented_mesh *oriented,
                                  ffx_oriented_mesh *exposed);

/* Returns FFX_ERROR_LIMIT if so many facets overlap that queries would visit much of the mesh. */
ffx_status ffx_oriented_mesh_check_overlaps(const ffx_oriented_mesh *oriented);

void ffx_oriented_mesh_free(ffx_oriented_mesh *oriented);

#endif

#endif
