#include "geometry/bvh/tree.clh"

/* A group takes one part, from its lowest level up. */
KERNEL refit(uint32_t first_part, GLOBAL const uint32_t *parts, GLOBAL const uint32_t *levels,
             GLOBAL const uint32_t *order, GLOBAL const ffx_triangle *triangles,
             GLOBAL const ffx_vec4 *from, GLOBAL const ffx_vec4 *to, GLOBAL ffx_bvh_node *nodes)
{
    const uint32_t part = first_part + group_index(), top = parts[part];
    for (uint32_t level = parts[part + 1]; level > top; level--) {
        for (uint32_t k = levels[level - 1] + index_in_group(); k < levels[level];
             k += FFX_THREADS) {
            GLOBAL ffx_bvh_node *node = nodes + order[k];
            node->bounds = node->item == FFX_BVH_NONE
                               ? box_union(node[1].bounds, nodes[node[1].after].bounds)
                               : box_union(triangle_bounds(triangles[node->item], from),
                                           triangle_bounds(triangles[node->item], to));
        }
        sync_group();
    }
}
