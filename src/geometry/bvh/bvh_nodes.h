/* The nodes of a bounding volume hierarchy, and its stackless traversal. The device compiles this
 * too. */
#ifndef FFX_GEOMETRY_BVH_BVH_NODES_H
#define FFX_GEOMETRY_BVH_BVH_NODES_H

#include "math/vec.h"

/* Nodes are in depth-first order, so a node's first child follows it and its second follows the
 * first's subtree. A leaf holds one item. */
typedef struct ffx_bvh_node {
    ffx_box bounds;
    uint32_t after; /* The first node past this subtree. */
    uint32_t item;  /* FFX_BVH_NONE unless it is a leaf. */
} ffx_bvh_node;

#define FFX_BVH_NONE UINT32_MAX

/* ffx_bvh_next of bvh.h on a bare array of nodes. */
static inline bool ffx_bvh_walk(GLOBAL const ffx_bvh_node *nodes, uint32_t node_count, ffx_box box,
                                uint32_t *cursor, uint32_t *item)
{
    for (uint32_t at = *cursor; at < node_count;) {
        GLOBAL const ffx_bvh_node *node = &nodes[at];
        const bool touches = box_overlaps(node->bounds, box);
        at = touches ? at + 1 : node->after;
        if (touches && node->item != FFX_BVH_NONE) {
            *cursor = at;
            *item = node->item;
            return true;
        }
    }
    return false;
}

#endif
