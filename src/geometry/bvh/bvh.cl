/* Refits the boxes of an ffx_gpu_bvh to triangles that have moved. */
#include "geometry/bvh/bvh.clh"
#include "geometry/bvh/bvh_kernels.h"

/* Each work-group refits one part of the tree, from its deepest level up. */
FFX_DEVICE_KERNEL(refit_bvh)
{
    const uint32_t part = first_part + group_index(), top = parts[part];
    for (uint32_t level = parts[part + 1]; level > top; level--) {
        for (uint32_t k = levels[level - 1] + index_in_group(); k < levels[level];
             k += FFX_WORK_GROUP_SIZE) {
            GLOBAL ffx_bvh_node *node = nodes + order[k];
            node->bounds = node->item == FFX_BVH_NONE
                               ? box_union(node[1].bounds, nodes[node[1].after].bounds)
                               : box_union(triangle_bounds(triangles[node->item], from),
                                           triangle_bounds(triangles[node->item], to));
        }
        sync_group();
    }
}
