/* A BVH over moving triangles, for kernels to traverse with bvh.clh. The host builds it once and
 * the device refits it. Queries stay right however the triangles move, and slow down as neighbours
 * drift apart. */
#ifndef FFX_GEOMETRY_BVH_BVH_DEVICE_H
#define FFX_GEOMETRY_BVH_BVH_DEVICE_H

#include "exec/device/runtime.h"

/* A zeroed ffx_gpu_bvh is an empty tree. */
typedef struct ffx_gpu_bvh {
    ffx_buffer nodes;     /* ffx_bvh_node, whose items are indices into `triangles`. */
    ffx_buffer triangles; /* ffx_triangle, as they were given. */
    uint32_t node_count;

    /* A part is a subtree that one work-group refits. The last part is all that lies above
     * those subtrees. */
    ffx_buffer order;  /* The nodes, part by part and level by level, from the top down. */
    ffx_buffer levels; /* Where each level starts in `order`, and where the last ends. */
    ffx_buffer parts;  /* Where each part starts in `levels`, and where the last ends. */
    uint32_t part_count;
} ffx_gpu_bvh;

/* Builds the tree from arrays on the host, with scratch that it allocates and frees. The boxes then
 * hold the triangles at `positions`, which are finite. After a failure the tree has no nodes. */
ffx_status ffx_gpu_bvh_build(ffx_context *context, ffx_gpu_bvh *tree, const ffx_triangle *triangles,
                             size_t count, const ffx_vec4 *positions);

/* Makes the boxes hold each triangle at both sets of positions, which are ffx_vec4 and may be the
 * same. It takes one launch up to 1024 triangles, and two above. */
void ffx_gpu_bvh_refit(ffx_gpu *gpu, const ffx_gpu_bvh *tree, ffx_buffer from, ffx_buffer to);

void ffx_gpu_bvh_free(ffx_gpu_bvh *tree);

#endif
