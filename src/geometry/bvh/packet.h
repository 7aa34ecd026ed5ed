/* Packet traversal: walks a BVH with FFX_LANES query boxes at once. Only *_simd.c files include
 * this. */
#ifndef FFX_GEOMETRY_BVH_PACKET_H
#define FFX_GEOMETRY_BVH_PACKET_H

#include "geometry/bvh/bvh.h"
#include "math/wide.h"

FFX_INLINE wide packet_gap(wide lower, wide upper, float box_lower, float box_upper)
{
    return wide_positive_part(wide_max(box_lower - upper, lower - box_upper));
}

/* The squared distance from each lane's box to `box`. */
FFX_INLINE wide packet_distance2(wide3 lower, wide3 upper, ffx_box box)
{
    const wide3 gap = {packet_gap(lower.x, upper.x, box.lower.x, box.upper.x),
                       packet_gap(lower.y, upper.y, box.lower.y, box.upper.y),
                       packet_gap(lower.z, upper.z, box.lower.z, box.upper.z)};
    return wide3_dot(gap, gap);
}

/* Finds the next item whose box is within sqrt(reach2) of some lane's box. Start `cursor` at
 * 0, as for ffx_bvh_next. */
FFX_INLINE bool packet_next(const ffx_bvh *bvh, wide3 lower, wide3 upper, wide reach2,
                            uint32_t *cursor, uint32_t *item)
{
    for (uint32_t at = *cursor; at < bvh->node_count;) {
        const ffx_bvh_node *node = &bvh->nodes[at];
        const bool near = wide_bits(packet_distance2(lower, upper, node->bounds) <= reach2);
        at = near ? at + 1 : node->after;
        if (near && node->item != FFX_BVH_NONE) {
            *cursor = at;
            *item = node->item;
            return true;
        }
    }
    return false;
}

#endif
