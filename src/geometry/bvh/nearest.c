/* Searches a tree for the nearest facet. The device compiles this too. */
#include "geometry/bvh/bvh4.h"
#include "math/box.h"

typedef struct pending_node {
    uint32_t node;
    float distance_squared; /* From the query point to the node's box. */
} pending_node;

static inline bool box_meets_plane(ffx_box box, ffx_vec3 point, ffx_vec3 section)
{
    const float height = v3_dot(v3_sub(ffx_box_center(box), point), section);
    return fabsf(height) <= 0.501f * v3_dot(ffx_box_size(box), v3_abs(section));
}

/* Branch and bound, nearer child first. `section` is NULL for a search in 3D. */
static inline ffx_nearest search_tree(GLOBAL const ffx_bvh *bvh, GLOBAL const ffx_facet *facets,
                                      ffx_vec3 point, const ffx_vec3 *section, float reach)
{
    GLOBAL const ffx_bvh_node *nodes = ffx_bvh_nodes(bvh);
    ffx_nearest best = {.item = FFX_BVH_NONE};
    float least = reach * reach;
    pending_node stack[FFX_BVH_MAX_DEPTH + 1];
    stack[0] = (pending_node){0, 0};
    for (int top = bvh->node_count > 0; top > 0;) {
        pending_node next = stack[--top];
        while (next.distance_squared < least) {
            GLOBAL const ffx_bvh_node *node = &nodes[next.node];
            if (section && !box_meets_plane(node->bounds, point, *section))
                break;
            if (node->item != FFX_BVH_NONE) {
                const ffx_facet facet = facets[node->item];
                ffx_vec3 offset;
                if (!section)
                    offset = ffx_facet_offset(&facet, point);
                else if (!ffx_facet_section_offset(&facet, point, *section, &offset))
                    break;
                if (v3_dot(offset, offset) < least) {
                    least = v3_dot(offset, offset);
                    best = (ffx_nearest){node->item, offset};
                }
                break;
            }
            const uint32_t first = next.node + 1, second = nodes[first].after;
            const float to_first = ffx_box_distance_squared(nodes[first].bounds, point);
            const float to_second = ffx_box_distance_squared(nodes[second].bounds, point);
            const uint32_t nearer = to_first <= to_second ? first : second;
            next = (pending_node){nearer, min_f(to_first, to_second)};
            stack[top] = (pending_node){first + second - nearer, max_f(to_first, to_second)};
            top += stack[top].distance_squared < least;
        }
    }
    return best;
}

ffx_nearest ffx_bvh_nearest(GLOBAL const ffx_bvh *bvh, GLOBAL const ffx_facet *facets,
                            ffx_vec3 point)
{
    return ffx_bvh_nearest_within(bvh, facets, point, NULL, INFINITY);
}

ffx_nearest ffx_bvh_nearest_within(GLOBAL const ffx_bvh *bvh, GLOBAL const ffx_facet *facets,
                                   ffx_vec3 point, const ffx_vec3 *section, float reach)
{
#ifndef FFX_ON_DEVICE
    if (!section && bvh->node4_count > 0)
        return ffx_bvh4_nearest(bvh, facets, point, reach);
#endif
    return search_tree(bvh, facets, point, section, reach);
}
