/* Builds a binary BVH top-down by midpoint splits, and refits it. */
#include "geometry/bvh/bvh.h"

#include "core/memory.h"
#include "geometry/bvh/bvh4.h"
#include "math/box.h"

/* Deeper than this, items are split into halves by count, so that even 2^30 of them stay within
 * FFX_BVH_MAX_DEPTH. */
enum {
    SPATIAL_DEPTH = FFX_BVH_MAX_DEPTH - 32
};

/* Moves to the front the items whose centres lie in the lower half of the widest axis, and returns
 * their count. */
static uint32_t partition(uint32_t *items, uint32_t count, const ffx_box *boxes)
{
    ffx_box centers = box_empty();
    for (uint32_t i = 0; i < count; i++)
        centers = box_include(centers, ffx_box_center(boxes[items[i]]));
    const ffx_vec3 size = ffx_box_size(centers);
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const float middle = v3_get(ffx_box_center(centers), axis);

    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (v3_get(ffx_box_center(boxes[items[i]]), axis) < middle) {
            FFX_SWAP(items[i], items[lower]);
            lower++;
        }
    }
    return lower;
}

static void build_subtree(ffx_bvh *bvh, uint32_t at, uint32_t *items, uint32_t count,
                          const ffx_box *boxes, int depth)
{
    bvh->nodes[at].after = at + 2 * count - 1;
    bvh->nodes[at].item = count == 1 ? items[0] : FFX_BVH_NONE;
    if (count == 1)
        return;
    uint32_t lower = depth < SPATIAL_DEPTH ? partition(items, count, boxes) : 0;
    if (lower == 0 || lower == count)
        lower = count / 2;
    build_subtree(bvh, at + 1, items, lower, boxes, depth + 1);
    build_subtree(bvh, at + 2 * lower, items + lower, count - lower, boxes, depth + 1);
}

void ffx_bvh_build_in_place(ffx_bvh *bvh, const ffx_box *boxes, size_t count)
{
    bvh->node_count = count > 0 ? 2 * count - 1 : 0;
    if (count > 0)
        build_subtree(bvh, 0, bvh->order, (uint32_t)count, boxes, 0);
    ffx_bvh_refit(bvh, boxes);
}

ffx_status ffx_bvh_build(ffx_context *context, ffx_bvh *bvh, const ffx_box *boxes, size_t count)
{
    bvh->node_count = 0;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, bvh->nodes, 2 * count - 1));
    FFX_TRY(FFX_RESERVE(context, bvh->order, count));
    for (uint32_t i = 0; i < count; i++)
        bvh->order[i] = i;
    ffx_bvh_build_in_place(bvh, boxes, count);
    return FFX_OK;
}

ffx_status ffx_bvh_build_facets(ffx_context *context, ffx_bvh *bvh, const ffx_facet *facets,
                                size_t count)
{
    ffx_box *boxes = ffx_allocate(context, count, sizeof *boxes);
    if (!boxes)
        return FFX_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        boxes[i] = ffx_facet_bounds(&facets[i]);
    const ffx_status status = ffx_bvh_build(context, bvh, boxes, count);
    ffx_free(boxes);
    return status == FFX_OK && count > 0 ? ffx_bvh4_build(context, bvh, facets) : status;
}

void ffx_bvh_refit(ffx_bvh *bvh, const ffx_box *boxes)
{
    bvh->node4_count = 0; /* The four-wide tree is dropped: its slabs would need the facets. */
    for (size_t at = bvh->node_count; at-- > 0;) {
        ffx_bvh_node *node = &bvh->nodes[at];
        node->bounds = node->item != FFX_BVH_NONE
                           ? boxes[node->item]
                           : box_union(node[1].bounds, bvh->nodes[node[1].after].bounds);
    }
}

void ffx_bvh_refit_facets(ffx_bvh *bvh, const ffx_facet *facets, const ffx_facet *others)
{
    for (size_t at = bvh->node_count; at-- > 0;) {
        ffx_bvh_node *node = &bvh->nodes[at];
        node->bounds = node->item != FFX_BVH_NONE
                           ? box_union(ffx_facet_bounds(&facets[node->item]),
                                       ffx_facet_bounds(&others[node->item]))
                           : box_union(node[1].bounds, bvh->nodes[node[1].after].bounds);
    }
    ffx_bvh4_refit(bvh, facets, others);
}

void ffx_bvh_free(ffx_bvh *bvh)
{
    ffx_free(bvh->nodes);
    ffx_free(bvh->order);
    ffx_free(bvh->nodes4);
    *bvh = (ffx_bvh){0};
}
