/* Facets that face outwards, and the test of what they enclose.
 *
 * They are built and trimmed in cells of the distance field, so tolerances are plain numbers. The
 * device compiles this too. */
#ifndef FFX_GEOMETRY_SDF_ORIENTED_MESH_H
#define FFX_GEOMETRY_SDF_ORIENTED_MESH_H

#include "geometry/bvh/bvh.h"

typedef struct ffx_oriented_mesh {
    FFX_LINK(ffx_facet) facets;
    FFX_LINK(ffx_triangle) triangles; /* The facets' vertices, from ffx_oriented_mesh_build. */
    uint64_t count;
    ffx_bvh bvh;
    int32_t closed; /* Every edge has a twin, and the two agree on the outside. */
} ffx_oriented_mesh;

/* Surfaces nearer than this touch. Floats resolve an eighth of it in the largest field. */
#define FFX_ORIENTED_MESH_TOLERANCE 1e-3f

static inline GLOBAL const ffx_facet *
ffx_oriented_mesh_facets(GLOBAL const ffx_oriented_mesh *oriented)
{
    return FFX_FOLLOW(ffx_facet, oriented->facets);
}

FFX_QUERY bool ffx_oriented_mesh_contains(GLOBAL const ffx_oriented_mesh *oriented, ffx_vec3 point);

/* The same for a cube of side^3 points, `step` apart and x fastest, which share their rays. */
enum {
    FFX_ORIENTED_MESH_MAX_SIDE = 5
};

FFX_QUERY void ffx_oriented_mesh_contains_cube(GLOBAL const ffx_oriented_mesh *oriented,
                                               ffx_vec3 origin, float step, int side, bool *inside);

#ifndef FFX_ON_DEVICE

/* Makes a zeroed hull from triangles of any winding. Refuses those that enclose nothing.
 * The hull is to be freed after a failure too. */
ffx_status ffx_oriented_mesh_build(ffx_context *context, ffx_oriented_mesh *oriented,
                                   const ffx_vec3 *vertices, size_t vertex_count,
                                   const ffx_triangle *triangles, size_t count);

/* Makes the zeroed `exposed` from the parts of the hull that are not buried in its own pieces. It
 * stays empty if nothing is buried, and is to be freed after a failure too. */
ffx_status ffx_oriented_mesh_trim(ffx_context *context, const ffx_oriented_mesh *oriented,
                                  ffx_oriented_mesh *exposed);

/* FFX_ERROR_LIMIT if the facets lie in such a heap that every query would visit much of it. */
ffx_status ffx_oriented_mesh_check_overlaps(const ffx_oriented_mesh *oriented);

void ffx_oriented_mesh_free(ffx_oriented_mesh *oriented);

#endif

#endif
