/* The triangles and edges of a cloth, and which of them meet at each vertex. */
#ifndef FFX_CLOTH_TOPOLOGY_H
#define FFX_CLOTH_TOPOLOGY_H

#include "exec/sort.h"
#include "geometry/mesh.h"
#include "math/facet.h"

typedef struct ffx_cloth_edge {
    uint32_t a, b; /* a < b */
} ffx_cloth_edge;

/* Corner 3 t + k is corner k of triangle t. Its side runs from there to the next corner. */
typedef struct ffx_cloth_topology {
    ffx_triangle *triangles; /* As welded, degenerate ones included. */
    ffx_cloth_edge *edges;   /* Each edge once. A checkpoint depends on their order. */
    size_t triangle_count, edge_count;
    /* Each triangle at rest, in its own panel. A sewn cloth has no rest shape as a whole. */
    ffx_facet *rest_facets;
    ffx_triangle *rest_triangles; /* Its vertices before any sewing. */
    float *rest_length;           /* Per edge, in metres: the mean of its triangles' sides. */
    float *rest_area;             /* Per triangle, in m^2. */
    uint32_t *edge_of_side;       /* Per corner; FFX_NO_EDGE if both ends are one vertex. */
    ffx_sort corners;             /* The corners at each vertex. */
} ffx_cloth_topology;

#define FFX_NO_EDGE UINT32_MAX

/* The vertex that is `ahead` places after `corner` in its triangle. */
static inline uint32_t ffx_corner_vertex(const ffx_triangle *triangles, size_t corner, size_t ahead)
{
    const ffx_triangle triangle = triangles[corner / 3];
    const size_t place = (corner + ahead) % 3;
    return place == 0 ? triangle.a : place == 1 ? triangle.b : triangle.c;
}

static inline float ffx_spanned_area(ffx_vec3 a, ffx_vec3 b, ffx_vec3 c)
{
    return 0.5f * v3_length(v3_cross(v3_sub(b, a), v3_sub(c, a)));
}

/* Whether two sides of one edge lie together at rest. If not, the edge is a sewn seam. */
static inline bool ffx_sides_are_joined_at_rest(const ffx_cloth_topology *topology, size_t first,
                                                size_t second)
{
    const bool opposed = ffx_corner_vertex(topology->triangles, first, 0) !=
                         ffx_corner_vertex(topology->triangles, second, 0);
    const ffx_triangle *rest = topology->rest_triangles;
    return ffx_corner_vertex(rest, first, 0) == ffx_corner_vertex(rest, second, opposed) &&
           ffx_corner_vertex(rest, first, 1) == ffx_corner_vertex(rest, second, !opposed);
}

/* A grid's cell at rest: its side `u` along a row, and `v` along a column. */
static inline void ffx_grid_cell(const ffx_mesh *grid, ffx_vec3 *u, ffx_vec3 *v)
{
    const size_t columns = grid->grid_columns, rows = grid->vertex_count / columns;
    const ffx_vec3 *rest = grid->vertices;
    *u = v3_scale(v3_sub(rest[columns - 1], rest[0]), 1.0f / (columns - 1));
    *v = v3_scale(v3_sub(rest[(rows - 1) * columns], rest[0]), 1.0f / (rows - 1));
}

/* The caller has allocated and filled `rest_triangles`, which index `rest`. */
ffx_status ffx_cloth_topology_build(ffx_context *context, ffx_cloth_topology *topology,
                                    const ffx_mesh *mesh, const ffx_vec3 *rest);
void ffx_cloth_topology_free(ffx_cloth_topology *topology);

#endif
