/* Facets that face outwards, and the test of what they enclose.
 *
 * They are built and trimmed in cells of the distance field, so tolerances are plain numbers. The
 * device compiles this too. */
#ifndef FFX_GEOMETRY_HULL_H
#define FFX_GEOMETRY_HULL_H

#include "geometry/bvh.h"

typedef struct ffx_hull {
    FFX_LINK(ffx_facet) facets;
    FFX_LINK(ffx_triangle) triangles; /* The facets' vertices, from ffx_hull_build. */
    uint64_t count;
    ffx_bvh bvh;
    int32_t closed; /* Every edge has a twin, and the two agree on the outside. */
} ffx_hull;

/* Surfaces nearer than this touch. Floats resolve an eighth of it in the largest field. */
#define FFX_HULL_TOLERANCE 1e-3f

static inline GLOBAL const ffx_facet *ffx_hull_facets(GLOBAL const ffx_hull *hull)
{
    return FFX_FOLLOW(ffx_facet, hull->facets);
}

FFX_QUERY bool ffx_hull_contains(GLOBAL const ffx_hull *hull, ffx_vec3 point);

/* The same for a cube of side^3 points, `step` apart and x fastest, which share their rays. */
enum {
    FFX_HULL_MAX_SIDE = 5
};

FFX_QUERY void ffx_hull_contains_cube(GLOBAL const ffx_hull *hull, ffx_vec3 origin, float step,
                                      int side, bool *inside);

#ifndef FFX_ON_DEVICE

/* Makes a zeroed hull from triangles of any winding. Refuses those that enclose nothing.
 * The hull is to be freed after a failure too. */
ffx_status ffx_hull_build(ffx_context *context, ffx_hull *hull, const ffx_vec3 *vertices,
                          size_t vertex_count, const ffx_triangle *triangles, size_t count);

/* Makes the zeroed `exposed` from the parts of the hull that are not buried in its own pieces. It
 * stays empty if nothing is buried, and is to be freed after a failure too. */
ffx_status ffx_hull_trim(ffx_context *context, const ffx_hull *hull, ffx_hull *exposed);

/* FFX_ERROR_LIMIT if the facets lie in such a heap that every query would visit much of it. */
ffx_status ffx_hull_check_overlaps(const ffx_hull *hull);

void ffx_hull_free(ffx_hull *hull);

#endif

#endif
