/* Finds a cloth's edges, and the triangle corners at each vertex. */
#include "cloth/topology.h"

#include "core/memory.h"

static ffx_status sort_corners(ffx_context *context, ffx_cloth_topology *topology,
                               size_t vertex_count)
{
    const size_t count = 3 * topology->triangle_count;
    uint32_t *keys = NULL;
    FFX_TRY(FFX_RESERVE(context, keys, count));
    for (size_t corner = 0; corner < count; corner++)
        keys[corner] = ffx_corner_vertex(topology->triangles, corner, 0);
    const ffx_status status =
        ffx_sort_by_key(context, &topology->corners, keys, count, vertex_count);
    ffx_free(keys);
    return status;
}

/* Sets the edge of a triangle's `side` to (a, b), a <= b, and appends that edge if it is new.
 * `latest[b]` is one more than the index of the last edge that ends at b, or 0. */
static void name_edge(ffx_cloth_topology *topology, uint32_t *latest, uint32_t side, uint32_t a,
                      uint32_t b)
{
    if (a != b && (latest[b] == 0 || topology->edges[latest[b] - 1].a != a)) {
        topology->edges[topology->edge_count++] = (ffx_cloth_edge){a, b};
        latest[b] = (uint32_t)topology->edge_count;
    }
    topology->edge_of_side[side] = a == b ? FFX_NO_EDGE : latest[b] - 1;
}

/* Each edge is found from its lower vertex, among the two sides at each corner there. */
static ffx_status find_edges(ffx_context *context, ffx_cloth_topology *topology,
                             size_t vertex_count)
{
    uint32_t *latest = NULL;
    FFX_TRY(FFX_RESERVE(context, latest, vertex_count));
    for (size_t k = 0; k < 3 * topology->triangle_count; k++) {
        const uint32_t corner = topology->corners.order[k];
        const uint32_t here = ffx_corner_vertex(topology->triangles, corner, 0);
        const uint32_t next = ffx_corner_vertex(topology->triangles, corner, 1);
        const uint32_t previous = ffx_corner_vertex(topology->triangles, corner, 2);
        if (here <= next)
            name_edge(topology, latest, corner, here, next);
        if (here < previous)
            name_edge(topology, latest, corner - corner % 3 + (corner + 2) % 3, here, previous);
    }
    ffx_free(latest);
    return FFX_OK;
}

static ffx_status measure_edges(ffx_context *context, ffx_cloth_topology *topology)
{
    uint32_t *sides = NULL;
    FFX_TRY(FFX_RESERVE(context, topology->rest_length, topology->edge_count));
    FFX_TRY(FFX_RESERVE(context, sides, topology->edge_count));
    for (size_t side = 0; side < 3 * topology->triangle_count; side++) {
        const uint32_t edge = topology->edge_of_side[side];
        if (edge == FFX_NO_EDGE)
            continue;
        const ffx_vec3 *corners = topology->rest_facets[side / 3].corners;
        const float length = v3_distance(corners[side % 3], corners[(side + 1) % 3]);
        float *mean = &topology->rest_length[edge];
        *mean += (length - *mean) / (float)++sides[edge];
    }
    ffx_free(sides);
    return FFX_OK;
}

ffx_status ffx_cloth_topology_build(ffx_context *context, ffx_cloth_topology *topology,
                                    const ffx_mesh *mesh, const ffx_vec3 *rest)
{
    const size_t count = topology->triangle_count = mesh->triangle_count;
    FFX_TRY(FFX_RESERVE(context, topology->triangles, count));
    FFX_TRY(FFX_RESERVE(context, topology->rest_facets, count));
    FFX_TRY(FFX_RESERVE(context, topology->rest_area, count));
    FFX_TRY(FFX_RESERVE(context, topology->edges, 3 * count));
    FFX_TRY(FFX_RESERVE(context, topology->edge_of_side, 3 * count));
    for (size_t t = 0; t < count; t++) {
        const ffx_facet facet = ffx_facet_of(rest, topology->rest_triangles[t]);
        topology->triangles[t] = mesh->triangles[t];
        topology->rest_facets[t] = facet;
        topology->rest_area[t] =
            ffx_spanned_area(facet.corners[0], facet.corners[1], facet.corners[2]);
    }
    FFX_TRY(sort_corners(context, topology, mesh->vertex_count));
    FFX_TRY(find_edges(context, topology, mesh->vertex_count));
    return measure_edges(context, topology);
}

void ffx_cloth_topology_free(ffx_cloth_topology *topology)
{
    ffx_free(topology->triangles);
    ffx_free(topology->rest_triangles);
    ffx_free(topology->rest_facets);
    ffx_free(topology->rest_length);
    ffx_free(topology->rest_area);
    ffx_free(topology->edges);
    ffx_free(topology->edge_of_side);
    ffx_sort_free(&topology->corners);
}
