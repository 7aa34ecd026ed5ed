/* A tree of boxes over moving triangles, for kernels to walk with tree.clh. The host shapes it once
 * and the device refits it. It stays right however they move, and slows as neighbours part. */
#ifndef FFX_GEOMETRY_BVH_TREE_DEVICE_H
#define FFX_GEOMETRY_BVH_TREE_DEVICE_H

#include "exec/device/runtime.h"

/* Zeroed, it is empty. */
typedef struct ffx_gpu_tree {
    ffx_buffer nodes;     /* ffx_bvh_node, whose items are places in `triangles`. */
    ffx_buffer triangles; /* ffx_triangle, as they were given. */
    uint32_t node_count;

    /* A part is a subtree that one group refits, or the last one, all that lies above those. */
    ffx_buffer order;  /* The nodes, part by part and level by level, from the top down. */
    ffx_buffer levels; /* Where each level starts in `order`, and one more. */
    ffx_buffer parts;  /* Where each part starts in `levels`, and one more. */
    uint32_t part_count;
} ffx_gpu_tree;

/* From arrays on the host, with scratch that it allocates and frees. The boxes then hold the
 * triangles at `positions`, which are finite. After a failure it has no nodes. */
ffx_status ffx_gpu_tree_build(ffx_context *context, ffx_gpu_tree *tree,
                              const ffx_triangle *triangles, size_t count,
                              const ffx_vec4 *positions);

/* Makes the boxes hold each triangle at both sets of positions, which are ffx_vec4 and may be the
 * same. It takes one launch up to 1024 triangles, and two above. */
void ffx_gpu_tree_refit(ffx_gpu *gpu, const ffx_gpu_tree *tree, ffx_buffer from, ffx_buffer to);

void ffx_gpu_tree_free(ffx_gpu_tree *tree);

#endif
